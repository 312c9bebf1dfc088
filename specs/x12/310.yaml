title: Ocean freight receipt and invoice
standard: x12
document: "310"
group: IO
shape: invoice

layout: >-
  B3! B2A? Y6 G3? N9 V1 M0? M1 C2? C3? Y2
  (N1 N2 N3 N4?) G61 (R4 DTM) R2A R2 K1 H3 L5 (C8 C8C)
  (LX (N7 QTY V4 N12 M7 W09 (L1 C3) L7 X1 X2 N9 (H1 H2))
    (L0 L5 (L1 C3) L7 X1 X2 (C8 C8C) (H1 H2)) (L1 C3))
  (L3? PWK (L1 C3) V9 C8 K1 L11)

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
  grossTotals: {use: freightTotal}
  otherCharges: {use: prepaidOrAdvanced}
discounts: [DSC]

rules: {lines: [L1]}
write: {fill: {B2A01: "00"}}

segments:
  B2A:
    name: purpose
    01: ID 2 ! purpose
    02: ID 2 use, such as BL for a bill of lading
  C8: {name: clause, 03: AN 60 text}
  C8C: {name: clause continued}
  G3: {name: compensation}
  M0: {name: letter of credit}
  M1: {name: insurance}
  N12: {name: equipment's environment}
  R2: {name: route}
  R2A: {name: route with preference}
  R4:
    name: port or terminal
    01: ID 1 ! function
    03: AN 30 place's id
    04: AN 24 name
    05: ID 3 country
  V1:
    name: vessel
    01: ID 8 vessel's code
    02: AN 28 name
    04: AN 10 voyage
  V4: {name: place on board}
  V9: {name: event}
  W09: {name: equipment and temperature}
  X1: {name: export licence}
  X2: {name: import licence}
  Y2: {name: containers}
  Y6: {name: authentication}

fields:
  invoiceNumber: {from: B302, required: true}
  invoiceDate: {from: B306, required: true}
  kind:
    from:
      - {path: B2A01, codes: neverPayablePurpose, unknown: ignore}
      - {path: B2A01, codes: cancelling, unknown: ignore}
      - {path: B308, codes: correction}
      - {path: B2A01, codes: invoicePurpose}
    default: invoice
  currency: C301
  total: {from: B307, type: amount, required: true}
  dueDate:
  shipmentId: B303
  purchaseOrder: N902(01=PO)
  typeCode: B2A02
  correctionCode: B308
  carrier: B311
  paymentMethod: {from: B304, codes: paymentMethod, unknown: keep}
  deliveryDate: B309
  weight: L301
  weightUnit: {from: [L312, B305], codes: weightUnit, unknown: keep}
  pieces: L311
  vessel: {in: V1, fields: {id: V101, name: V102, voyage: V104}}
  ports:
    each: R4
    fields:
      type:
        {from: R401, codes: {R: receipt, L: loading, T: transshipment, D: discharge, E: delivery}, unknown: ignore}
      code: R401
      id: R403
      name: R404
      country: R405
      dates: {use: dates}
  notes: {from: [K101, K102, C803], take: all}
  parties: {use: parties}
  references: {use: freightReferences, each: [N9, L3/L11]}
  dates: {take: all}
  lines:
    each: LX
    fields:
      number: {from: LX01, type: text}
      description: {from: L0/L502, take: join}
      quantity: {from: L008, type: decimal}
      unit: L009
      unitPrice:
      amount:
      weight: L004
      weightUnit: {from: L011, codes: weightUnit, unknown: keep}
      commodity: L0/L503
      equipment:
        each: N7
        fields:
          initial: N701
          number: N702
          type: [N722, N711]
          seals: {from: [M701, M702, M703, M704], take: all}
      references: {use: freightReferences, each: N7/N9}
      charges: {use: carriageCharges, each: [L0/L1, N7/L1, L1]}
      taxes: {take: all}
  charges: {use: carriageCharges, each: L3/L1}
  taxes: {take: all}
  uncounted: {take: all}
