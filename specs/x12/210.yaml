title: Motor carrier freight invoice
standard: x12
document: "210"
group: IM
shape: invoice

layout: >-
  B3! C2? C3? ITD? N9 L11 G62 R3 H3 K1
  (N1 N2 N3 N4? N9 L11)
  (N7 M7)
  (SPO SDQ) (OID SDQ)
  (S5 N9 L11 G62 H3 (SPO SDQ) (OID SDQ) (N1 N2 N3 N4? N9 L11 (N7 M7)))
  (LX N9 L11 POD L5 H1 H2 L0 L1 L4 L7 K1 (SPO SDQ) (OID SDQ)
    (N1 N2 N3 N4? N9 L11 (CD3 N9 L11 H6 L9 POD G62)))
  L3?

identifiers: [invoiceNumber, shipmentId, references.value, lines.references.value]
ties:
  invoice: [invoiceNumber]
  load: [shipmentId]
  carriedOrder: [purchaseOrder]
  references: [references, stops.references, lines.references]
business_key: [$receiver, kind, invoiceNumber, shipmentId]

adjustment:
  purpose: {use: freightPurpose}

figures:
  partCurrencies: {from: LX/L120, take: all}
  grossTotals: {use: freightTotal}
  otherCharges: {use: prepaidOrAdvanced}
discounts: [DSC]

rules: {lines: [L1]}
write: {before: {N9: "005010", SPO: "005010"}}

fields:
  invoiceNumber: {from: B302, required: true}
  invoiceDate: {from: B306, required: true}
  kind: {from: B308, codes: correction, default: invoice}
  currency: C301
  total: {from: B307, type: amount, required: true}
  dueDate: ITD06
  shipmentId: B303
  purchaseOrder: [N902(01=PO), L1101(02=PO), SPO01, OID02]
  correctionCode: B308
  carrier: B311
  paymentMethod: {from: B304, codes: paymentMethod, unknown: keep}
  deliveryDate: B309
  weight: L301
  weightUnit: {from: [L312, B305], codes: weightUnit, unknown: keep}
  pieces: L311
  notes: {from: [K101, K102], take: all}
  parties: {use: parties}
  references: {use: freightReferences}
  dates: {use: freightDates}
  equipment:
    each: N7
    fields:
      initial: N701
      number: N702
      type: N711
      seals: {from: [M701, M702, M703, M704], take: all}
  stops:
    each: S5
    fields:
      number: {from: S501, type: integer}
      reason: S502
      weight: S503
      weightUnit: {from: S504, codes: weightUnit, unknown: keep}
      references: {use: freightReferences}
      dates: {use: freightDates}
      parties: {use: parties}
  lines:
    each: LX
    fields:
      number: {from: LX01, type: text}
      description: {from: L502, take: join}
      quantity: {from: L008, type: decimal}
      unit: L009
      unitPrice:
      amount:
      weight: L004
      weightUnit: {from: L011, codes: weightUnit, unknown: keep}
      commodity: L503
      freightClass: L707
      references: {use: freightReferences}
      parties: {use: parties}
      charges: {use: freightCharges}
      taxes: {take: all}
  # A 210 puts every charge and tax on a line.
  charges: {take: all}
  taxes: {take: all}
