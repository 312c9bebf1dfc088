title: Ocean shipment status
standard: x12
document: "315"
group: QO

layout: B4! N9 Q2? SG (R4+ DTM) V9

identifiers: [shipmentId, equipmentNumber, references.value]
ties: {subject: load, load: [shipmentId], carriedOrder: [], references: [references], shows: [status]}
states: event

codes:
  oceanStatus:
    {BF: bookingConfirmed, EE: emptyDispatched, X3: arrivedAtPickup, AF: departedPickup, CO: cargoReceived, I: inGate,
     OA: outGate, AE: loadedOnVessel, AP: loadedOnFeeder, AO: loadedOnBarge, AL: loadedOnRail, AM: loadedOnTruck,
     VD: vesselDeparted, VA: vesselArrived, UV: unloadedFromVessel, UR: unloadedFromRail, RL: departedRailRamp,
     AR: arrivedAtRailRamp, A: arrived, X4: arrivedAtTerminal, P: departedTerminal, J: deliveredToConnectingLine,
     K: arrivedAtCustoms, CT: releasedByCustoms, CR: releasedByCarrier, CU: releasedByCarrierAndCustoms,
     AV: availableForDelivery, NF: freeTimeToExpire, FT: freeTimeExpired, X6: enRoute, AG: deliveryEstimated,
     X2: arrivalEstimated, X1: arrivedAtDelivery, D: unloaded, RD: containerReturned, SD: delayed, CA: cancelled}
  portFunction:
    {R: receipt, O: origin, L: loading, T: transshipment, Y: relay, I: interim, D: discharge, "1": finalDischarge,
     M: destination, N: finalDestination, E: delivery, "5": activity}

fields:
  shipmentId: [N902(01=SI), N902(01=BM), N902(01=BN)]
  billOfLading: N902(01=BM)
  booking: N902(01=BN)
  status: {from: B403, codes: oceanStatus, unknown: ignore}
  code: B403
  date: B404
  time: B405
  location: B406
  locationId: B411
  locationIdType: B412
  handling: B401
  equipmentOwner: B407
  equipmentNumber: B408
  equipmentCheckDigit: B413
  equipmentStatus: B409
  equipmentType: B410
  references: {use: references}
  vessel:
    in: Q2
    fields:
      id: Q201
      idType: Q212
      name: Q213
      country: Q202
      voyage: Q209
      pierDate: Q203
      departureDate: Q204
      unloadingDate: Q205
      pieces: Q206
      weight: Q207
      weightType: Q208
      weightUnit: {from: Q216, codes: weightUnit, unknown: keep}
      referenceType: Q210
      reference: Q211
  statuses:
    each: SG
    fields:
      status: {from: SG01, codes: oceanStatus, unknown: ignore}
      code: SG01
      reason: SG02
      disposition: SG03
      date: SG04
      time: SG05
      timeZone: SG06
  ports:
    each: R4
    fields:
      type: {from: R401, codes: portFunction, unknown: ignore}
      code: R401
      id: R403
      idType: R402
      name: R404
      country: R405
      terminal: R406
      pier: R407
      state: R408
      dates: {use: dates}
  events:
    each: V9
    fields:
      code: V901
      description: V902
      date: V903
      time: V904
      timeZone: V913
      city: V905
      state: V906
      country: V907
      reason: V908
      note: V912

segments:
  B4:
    name: start of an ocean status
    03: ID 2 status
    04: DT date
    05: TM time
    07: AN 4 equipment initial
    08: AN 15 equipment number
    11: AN 30 location
  Q2:
    name: vessel
    01: AN 8 vessel's code
    03: DT date required at the pier
    04: DT departure date
    05: DT unloading date
    06: N0 ? pieces
    07: R ? weight
    09: AN 10 voyage
    13: AN 28 vessel's name
  R4:
    name: port or terminal
    01: ID 1 ! function
    03: AN 30 location
    04: AN 24 port's name
    06: AN 30 terminal's name
  SG:
    name: status
    04: DT date
    05: TM time
  V9:
    name: event
    01: ID 3 ! event
    03: DT date
    04: TM time
