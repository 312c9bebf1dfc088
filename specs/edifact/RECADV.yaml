title: Receiving advice
standard: edifact
document: RECADV
version: D:96A:UN
hierarchy: CPS

layout: >-
  BGM! DTM+ ALI CUX FTX (RFF DTM GEI MOA ALC) (DOC (CDI INP)) (NAD+ LOC (RFF DTM) (CTA COM))
  (TOD (CDI INP) (LOC CDI)) (TDT DTM CDI) (EQD (CDI INP) (SEL CDI) (EQA (CDI INP)))
  (CPS (RFF DTM) (TDT DTM) (NAD LOC) (PAC QVR (PCI RFF (CDI INP) (GIN (CDI INP))))
    (LIN PIA IMD QTY QVR DTM PRI PCD FTX (NAD LOC (CTA COM)) (CDI INP) (DOC (CDI INP)) (GIN (CDI INP))
      (RFF DTM GEI MOA ALC) (PCI QTY QVR (CDI INP) (GIN (CDI INP)) (RFF DTM))))
  CNT

identifiers: [receiptNumber, shipmentId, purchaseOrder, references.value]
ties: {subject: load, load: [shipmentId], order: [purchaseOrder, lines.purchaseOrder], references: [references]}
business_key: [$receiver, kind, receiptNumber]
recurring: [change, cancellation]
rules: {lines: [LIN]}
write: {fill: {BGM01.1: "632"}}

parts:
  lines:
    each: LIN
    fields:
      number: LIN01
      description: {use: description}
      quantity: {from: [QTY01.2(01=48), QTY01.2(01=194)], type: decimal}
      unit: [QTY01.3(01=48), QTY01.3(01=194)]
      purchaseOrder: RFF01.2(01=ON)
      conditions: {from: CDI02.1, take: all}
      productIds: {use: productIds}
      prices: {use: prices}
      quantities: {use: quantities}
      differences: {use: differences}
      identities: {use: identities}
      marks: {use: marks}
      notes: {use: notes}
      references: {use: references}
      dates: {use: dates}

fields:
  receiptNumber: {from: BGM02.1, required: true}
  date: {use: issued}
  kind: {use: kind}
  purpose: BGM03
  typeCode: BGM01.1
  receivedDate: {from: DTM01(01=50), type: date}
  shipmentId: [RFF01.2(01=AAK), RFF01.2(01=DQ)]
  purchaseOrder: RFF01.2(01=ON)
  notes: {use: notes}
  parties: {use: parties}
  references: {use: references}
  dates: {use: dates}
  transport: {use: transport}
  equipment: {use: equipment}
  levels:
    each: CPS
    fields:
      id: CPS01
      parent: CPS02
      code: CPS03
      packages: {use: packages}
      lines: {use: lines}
  lines: {use: lines, each: CPS/LIN}
