# ZUGFeRD 1, which has the Cross Industry Invoice of D13B under other names.
title: ZUGFeRD 1 invoice
standard: cii
document: CrossIndustryDocument
shape: invoice

namespaces:
  rsm: "urn:ferd:CrossIndustryDocument:invoice:1p0"
  ram: "urn:un:unece:uncefact:data:standard:ReusableAggregateBusinessInformationEntity:12"
  udt: "urn:un:unece:uncefact:data:standard:UnqualifiedDataType:15"

identifiers: [invoiceNumber, purchaseOrder, shipmentId, references.value]
ties: {invoice: [invoiceNumber], order: [purchaseOrder], load: [shipmentId], references: [references, lines.references]}
business_key: [$receiver, kind, invoiceNumber, shipmentId]

adjustment:
  purpose: {from: rsm:HeaderExchangedDocument/ram:TypeCode, codes: debitNote, unknown: ignore}

figures:
  credit: {from: rsm:HeaderExchangedDocument/ram:TypeCode, codes: invoiceCredited}
  currency: "*/ram:ApplicableSupplyChainTradeSettlement/ram:InvoiceCurrencyCode"
  totals: {use: money, each: "*/ram:ApplicableSupplyChainTradeSettlement/*/ram:DuePayableAmount"}
  grossTotals: {use: money, each: "*/ram:ApplicableSupplyChainTradeSettlement/*/ram:GrandTotalAmount"}
  prepayments:
    use: money
    each:
      - "*/ram:ApplicableSupplyChainTradeSettlement/*/ram:TotalPrepaidAmount"
  taxTotals: {use: money, each: "*/ram:ApplicableSupplyChainTradeSettlement/*/ram:TaxTotalAmount"}
  lineTotal:
    from: "*/ram:ApplicableSupplyChainTradeSettlement/ram:SpecifiedTradeSettlementMonetarySummation/ram:LineTotalAmount"
    type: amount
  otherCharges:
    use: total
    each: "*/ram:ApplicableSupplyChainTradeSettlement/*/*[self::ram:AllowanceTotalAmount or self::ram:ChargeTotalAmount]"

rules:
  unsigned_credits: true
  require:
    - rsm:HeaderExchangedDocument/ram:ID
    - rsm:HeaderExchangedDocument/ram:TypeCode
    - rsm:HeaderExchangedDocument/ram:IssueDateTime
    - "*/ram:ApplicableSupplyChainTradeSettlement/*/*[self::ram:DuePayableAmount or self::ram:GrandTotalAmount]"
    - .//ram:SpecifiedTradeAllowanceCharge needs ram:ChargeIndicator

fields:
  invoiceNumber: {from: rsm:HeaderExchangedDocument/ram:ID, required: true}
  invoiceDate: {from: "rsm:HeaderExchangedDocument/ram:IssueDateTime/*[not(@format != 102)]", type: date, required: true}
  kind:
    from:
      - {path: rsm:HeaderExchangedDocument/ram:CopyIndicator/*, codes: copyIndicator}
      - {path: rsm:HeaderExchangedDocument/ram:PurposeCode, codes: neverPayableFunction}
      - {path: rsm:HeaderExchangedDocument/ram:TypeCode, codes: neverPayableType, unknown: ignore}
      - {path: rsm:HeaderExchangedDocument/ram:PurposeCode, codes: cancelled}
      - {path: rsm:HeaderExchangedDocument/ram:TypeCode, codes: invoiceCredited}
      - {path: rsm:HeaderExchangedDocument/ram:PurposeCode, codes: corrected}
      - {path: rsm:HeaderExchangedDocument/ram:TypeCode, codes: invoiceTypeCode}
    required: true
  currency:
    - "*/ram:ApplicableSupplyChainTradeSettlement/*/ram:DuePayableAmount/@currencyID"
    - "*/ram:ApplicableSupplyChainTradeSettlement/ram:InvoiceCurrencyCode"
    - "*/ram:ApplicableSupplyChainTradeSettlement/*/ram:GrandTotalAmount/@currencyID"
  total: {from: "*/ram:ApplicableSupplyChainTradeSettlement/*/ram:DuePayableAmount", type: amount}
  grossTotal: {from: "*/ram:ApplicableSupplyChainTradeSettlement/*/ram:GrandTotalAmount", type: amount}
  prepaid: {from: "*/ram:ApplicableSupplyChainTradeSettlement/*/ram:TotalPrepaidAmount", type: amount}
  dueDate:
    from:
      - >-
        */ram:ApplicableSupplyChainTradeSettlement/*[not(ram:ApplicableTradePaymentDiscountTerms)]
        /ram:DueDateDateTime/*[not(@format != 102)]
      - "(*/ram:ApplicableSupplyChainTradeSettlement/*/ram:DueDateDateTime/*[not(@format != 102)])[last()]"
    type: date
  shipmentId: "*/ram:ApplicableSupplyChainTradeDelivery/ram:DespatchAdviceReferencedDocument/ram:ID"
  purchaseOrder: "*/ram:ApplicableSupplyChainTradeAgreement/ram:BuyerOrderReferencedDocument/ram:ID"
  purchaseOrderDate:
    from: >-
      */ram:ApplicableSupplyChainTradeAgreement/ram:BuyerOrderReferencedDocument/ram:IssueDateTime
    type: date
  typeCode: rsm:HeaderExchangedDocument/ram:TypeCode
  carrier: "*/ram:ApplicableSupplyChainTradeDelivery/ram:RelatedSupplyChainConsignment/ram:CarrierTradeParty/ram:Name"
  paymentMethod:
  notes: {from: rsm:HeaderExchangedDocument/ram:IncludedNote/ram:Content, take: all}
  terms: {use: terms, each: "*/ram:ApplicableSupplyChainTradeSettlement/ram:SpecifiedTradePaymentTerms"}
  parties: {use: party, each: "*/*[starts-with(local-name(), 'ApplicableSupplyChain')]/*[contains(local-name(), 'TradeParty')]"}
  references:
    use: reference
    each: "*/*[starts-with(local-name(), 'ApplicableSupplyChain')]/*[contains(local-name(), 'ReferencedDocument')]"
  dates: {use: event, each: "*/ram:ApplicableSupplyChainTradeDelivery/*[ram:OccurrenceDateTime]"}
  lines:
    each: "*/ram:IncludedSupplyChainTradeLineItem"
    fields:
      number: ram:AssociatedDocumentLineDocument/ram:LineID
      description: [ram:SpecifiedTradeProduct/ram:Name, ram:SpecifiedTradeProduct/ram:Description]
      quantity: {from: ram:SpecifiedSupplyChainTradeDelivery/ram:BilledQuantity, type: decimal}
      unit: ram:SpecifiedSupplyChainTradeDelivery/ram:BilledQuantity/@unitCode
      unitPrice: {from: "*/ram:NetPriceProductTradePrice/ram:ChargeAmount", type: amount}
      pricePer: {from: "*/ram:NetPriceProductTradePrice/ram:BasisQuantity", type: decimal, default: "1"}
      amount: {from: ram:SpecifiedSupplyChainTradeSettlement/*/ram:LineTotalAmount, type: amount}
      currency: ram:SpecifiedSupplyChainTradeSettlement/*/ram:LineTotalAmount/@currencyID
      productIds:
        each: ram:SpecifiedTradeProduct/*[self::ram:GlobalID or self::ram:SellerAssignedID or self::ram:BuyerAssignedID]
        fields:
          type: {from: local-name(), codes: productIdType, unknown: ignore}
          code: ["@schemeID", local-name()]
          value: .
      references: {use: reference, each: "*/*[contains(local-name(), 'ReferencedDocument')]"}
      dates: {use: event, each: "ram:SpecifiedSupplyChainTradeDelivery/*[ram:OccurrenceDateTime]"}
      parties: {use: party, each: "ram:SpecifiedSupplyChainTradeDelivery/*[contains(local-name(), 'TradeParty')]"}
      charges: {use: charge, each: ram:SpecifiedSupplyChainTradeSettlement/ram:SpecifiedTradeAllowanceCharge}
      taxes: {use: tax, each: ram:SpecifiedSupplyChainTradeSettlement/ram:ApplicableTradeTax}
  charges:
    use: charge
    each:
      - "*/ram:ApplicableSupplyChainTradeSettlement/ram:SpecifiedTradeAllowanceCharge"
      - "*/ram:ApplicableSupplyChainTradeSettlement/ram:SpecifiedLogisticsServiceCharge"
      - "*/ram:ApplicableSupplyChainTradeSettlement/*/ram:RoundingAmount[. != 0]"
  taxes: {use: tax, each: "*/ram:ApplicableSupplyChainTradeSettlement/ram:ApplicableTradeTax"}
  uncounted: {take: all}
