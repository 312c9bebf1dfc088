title: Credit or debit adjustment
standard: x12
document: "812"
group: CD

# A line's SAC comes before its references until 4020, and after them from then on.
layout: >-
  BCD! CUR? N9 PER ITD DTM FOB? SHD AT SAC
  (N1+ N2 N3 N4? N9 PER AMT) (LM LQ) (FA1 FA2)
  (CDD LIN? PO4 SAC N9 DTM (SAC DTM) AT (LM LQ) (N11 AMT PCT (N1 AMT PCT)) (FA1 FA2))

identifiers: [adjustmentNumber, invoiceNumber, purchaseOrder, references.value, lines.references.value]
ties:
  subject: invoice
  invoice: [adjustmentNumber, invoiceNumber]
  order: [purchaseOrder]
  references: [references, lines.references]
# It moves money, so its number is suspect when it comes again, whatever its purpose and to whichever of our ids.
business_key: [adjustmentNumber]
rules: {lines: [LIN]}

parts:
  amounts:
    each: AMT
    fields: {code: AMT01, amount: {from: AMT02, type: amount}}

fields:
  adjustmentNumber: {from: BCD02, required: true}
  date: BCD01
  kind: {from: BCD11, codes: purpose, default: original}
  purpose: BCD11
  typeCode: BCD12
  handling: BCD03
  direction: {from: BCD05, codes: direction, required: true}
  # Negative for a credit, as an invoice's is. The last path is for writing a zero.
  total:
    from: [{path: BCD04(05!=D), type: credit}, {path: BCD04(05!=C), type: debit}, BCD04]
    type: amount
    required: true
  currency: CUR02
  invoiceNumber: BCD07
  invoiceDate: BCD06
  sellerOrder: BCD08
  purchaseOrder: BCD10
  purchaseOrderDate: BCD09
  referenceType: BCD13
  reference: BCD14
  action: BCD15
  paymentMethod: {from: FOB01, codes: paymentMethod, unknown: keep}
  contacts: {use: contacts}
  parties: {use: parties, fields: {references: {use: references}, amounts: {use: amounts}}}
  references: {use: references}
  dates: {use: dates}
  terms: {use: terms}
  returns:
    each: SHD
    fields: {quantityShipped: SHD01, quantityReceived: SHD02, unit: SHD03, weight: SHD04, weightUnit: SHD05, carrier: SHD11}
  charges: {use: charges}
  services: {use: services}
  lines:
    each: CDD
    fields:
      number: CDD03
      reason: CDD01
      direction: {from: CDD02, codes: direction, required: true}
      amount:
        from: [{path: CDD04(02!=D), type: credit}, {path: CDD04(02!=C), type: debit}, CDD04]
        type: amount
      returned: CDD05
      quantity: CDD07
      unit: CDD08
      priceDifference: {from: CDD09, type: amount}
      unitPrice: {from: CDD11, type: amount}
      priceCode: CDD10
      comparedPrice: {from: CDD13, type: amount}
      comparedPriceCode: CDD12
      description: CDD14
      productIds: {use: itemIds}
      pack: {from: PO401, type: integer}
      references: {use: references}
      dates: {use: dates}
      charges: {use: charges}
      services: {use: services}
      stores: {each: N11, fields: {id: N1101, name: N1102, amounts: {use: amounts}}}

segments:
  BCD:
    name: start of an adjustment
    01: DT ! date
    02: AN 22 ! adjustment number
    03: ID 2 ! handling
    04: N2 ! net amount
    05: ID 1 ! credit or debit
    06: DT invoice date
    07: AN 22 invoice number
    09: DT order date
    10: AN 22 purchase order number
    11: ID 2 purpose
  CDD:
    name: line adjusted
    01: ID 2 ! reason
    02: ID 1 ! credit or debit
    03: AN 20 line number
    04: N2 amount
    07: R quantity
    09: R difference in the unit price
    11: R unit price
    13: R unit price that it is compared with
  N11:
    name: store
    01: AN 10 ! store number
  SHD:
    name: goods returned
    01: R quantity shipped
    02: R quantity received
    04: R ? weight
