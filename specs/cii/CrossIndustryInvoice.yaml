# UN/CEFACT's Cross Industry Invoice from D16B on, which is also the XML of Factur-X and ZUGFeRD 2.
title: Cross Industry Invoice
standard: cii
document: CrossIndustryInvoice
shape: invoice

namespaces:
  rsm: "urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100"
  ram: "urn:un:unece:uncefact:data:standard:ReusableAggregateBusinessInformationEntity:100"
  udt: "urn:un:unece:uncefact:data:standard:UnqualifiedDataType:100"

identifiers: [invoiceNumber, purchaseOrder, shipmentId, references.value]
ties: {invoice: [invoiceNumber], order: [purchaseOrder], load: [shipmentId], references: [references, lines.references]}
business_key: [$receiver, kind, invoiceNumber, shipmentId]

adjustment:
  purpose: {from: rsm:ExchangedDocument/ram:TypeCode, codes: debitNote, unknown: ignore}

figures:
  credit: {from: rsm:ExchangedDocument/ram:TypeCode, codes: invoiceCredited}
  currency: "*/ram:ApplicableHeaderTradeSettlement/ram:InvoiceCurrencyCode"
  totals: {use: money, each: "*/ram:ApplicableHeaderTradeSettlement/*/ram:DuePayableAmount"}
  grossTotals: {use: money, each: "*/ram:ApplicableHeaderTradeSettlement/*/ram:GrandTotalAmount"}
  prepayments:
    use: money
    each:
      - "*/ram:ApplicableHeaderTradeSettlement/*/ram:TotalPrepaidAmount"
      - "*/ram:ApplicableHeaderTradeSettlement/ram:SpecifiedAdvancePayment/ram:PaidAmount"
    fallback: true
  taxTotals: {use: money, each: "*/ram:ApplicableHeaderTradeSettlement/*/ram:TaxTotalAmount"}
  lineTotal:
    from: "*/ram:ApplicableHeaderTradeSettlement/ram:SpecifiedTradeSettlementHeaderMonetarySummation/ram:LineTotalAmount"
    type: amount
  otherCharges:
    use: total
    each: "*/ram:ApplicableHeaderTradeSettlement/*/*[self::ram:AllowanceTotalAmount or self::ram:ChargeTotalAmount]"

rules:
  unsigned_credits: true
  require:
    - rsm:ExchangedDocument/ram:ID
    - rsm:ExchangedDocument/ram:TypeCode
    - rsm:ExchangedDocument/ram:IssueDateTime
    - "*/ram:ApplicableHeaderTradeSettlement/ram:SpecifiedTradeSettlementHeaderMonetarySummation/ram:DuePayableAmount"
    - .//ram:SpecifiedTradeAllowanceCharge needs ram:ChargeIndicator

fields:
  invoiceNumber: {from: rsm:ExchangedDocument/ram:ID, required: true}
  invoiceDate: {from: "rsm:ExchangedDocument/ram:IssueDateTime/*[not(@format != 102)]", type: date, required: true}
  kind:
    from:
      - {path: rsm:ExchangedDocument/ram:CopyIndicator/*, codes: copyIndicator}
      - {path: rsm:ExchangedDocument/ram:PurposeCode, codes: neverPayableFunction}
      - {path: rsm:ExchangedDocument/ram:TypeCode, codes: neverPayableType, unknown: ignore}
      - {path: rsm:ExchangedDocument/ram:PurposeCode, codes: cancelled}
      - {path: rsm:ExchangedDocument/ram:TypeCode, codes: invoiceCredited}
      - {path: rsm:ExchangedDocument/ram:PurposeCode, codes: corrected}
      - {path: rsm:ExchangedDocument/ram:TypeCode, codes: invoiceTypeCode}
    required: true
  currency:
    - "*/ram:ApplicableHeaderTradeSettlement/*/ram:DuePayableAmount/@currencyID"
    - "*/ram:ApplicableHeaderTradeSettlement/ram:InvoiceCurrencyCode"
  total: {from: "*/ram:ApplicableHeaderTradeSettlement/*/ram:DuePayableAmount", type: amount, required: true}
  prepaid: {from: "*/ram:ApplicableHeaderTradeSettlement/*/ram:TotalPrepaidAmount", type: amount}
  dueDate:
    from:
      - >-
        */ram:ApplicableHeaderTradeSettlement/*[not(ram:ApplicableTradePaymentDiscountTerms)]
        /ram:DueDateDateTime/*[not(@format != 102)]
      - "(*/ram:ApplicableHeaderTradeSettlement/*/ram:DueDateDateTime/*[not(@format != 102)])[last()]"
    type: date
  shipmentId: "*/ram:ApplicableHeaderTradeDelivery/ram:DespatchAdviceReferencedDocument/ram:IssuerAssignedID"
  purchaseOrder: "*/ram:ApplicableHeaderTradeAgreement/ram:BuyerOrderReferencedDocument/ram:IssuerAssignedID"
  purchaseOrderDate:
    from: >-
      */ram:ApplicableHeaderTradeAgreement/ram:BuyerOrderReferencedDocument
      /ram:FormattedIssueDateTime/*[not(@format != 102)]
    type: date
  typeCode: rsm:ExchangedDocument/ram:TypeCode
  carrier: "*/ram:ApplicableHeaderTradeDelivery/ram:RelatedSupplyChainConsignment/ram:CarrierTradeParty/ram:Name"
  paymentMethod:
  notes: {from: rsm:ExchangedDocument/ram:IncludedNote/ram:Content, take: all}
  terms: {use: terms, each: "*/ram:ApplicableHeaderTradeSettlement/ram:SpecifiedTradePaymentTerms"}
  parties: {use: party, each: "*/*[starts-with(local-name(), 'ApplicableHeader')]/*[contains(local-name(), 'TradeParty')]"}
  references:
    use: reference
    each: "*/*[starts-with(local-name(), 'ApplicableHeader')]/*[contains(local-name(), 'ReferencedDocument')]"
  dates: {use: event, each: "*/ram:ApplicableHeaderTradeDelivery/*[ram:OccurrenceDateTime]"}
  lines:
    each: "*/ram:IncludedSupplyChainTradeLineItem"
    fields:
      number: ram:AssociatedDocumentLineDocument/ram:LineID
      description: [ram:SpecifiedTradeProduct/ram:Name, ram:SpecifiedTradeProduct/ram:Description]
      quantity: {from: ram:SpecifiedLineTradeDelivery/ram:BilledQuantity, type: decimal}
      unit: ram:SpecifiedLineTradeDelivery/ram:BilledQuantity/@unitCode
      unitPrice: {from: "*/ram:NetPriceProductTradePrice/ram:ChargeAmount", type: amount}
      pricePer: {from: "*/ram:NetPriceProductTradePrice/ram:BasisQuantity", type: decimal, default: "1"}
      amount: {from: ram:SpecifiedLineTradeSettlement/*/ram:LineTotalAmount, type: amount}
      currency: ram:SpecifiedLineTradeSettlement/*/ram:LineTotalAmount/@currencyID
      role:
        from: ram:AssociatedDocumentLineDocument/ram:LineStatusReasonCode
        codes: {GROUP: subtotal, INFORMATION: information}
        unknown: ignore
      productIds:
        each: ram:SpecifiedTradeProduct/*[self::ram:GlobalID or self::ram:SellerAssignedID or self::ram:BuyerAssignedID]
        fields:
          type: {from: local-name(), codes: productIdType, unknown: ignore}
          code: ["@schemeID", local-name()]
          value: .
      references: {use: reference, each: "*/*[contains(local-name(), 'ReferencedDocument')]"}
      dates: {use: event, each: "ram:SpecifiedLineTradeDelivery/*[ram:OccurrenceDateTime]"}
      parties: {use: party, each: "ram:SpecifiedLineTradeDelivery/*[contains(local-name(), 'TradeParty')]"}
      charges: {use: charge, each: ram:SpecifiedLineTradeSettlement/ram:SpecifiedTradeAllowanceCharge}
      taxes: {use: tax, each: ram:SpecifiedLineTradeSettlement/ram:ApplicableTradeTax}
  charges:
    use: charge
    each:
      - "*/ram:ApplicableHeaderTradeSettlement/ram:SpecifiedTradeAllowanceCharge"
      - "*/ram:ApplicableHeaderTradeSettlement/ram:SpecifiedLogisticsServiceCharge"
      - "*/ram:ApplicableHeaderTradeSettlement/*/ram:RoundingAmount[. != 0]"
  taxes: {use: tax, each: "*/ram:ApplicableHeaderTradeSettlement/ram:ApplicableTradeTax"}
  uncounted: {take: all}
