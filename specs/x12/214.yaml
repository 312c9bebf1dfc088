title: Shipment status
standard: x12
document: "214"
group: QM

# From 5010 on, a detail's references come before its events and its parties after them. Q5 is the older AT7.
layout: >-
  B10! L11 N9 MAN K1
  (N1 N2 N3 N4? G61 G62 L11 N9)
  MS3 R3
  (LX L11 MAN Q7 K1 AT5 AT8 (AT7 MS1 MS2 M7) Q5 L11 N9 MAN Q6 Q7 K1 H3 AT5 AT8
    (CD3 L11 N9 (AT7 MS1 MS2) Q5 NM1 Q7 AT8 MAN (N1 N2 N3 N4? L11))
    (N1 N2 N3 N4? G61 G62 L11)
    (PRF (N1 N2 N3 N4? L11) (CD3 L11 (AT7 MS1 MS2) MAN))
    (SPO SDQ) (OID SDQ) (EFI BIN))

identifiers: [shipmentId, proNumber, references.value, details.references.value]
ties:
  subject: load
  load: [shipmentId, proNumber]
  carriedOrder: [details.purchaseOrders]
  references: [references, details.references]
  shows: [details.events.status]
states: event
rules:
  lines: [AT7, Q5]
  require_since: {"003070": [B1003]}
write: {before: {N9: "004010", Q5: "004010"}, last: [L11, MAN, K1, AT8]}

codes:
  shipmentStatus:
    {XB: acknowledged, X3: arrivedAtPickup, X8: arrivedAtPickupDock, L1: loading, CP: loaded, AF: departedPickup,
     AM: loadedOnTruck, X4: arrivedAtTerminal, P1: departedTerminal, I1: inGate, OA: outGate,
     RL: departedRailRamp, AR: arrivedAtRailRamp, J1: deliveredToConnectingLine, R1: receivedFromPriorCarrier,
     K1: arrivedAtCustoms, X6: enRoute, AG: deliveryEstimated, X2: arrivalEstimated, AV: availableForDelivery,
     AJ: tenderedForDelivery, X1: arrivedAtDelivery, X5: arrivedAtDeliveryDock, S1: trailerSpotted, D1: unloaded,
     CD: departedDelivery, SD: delayed, CA: cancelled, AH: deliveryAttempted, AP: deliveryNotCompleted, A7: refused,
     A3: returnedToShipper, A9: damaged, AI: reconsigned}

parts:
  events:
    each: [AT7, Q5]
    fields:
      status: {from: AT701, codes: shipmentStatus, unknown: ignore}
      code: [AT701, Q501]
      reason: [AT702, Q505]
      appointment: AT703
      appointmentReason: AT704
      date: [AT705, Q502]
      time: [AT706, Q503]
      timeZone: [AT707, Q504]
      city: [MS101, Q506]
      state: [MS102, Q507]
      country: [MS103, Q508]
      longitude: MS104
      latitude: MS105
      longitudeDirection: MS106
      latitudeDirection: MS107
      equipmentOwner: MS201
      equipmentNumber: MS202

fields:
  shipmentId: B1002
  proNumber: B1001
  carrier: B1003
  notes: {from: [K101, K102], take: all}
  parties: {use: freightParties}
  references: {use: freightReferences}
  details:
    each: LX
    fields:
      number: {from: LX01, type: text}
      events: {use: events}
      weight: AT803
      weightUnit: {from: AT802, codes: weightUnit, unknown: keep}
      pieces: AT804
      purchaseOrders: {from: [PRF01, SPO01, OID02], take: all}
      notes: {from: [K101, K102], take: all}
      references: {use: freightReferences}
      parties: {use: freightParties}
      packages:
        each: [CD3, PRF/CD3]
        fields:
          weight: CD302
          marks: {each: MAN, fields: {code: MAN01, value: MAN02}}
          references: {use: freightReferences}
          events: {use: events}

segments:
  B10:
    name: start of a shipment status
    01: AN 80 carrier's reference
    02: AN 30 shipment id
    03: ID 4 carrier's SCAC
  AT7:
    name: status
    01: ID 2 status
    02: ID 2 reason
    03: ID 2 appointment
    04: ID 2 reason for the appointment
    05: DT date
    06: TM time
  MS1:
    name: location
    01: AN 30 city
  MS2:
    name: equipment
    01: ID 4 owner's SCAC
  PRF:
    name: purchase order
    01: AN 22 ! purchase order number
  Q5:
    name: status, in older releases
    02: DT date
    03: TM time
