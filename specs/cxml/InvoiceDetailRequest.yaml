# Paths start at the `cXML` element, so `Request/*` is the InvoiceDetailRequest.
title: cXML invoice
standard: cxml
document: InvoiceDetailRequest
shape: invoice

identifiers: [invoiceNumber, purchaseOrder, shipmentId, references.value]
ties: {invoice: [invoiceNumber], order: [purchaseOrder], load: [shipmentId], references: [references, lines.references]}
business_key: [$receiver, kind, invoiceNumber, shipmentId]

adjustment:
  purpose:
    from: Request/*/InvoiceDetailRequestHeader/@purpose
    codes: {debitMemo: adds, lineLevelDebitMemo: adds}
    unknown: ignore

figures:
  credit:
    from: Request/*/InvoiceDetailRequestHeader/@purpose
    codes: {creditMemo: credit, lineLevelCreditMemo: credit}
    unknown: ignore
  grossTotals:
    each: Request/*/InvoiceDetailSummary/NetAmount/Money
    fields: {amount: {from: ., type: amount}, currency: "@currency"}
  taxTotals:
    each: Request/*/InvoiceDetailSummary/Tax/Money
    fields: {amount: {from: ., type: amount}, currency: "@currency"}

rules:
  require:
    - Request/*/InvoiceDetailRequestHeader/@invoiceID
    - Request/*/InvoiceDetailRequestHeader/@invoiceDate
    - Request/*/InvoiceDetailSummary/NetAmount | Request/*/InvoiceDetailSummary/DueAmount

codes:
  informationOnly: {"yes": notice, "no": ""}
  operation: {new: "", delete: cancellation}
  purpose:
    {standard: invoice, debitMemo: invoice, lineLevelDebitMemo: invoice, creditMemo: credit, lineLevelCreditMemo: credit}
  partyRole:
    {from: seller, soldTo: buyer, billTo: billTo, remitTo: remitTo, shipFrom: shipFrom, shipTo: shipTo,
     issuerOfInvoice: invoiceIssuer, carrierCorporate: carrier}
  referenceType:
    {OrderReference: purchaseOrder, OrderIDInfo: purchaseOrder, MasterAgreementReference: contract,
     MasterAgreementIDInfo: contract, SupplierOrderInfo: vendorOrder, InvoiceIDInfo: originalInvoice,
     DocumentReference: originalInvoice, ShipNoticeIDInfo: shipment}
  productIdType: {SupplierPartID: vendorItem, BuyerPartID: buyerItem, ManufacturerPartID: manufacturerPart}

parts:
  party:
    fields:
      role: {from: "@role", codes: partyRole, unknown: ignore}
      code: "@role"
      name: Name
      id: "@addressID"
      idType: "@addressIDDomain"
      street: {from: PostalAddress/Street, take: all}
      city: PostalAddress/City
      state: PostalAddress/State
      postalCode: PostalAddress/PostalCode
      country: PostalAddress/Country/@isoCountryCode
      contacts:
        each: self::*[Email or Phone]
        fields: {name: Name, phone: Phone/TelephoneNumber, email: Email}
  reference:
    fields:
      type: {from: local-name(), codes: referenceType, unknown: ignore}
      code: local-name()
      value: ["@orderID | @agreementID | @invoiceID | @shipNoticeID", .//@payloadID]
  shipped:
    fields:
      type: {default: shipped}
      code: {default: shippingDate}
      date: {from: "@shippingDate", type: date}
  charge:
    fields:
      kind:
        from: local-name(self::InvoiceDetailDiscount | self::AdditionalDeduction)
        codes: {"*": allowance}
        default: charge
      code: [../ModificationDetail/@name, local-name()]
      description: [Description, ../ModificationDetail/Description]
      amount: {from: [Money, DeductionAmount/Money], type: amount}
      percent: {from: ["@percentageRate", "*/@percent"], type: decimal}
      currency: [Money/@currency, DeductionAmount/Money/@currency]
  tax:
    fields:
      code: "@category"
      amount: {from: [TaxAmount/Money, Money], type: amount}
      percent: {from: "@percentageRate", type: decimal}
      currency: [TaxAmount/Money/@currency, Money/@currency]
      role:
        from: [{path: "@isWithholdingTax", codes: {"yes": withheld}}, {path: "@category", codes: {withholdingTax: withheld}}]
        unknown: ignore

fields:
  invoiceNumber: {from: Request/*/InvoiceDetailRequestHeader/@invoiceID, required: true}
  invoiceDate: {from: Request/*/InvoiceDetailRequestHeader/@invoiceDate, type: date, required: true}
  kind:
    from:
      - {path: Request/*/InvoiceDetailRequestHeader/@isInformationOnly, codes: informationOnly}
      - {path: Request/*/InvoiceDetailRequestHeader/@operation, codes: operation}
      - {path: Request/*/InvoiceDetailRequestHeader/@purpose, codes: purpose}
    default: invoice
  currency:
    - Request/*/InvoiceDetailSummary/DueAmount/Money/@currency
    - Request/*/InvoiceDetailSummary/NetAmount/Money/@currency
  # The net amount is what is due only where no deposit has been paid.
  total:
    from:
      - Request/*/InvoiceDetailSummary/DueAmount/Money
      - Request/*/InvoiceDetailSummary[not(DepositAmount/Money[normalize-space()] != 0)]/NetAmount/Money
    type: amount
    required: true
  prepaid: {from: Request/*/InvoiceDetailSummary/DepositAmount/Money, type: amount}
  dueDate:
  shipmentId: [.//ShipNoticeIDInfo/@shipNoticeID, .//ShipNoticeReference/@shipNoticeID, .//ShipmentIdentifier]
  # A payloadID is meant to be unique in the world, with an @ in it. Many put the order's number there instead.
  purchaseOrder:
    - Request/*/*/InvoiceDetailOrderInfo/*[self::OrderReference or self::OrderIDInfo]/@orderID
    - Request/*/*/InvoiceDetailOrderInfo/OrderReference/DocumentReference/@payloadID[not(contains(., '@'))]
  purchaseOrderDate:
    from: Request/*/*/InvoiceDetailOrderInfo/*[self::OrderReference or self::OrderIDInfo]/@orderDate
    type: date
  typeCode: Request/*/InvoiceDetailRequestHeader/@purpose
  carrier: Request/*/InvoiceDetailRequestHeader/InvoiceDetailShipping/CarrierIdentifier
  paymentMethod:
  notes: {from: Request/*/InvoiceDetailRequestHeader/Comments, take: all}
  terms:
    each: Request/*/InvoiceDetailRequestHeader/*[self::PaymentTerm or self::InvoiceDetailPaymentTerm]
    fields:
      discountPercent: {from: [Discount/DiscountPercent/@percent, "@percentageRate"], type: decimal}
      discountDays: {from: "self::*[Discount or @percentageRate > 0]/@payInNumberOfDays", type: integer}
      netDays: {from: "self::*[not(Discount or @percentageRate > 0)]/@payInNumberOfDays", type: integer}
      discount: {from: Discount/DiscountAmount/Money, type: amount}
  parties: {use: party, each: Request/*/InvoiceDetailRequestHeader/*/Contact}
  references:
    use: reference
    each:
      - Request/*/*/InvoiceDetailOrderInfo/*
      - Request/*/InvoiceDetailRequestHeader/*[self::InvoiceIDInfo or self::DocumentReference or self::ShipNoticeIDInfo]
  dates: {use: shipped, each: "Request/*/InvoiceDetailRequestHeader/InvoiceDetailShipping[@shippingDate]"}
  lines:
    each: Request/*/*/*[self::InvoiceDetailItem or self::InvoiceDetailServiceItem or self::InvoiceDetailOrderSummary]
    fields:
      number: "@invoiceLineNumber"
      description: [InvoiceDetailItemReference/Description, InvoiceDetailServiceItemReference/Description]
      quantity: {from: "@quantity", type: decimal}
      unit: [UnitOfMeasure, UnitRate/UnitOfMeasure]
      unitPrice: {from: [UnitPrice/Money, UnitRate/Money], type: amount}
      pricePer: {from: PriceBasisQuantity/@quantity, type: decimal, default: "1"}
      amount: {from: SubtotalAmount/Money, type: amount}
      currency: SubtotalAmount/Money/@currency
      productIds:
        each: "*/ItemID/SupplierPartID | */ItemID/BuyerPartID | */ManufacturerPartID"
        fields:
          type: {from: local-name(), codes: productIdType}
          code: local-name()
          value: .
      references: {use: reference, each: "../*[1]/self::InvoiceDetailOrderInfo/*"}
      dates: {use: shipped, each: "*/InvoiceDetailShipping[@shippingDate]"}
      parties: {use: party, each: "*/InvoiceDetailShipping/Contact"}
      charges:
        use: charge
        each:
          - InvoiceDetailLineSpecialHandling | InvoiceDetailLineShipping | InvoiceDetailDiscount
          - InvoiceItemModifications/*/*[self::AdditionalDeduction or self::AdditionalCost]
      taxes: {use: tax, each: "Tax/TaxDetail | Tax[not(TaxDetail)]"}
  charges:
    use: charge
    each:
      - Request/*/InvoiceDetailSummary/*[self::SpecialHandlingAmount or self::ShippingAmount or self::InvoiceDetailDiscount]
      - Request/*/InvoiceDetailSummary/InvoiceHeaderModifications/*/*[self::AdditionalDeduction or self::AdditionalCost]
  taxes:
    use: tax
    each: Request/*/InvoiceDetailSummary/Tax/TaxDetail | Request/*/InvoiceDetailSummary/Tax[not(TaxDetail)]
  uncounted: {take: all}
