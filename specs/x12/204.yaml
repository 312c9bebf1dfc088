title: Motor carrier load tender
standard: x12
document: "204"
group: SM

# N9, the LX loop and S5 without L5 are those of the releases before 4010.
layout: >-
  B2! B2A! C3 L11 N9 G62 MS3 R3 H3 (AT5 RTT C3) PLD LH6 NTE K1
  (N1 N2 N3 N4? L11 N9 G61)
  (N7 N7A N7B MEA M7)
  (S5 L11 N9 G62 AT8 LAD (AT5 RTT C3) PLD NTE K1
    (N1 N2 N3 N4? G61)
    (L5 AT8 MEA (G61 L11 LH6 (LH1 LH2 LH3 LFH LEP LH4 LHT)))
    (OID G62 LAD (L5 AT8 MEA (G61 L11 LH6 (LH1 LH2 LH3 LFH LEP LH4 LHT))))
    (N7 N7A N7B MEA M7))
  (LX N9 L5 H1 H2 L0 L1 L4 L7)
  L3?

identifiers: [shipmentId, references.value, stops.references.value, stops.orders.purchaseOrder]
ties:
  subject: load
  load: [shipmentId]
  carriedOrder: [stops.orders.purchaseOrder]
  references: [references, stops.references]
business_key: [$receiver, kind, shipmentId]
recurring: [change, cancellation]
rules:
  lines: [OID]
  require_since: {"004010": [B206, S501 or B2A01(01=01)]}
write: {before: {N9: "004010", K1: "004010"}, fill: {S501: $position, L009(08!=): PCS}}

parts:
  equipment:
    each: N7
    fields: {initial: N701, number: N702, type: N711, length: N715, seals: {from: [M701, M702, M703, M704], take: all}}
  goods:
    each: L5
    fields:
      description: L502
      commodity: L503
      packaging: L505
      marks: L506
      weight: AT803
      weightUnit: {from: AT802, codes: weightUnit, unknown: keep}
      pieces: AT804
      handlingUnits: AT805
      contacts: {use: freightContacts}
      hazards:
        each: G61/LH1
        fields: {unit: LH101, quantity: LH102, id: LH103, class: LH201, name: LH301, packingGroup: LH110}

fields:
  shipmentId: B204
  kind: {from: B2A01, codes: purpose, default: original}
  purpose: B2A01
  noReplyReason: {from: B2A01, codes: purposeWithNoReply, unknown: ignore}
  carrier: B202
  paymentMethod: {from: B206, codes: paymentMethod, unknown: keep}
  currency: C301
  total: {from: L305, type: amount}
  weight: L301
  weightUnit: {from: [L312, B205], codes: weightUnit, unknown: keep}
  pieces: L311
  handling: {from: AT501, take: all}
  notes: {from: [NTE02, K101, K102], take: all}
  parties: {use: freightParties}
  references: {use: freightReferences}
  dates: {use: freightDates}
  equipment: {use: equipment}
  stops:
    each: S5
    fields:
      number: {from: S501, type: integer}
      reason: S502
      weight: [S503, AT803]
      weightUnit: {from: [S504, AT802], codes: weightUnit, unknown: keep}
      pieces: [S505, AT804]
      pallets: PLD01
      notes: {from: [NTE02, K101, K102], take: all}
      references: {use: freightReferences}
      dates: {use: freightDates}
      parties: {use: freightParties}
      equipment: {use: equipment}
      goods: {use: goods}
      orders:
        each: OID
        fields:
          reference: OID01
          purchaseOrder: OID02
          unit: OID04
          quantity: OID05
          weightUnit: {from: OID06, codes: weightUnit, unknown: keep}
          weight: OID07
          dates: {use: freightDates}
          goods: {use: goods}
  lines:
    each: LX
    fields: {description: {from: L502, take: join}, commodity: L503, weight: L004, pieces: L008}

segments:
  B2:
    name: start of a load tender
    02: ID 4 carrier's SCAC
    04: AN 30 shipment id
    05: ID 1 weight unit
    06: ID 2 method of payment
  B2A:
    name: purpose
    01: ID 2 ! purpose
  AT5:
    name: special handling
    01: ID 3 handling code
  LH1:
    name: hazardous material
    02: N0 quantity
  LH2:
    name: hazard class
    01: ID 30 class
  LH3:
    name: hazardous material's name
    01: AN 25 name
  OID:
    name: order
    05: R ? quantity
    07: R ? weight
  PLD:
    name: pallets
    01: N0 ! number of pallets
  S5:
    name: stop
    05: R ? units
  # A tender's amounts are the shipper's estimate. The carrier's invoice says what is paid.
  C3:
    02: R ? exchange rate
  L0:
    02: R ? quantity billed
    04: R ? weight
    08: N0 ? pieces
  L1:
    02: R ? rate
    04: N2 ? charge
    05: N2 ? advances
    06: N2 ? prepaid amount
  L3:
    03: R ? rate
    05: N2 ? total charge
    06: N2 ? advances
    07: N2 ? prepaid amount
