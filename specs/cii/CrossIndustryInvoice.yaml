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
business_key: [$receiver, kind, invoiceNumber, shipmentId]

adjustment:
  purpose:
    from:
      - {path: rsm:ExchangedDocument/ram:PurposeCode, codes: {"7": reminds, "31": reminds}}
      - {path: rsm:ExchangedDocument/ram:TypeCode, codes: debitNote}
    unknown: ignore

rules:
  unsigned_credits: true
  require:
    - rsm:ExchangedDocument/ram:ID
    - rsm:ExchangedDocument/ram:TypeCode
    - rsm:ExchangedDocument/ram:IssueDateTime
    - "*/ram:ApplicableHeaderTradeSettlement/ram:SpecifiedTradeSettlementHeaderMonetarySummation/ram:DuePayableAmount"
    - .//ram:SpecifiedTradeAllowanceCharge needs ram:ChargeIndicator

codes:
  # Code list 1225. An original, a copy or a confirmation leaves the kind to the type code.
  cancelled: {"1": cancellation, "3": cancellation, "4": "", "5": "", "7": "", "9": "", "31": "", "43": ""}
  # A credit note that replaces another is still a credit, so that its total keeps its sign.
  credited:
    {"81": credit, "83": credit, "261": credit, "262": credit, "296": credit, "308": credit, "381": credit,
     "396": credit, "532": credit, "*": ""}
  corrected: {"4": correction, "5": correction, "*": ""}
  partyRole:
    {SellerTradeParty: seller, BuyerTradeParty: buyer, ShipToTradeParty: shipTo, ShipFromTradeParty: shipFrom,
     PayeeTradeParty: payee, PayerTradeParty: payer, InvoiceeTradeParty: billTo, InvoicerTradeParty: invoiceIssuer}
  referenceType:
    {BuyerOrderReferencedDocument: purchaseOrder, SellerOrderReferencedDocument: vendorOrder,
     ContractReferencedDocument: contract, DespatchAdviceReferencedDocument: shipment,
     InvoiceReferencedDocument: originalInvoice}
  dateType: {ActualDeliverySupplyChainEvent: delivered, ActualDespatchSupplyChainEvent: shipped}
  productIdType: {BuyerAssignedID: buyerItem, SellerAssignedID: vendorItem}

# A date is read only in format 102, CCYYMMDD: a month or a week has as many digits as an old-style day.
parts:
  party:
    fields:
      role: {from: local-name(), codes: partyRole, unknown: ignore}
      code: local-name()
      name: ram:Name
      id: [ram:GlobalID, ram:ID]
      idType: [ram:GlobalID/@schemeID, ram:ID/@schemeID]
      taxId: ram:SpecifiedTaxRegistration/ram:ID
      street: {from: "ram:PostalTradeAddress/*[starts-with(local-name(), 'Line')]", take: all}
      city: ram:PostalTradeAddress/ram:CityName
      state: ram:PostalTradeAddress/ram:CountrySubDivisionName
      postalCode: ram:PostalTradeAddress/ram:PostcodeCode
      country: ram:PostalTradeAddress/ram:CountryID
      contacts:
        each: ram:DefinedTradeContact
        fields:
          name: [ram:PersonName, ram:DepartmentName]
          phone: ram:TelephoneUniversalCommunication/ram:CompleteNumber
          email: ram:EmailURIUniversalCommunication/ram:URIID
  reference:
    fields:
      type: {from: local-name(), codes: referenceType, unknown: ignore}
      code: [ram:ReferenceTypeCode, local-name()]
      value: [ram:IssuerAssignedID, ram:LineID]
      description: ram:Name
  event:
    fields:
      type: {from: local-name(), codes: dateType, unknown: ignore}
      code: local-name()
      date: {from: "ram:OccurrenceDateTime/*[not(@format != 102)]", type: date}
  charge:
    fields:
      kind: {from: ram:ChargeIndicator/*, codes: chargeIndicator, default: charge}
      code: [ram:ReasonCode, local-name(self::ram:RoundingAmount)]
      description: [ram:Reason, ram:Description]
      amount: {from: [ram:ActualAmount, ram:AppliedAmount, self::ram:RoundingAmount], type: amount}
      percent: {from: ram:CalculationPercent, type: decimal}
  tax:
    fields:
      code: ram:TypeCode
      category: ram:CategoryCode
      amount: {from: ram:CalculatedAmount, type: amount}
      percent: {from: ram:RateApplicablePercent, type: decimal}

fields:
  invoiceNumber: {from: rsm:ExchangedDocument/ram:ID, required: true}
  invoiceDate: {from: "rsm:ExchangedDocument/ram:IssueDateTime/*[not(@format != 102)]", type: date, required: true}
  kind:
    from:
      - {path: rsm:ExchangedDocument/ram:PurposeCode, codes: cancelled}
      - {path: rsm:ExchangedDocument/ram:TypeCode, codes: credited}
      - {path: rsm:ExchangedDocument/ram:PurposeCode, codes: corrected}
      - {path: rsm:ExchangedDocument/ram:TypeCode, codes: invoiceTypeCode}
    required: true
  currency:
    - "*/ram:ApplicableHeaderTradeSettlement/*/ram:DuePayableAmount/@currencyID"
    - "*/ram:ApplicableHeaderTradeSettlement/ram:InvoiceCurrencyCode"
  total: {from: "*/ram:ApplicableHeaderTradeSettlement/*/ram:DuePayableAmount", type: amount, required: true}
  prepaid: {from: "*/ram:ApplicableHeaderTradeSettlement/*/ram:TotalPrepaidAmount", type: amount}
  dueDate:
    from: "*/ram:ApplicableHeaderTradeSettlement/*/ram:DueDateDateTime/*[not(@format != 102)]"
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
  terms:
    each: "*/ram:ApplicableHeaderTradeSettlement/ram:SpecifiedTradePaymentTerms"
    fields:
      discountPercent: {from: ram:ApplicableTradePaymentDiscountTerms/ram:CalculationPercent, type: decimal}
      dueDate: {from: "ram:DueDateDateTime/*[not(@format != 102)]", type: date}
      discount: {from: ram:ApplicableTradePaymentDiscountTerms/ram:ActualDiscountAmount, type: amount}
      description: {from: ram:Description, take: join}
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
