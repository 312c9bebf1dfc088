title: Response to a load tender
standard: x12
document: "990"
group: GF

layout: B1! N9 L11 G62 N7 L9 V9 K1 (S5 N9 G62 K1)

identifiers: [shipmentId, references.value]
ties: {subject: load, load: [shipmentId], carriedOrder: [], references: [references], shows: [response]}
states: answer
write: {before: {N9: "005010"}}

turnaroundDefaults:
  action: A # the load is accepted
  date: $today
  notes: []
  references: []
  dates: []

fields:
  shipmentId: [B102, L1101(02=SI), N902(01=SI)] # B102 is optional from 4050 on
  carrier: B101
  date: B103
  action: B104
  response: {from: B104, codes: {A: accepted, B: conditional, D: declined}, unknown: ignore}
  reason: V908
  notes: {from: [K101, K102], take: all}
  references: {use: freightReferences}
  dates: {use: freightDates}

segments:
  B1:
    name: start of a response
    01: ID 4 carrier's SCAC
    02: AN 30 shipment id
    03: DT date
    04: ID 1 action
  V9:
    name: event
    01: ID 3 ! event
