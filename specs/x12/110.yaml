title: Air freight invoice
standard: x12
document: "110"
group: IA
shape: invoice

layout: >-
  B3! B3A? C2? C3? ITD?
  (N1 N2 N3 N4? N9 PER)
  (LX (N1 N2 N3 N4? N9 PER) P1 R1 POD V9 RMT G47 NTE N9
    (L5 L0 L4 L10 SL1 (L1 C3)) (L1 C3))
  L3? ACS NTE

identifiers: [invoiceNumber, shipmentId, references.value, lines.references.value]
ties:
  invoice: [invoiceNumber]
  load: [shipmentId]
  carriedOrder: [purchaseOrder]
  references: [references, lines.references]
business_key: [$receiver, kind, invoiceNumber, shipmentId]

adjustment:
  purpose: {use: freightPurpose}

figures:
  credit: {from: B3A01, codes: crediting, unknown: ignore}
  grossTotals: {use: freightTotal}
  otherCharges:
    use: prepaidOrAdvanced
    each: [ACS, L3]
    fields:
      code: {from: [ACS02, {path: L307, codes: {"*": prepaid}}], codes: }
      description: ACS03
      amount: {from: [ACS01, L307, L306]}
discounts: [DSC]

rules: {lines: [L1]}

segments:
  ACS:
    name: ancillary charge
    01: N2 ! amount
    02: ID 3 charge code
    03: AN 80 description
  B3A:
    name: type of invoice
    01: ID 2 ! type
    02: N0 number of shipments
  G47: {name: statement}
  L10:
    name: weight
    01: R weight
  POD:
    name: proof of delivery
    01: DT date
  P1:
    name: pick-up
    02: DT date
  R1:
    name: air route
    03: ID 5 airport of origin
  RMT:
    name: remittance
    01: ID 3 kind of reference
    02: AN 30 reference
  SL1:
    name: tariff
    01: ID 2 service level
  V9:
    name: event
    01: ID 3 event

fields:
  invoiceNumber: {from: B302, required: true}
  invoiceDate: {from: B306, required: true}
  kind:
    from:
      - {path: B3A01, codes: neverPayableInvoiceType, unknown: ignore}
      - {path: B308, codes: {CA: cancellation, BO: cancellation, CM: cancellation, CT: cancellation}, unknown: ignore}
      - {path: B3A01, codes: crediting, unknown: ignore}
      - {path: B308, codes: correction}
      - {path: B3A01, codes: invoiceType}
    default: invoice
  currency: C301
  total: {from: B307, type: amount, required: true}
  dueDate: ITD06
  shipmentId: B303
  purchaseOrder: [N1/N902(01=PO), LX/N902(01=PO), LX/N1/N902(01=PO)]
  typeCode: B3A01
  correctionCode: B308
  carrier: B311
  paymentMethod: {from: B304, codes: paymentMethod, unknown: keep}
  deliveryDate: B309
  weight: L301
  weightUnit: {from: [L312, B305], codes: weightUnit, unknown: keep}
  pieces: L311
  notes: {from: NTE02, take: all}
  terms: {use: terms}
  parties: {use: parties}
  references: {use: references, each: N1/N9}
  dates: {take: all}
  lines:
    each: LX
    fields:
      number: {from: LX01, type: text}
      description: {from: L502, take: join}
      quantity: {from: L5/L008, type: decimal}
      unit: L5/L009
      unitPrice:
      amount:
      weight: [L5/L004, L5/L1001]
      weightUnit: {from: L5/L011, codes: weightUnit, unknown: keep}
      origin: R103
      serviceLevel: L5/SL101
      pickupDate: P102
      deliveryDate: POD01
      notes: {from: NTE02, take: all}
      references: {use: references, each: [N9, N1/N9]}
      parties: {use: parties}
      charges: {use: carriageCharges, each: [L5/L1, L1]}
      taxes: {take: all}
  charges: {take: all}
  taxes: {take: all}
  uncounted: {take: all}
