title: Transport status
standard: edifact
document: IFTSTA
version: D:96A:UN

layout: >-
  BGM! DTM TSR (NAD (CTA COM)) (RFF DTM) LOC FTX CNT
  (EQD (STS LOC DTM) NAD DTM FTX MEA DIM SEL RFF TPL TMD (DGS FTX) (LOC DTM) (STS LOC DTM)
    (EQA SEL (LOC DTM)) (TDT DTM RFF (LOC DTM)) (TMP RNG) (DAM COD))
  (CNI LOC CNT
    (STS+ RFF DTM DOC FTX MOA (EFI CED COM RFF DTM QTY) (NAD (CTA COM)) LOC PCI (TDT DTM RFF (LOC DTM))
      (EQD MEA DIM SEL RFF TPL TMD (LOC DTM) (EQA SEL (LOC DTM)))
      (GID HAN SGP DGS FTX GDS LOC QTY (MEA EQN) (DIM EQN) (RFF DTM) (PCI GIN) (RFF DTM))))

identifiers: [shipmentId, consignments.shipmentId, reportNumber, references.value, events.references.value]
ties:
  subject: load
  load: [consignments.shipmentId, shipmentId]
  carriedOrder: []
  references: [references, events.references]
states: event
rules: {lines: [STS]}

parts:
  events:
    each: STS
    fields:
      category: STS01.1
      code: STS02.1
      description: STS02.4
      reason: STS03.1
      reasonDescription: STS03.4
      date: [DTM01(01=334), DTM01]
      timeZone: {from: [DTM01.2(01=334), DTM01.2], type: zone}
      notes: {use: notes}
      parties: {use: parties}
      references: {use: references}
      dates: {use: dates}
      places: {use: places}
      transport: {use: transport}
      equipment: {use: equipment}
      lines: {use: goods}

fields:
  reportNumber: BGM02.1
  date: {use: issued}
  kind: {use: kind}
  purpose: BGM03
  typeCode: BGM01.1
  shipmentId: [CNI02.1, RFF01.2(01=SI), RFF01.2(01=BM), RFF01.2(01=CN)]
  carrier: NAD02.1(01=CA)
  notes: {use: notes}
  parties: {use: parties}
  references: {use: references}
  dates: {use: dates}
  places: {use: places}
  # The status events by what they are of. `events` has all of them together.
  consignments:
    each: CNI
    fields:
      number: CNI01
      shipmentId: CNI02.1
      places: {use: places}
      events: {use: events}
  equipment:
    use: equipment
    fields:
      events: {use: events}
  events: {use: events, each: [CNI/STS, EQD/STS]}
