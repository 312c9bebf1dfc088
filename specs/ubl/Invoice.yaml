title: UBL invoice
standard: ubl
document: Invoice
shape: invoice

identifiers: [invoiceNumber, purchaseOrder, shipmentId, references.value]
ties: {invoice: [invoiceNumber], order: [purchaseOrder], load: [shipmentId], references: [references, lines.references]}
business_key: [$receiver, kind, invoiceNumber, shipmentId]

adjustment:
  purpose: {from: cbc:InvoiceTypeCode, codes: debitNote, unknown: ignore}

figures:
  credit: {from: cbc:InvoiceTypeCode, codes: invoiceCredited}
  currency: cbc:DocumentCurrencyCode
  grossTotals: {use: money, each: cac:LegalMonetaryTotal/cbc:TaxInclusiveAmount}
  prepayments:
    use: money
    each: [cac:LegalMonetaryTotal/cbc:PrepaidAmount, cac:PrepaidPayment/cbc:PaidAmount]
    fallback: true
  taxTotals: {use: money, each: cac:TaxTotal/cbc:TaxAmount}
  otherCharges:
    use: money
    each: cac:LegalMonetaryTotal/*[self::cbc:AllowanceTotalAmount or self::cbc:ChargeTotalAmount]
    fields:
      kind: {from: local-name(), codes: {AllowanceTotalAmount: allowance, ChargeTotalAmount: charge}}
      code: local-name()
      role: {default: total}

rules:
  unsigned_credits: true
  require:
    - cbc:ID
    - cbc:IssueDate
    - cac:AccountingSupplierParty
    - cac:AccountingCustomerParty
    - cac:LegalMonetaryTotal/cbc:PayableAmount
    - cac:InvoiceLine | cac:CreditNoteLine
    - cac:InvoiceLine | cac:CreditNoteLine needs cbc:ID
    - cac:InvoiceLine needs cbc:LineExtensionAmount
    - .//cac:AllowanceCharge needs cbc:ChargeIndicator

fields:
  invoiceNumber: {from: cbc:ID, required: true}
  invoiceDate: {from: cbc:IssueDate, type: date, required: true}
  kind:
    from:
      - {path: cbc:CopyIndicator, codes: copyIndicator}
      - {path: cbc:InvoiceTypeCode, codes: neverPayableType, unknown: ignore}
      - cbc:InvoiceTypeCode
    codes: invoiceTypeCode
    default: invoice
  currency: [cac:LegalMonetaryTotal/cbc:PayableAmount/@currencyID, cbc:DocumentCurrencyCode]
  total: {from: cac:LegalMonetaryTotal/cbc:PayableAmount, type: amount, required: true}
  prepaid: {from: cac:LegalMonetaryTotal/cbc:PrepaidAmount, type: amount}
  dueDate:
    from:
      - cbc:DueDate
      - cac:PaymentMeans/cbc:PaymentDueDate
      - cac:PaymentTerms[not(cbc:SettlementDiscountPercent > 0 or cbc:SettlementDiscountAmount > 0)]/cbc:PaymentDueDate
      - (cac:PaymentTerms/cbc:PaymentDueDate)[last()]
    type: date
  shipmentId: [cac:Shipment/cbc:ID, cac:DespatchDocumentReference/cbc:ID]
  purchaseOrder: cac:OrderReference/cbc:ID
  purchaseOrderDate: {from: cac:OrderReference/cbc:IssueDate, type: date}
  typeCode: [cbc:InvoiceTypeCode, cbc:CreditNoteTypeCode]
  carrier:
    - (cac:Delivery | cac:Shipment/cac:Consignment)/cac:CarrierParty/cac:PartyIdentification/cbc:ID
    - (cac:Delivery | cac:Shipment/cac:Consignment)/cac:CarrierParty/cac:PartyName/cbc:Name
  paymentMethod:
  notes: {from: cbc:Note, take: all}
  terms:
    each: cac:PaymentTerms
    fields:
      code: cbc:ID
      # XRechnung writes a discount into the note, as #SKONTO#TAGE=10#PROZENT=2.00#.
      discountPercent:
        from:
          - cbc:SettlementDiscountPercent
          - substring-before(substring-after(substring-after(cbc:Note, '#SKONTO#'), '#PROZENT='), '#')
        type: decimal
      discountDays:
        from:
          - cac:SettlementPeriod/cbc:DurationMeasure[@unitCode = 'DAY']
          - substring-before(substring-after(cbc:Note, '#SKONTO#TAGE='), '#')
        type: integer
      discountDate: {from: cac:SettlementPeriod/cbc:EndDate, type: date}
      dueDate: {from: cbc:PaymentDueDate, type: date}
      discount: {from: cbc:SettlementDiscountAmount, type: amount}
      description: {from: cbc:Note, take: join}
  parties:
    use: party
    each:
      - cac:AccountingSupplierParty | cac:AccountingCustomerParty | cac:PayeeParty
      - cac:SellerSupplierParty | cac:BuyerCustomerParty
      - cac:Delivery/cac:DeliveryParty | cac:Delivery/cac:DeliveryLocation | cac:Delivery/cac:CarrierParty
      - cac:Shipment/cac:Consignment/*[self::cac:ConsignorParty or self::cac:ConsigneeParty or self::cac:CarrierParty]
  references: {use: references}
  dates: {use: dates}
  lines:
    each: [cac:InvoiceLine, cac:CreditNoteLine]
    fields:
      number: cbc:ID
      description: [cac:Item/cbc:Name, cac:Item/cbc:Description]
      quantity: {from: [cbc:InvoicedQuantity, cbc:CreditedQuantity], type: decimal}
      unit: [cbc:InvoicedQuantity/@unitCode, cbc:CreditedQuantity/@unitCode]
      unitPrice: {from: cac:Price/cbc:PriceAmount, type: amount}
      pricePer: {from: cac:Price/cbc:BaseQuantity, type: decimal, default: "1"}
      amount: {from: cbc:LineExtensionAmount, type: amount}
      currency: cbc:LineExtensionAmount/@currencyID
      role:
      productIds:
        each: cac:Item/*[contains(local-name(), 'ItemIdentification')]
        fields:
          type: {from: local-name(), codes: productIdType, unknown: ignore}
          code: [cbc:ID/@schemeID, local-name()]
          value: cbc:ID
      references: {use: references}
      dates: {use: dates}
      parties: {use: party, each: cac:Delivery/cac:DeliveryParty | cac:Delivery/cac:DeliveryLocation}
      charges: {use: charges}
      taxes: {use: tax}
  charges: {use: charges}
  taxes: {use: tax}
  uncounted: {take: all}
