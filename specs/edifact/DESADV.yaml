title: Despatch advice
standard: edifact
document: DESADV
version: D:96A:UN
hierarchy: CPS

layout: >-
  BGM! DTM ALI MEA MOA CUX (RFF DTM) (NAD LOC (RFF DTM) (CTA COM)) (TOD LOC FTX) (TDT PCD TMD (LOC DTM))
  (EQD MEA SEL EQA (HAN FTX)) (EFI CED COM RFF DTM QTY)
  (CPS FTX QVR
    (PAC MEA QTY (HAN FTX) (PCI RFF DTM (GIR DTM) (GIN DLM) (COD MEA QTY PCD)) (EFI CED COM RFF DTM QTY))
    (LIN PIA IMD MEA QTY ALI GIN GIR DLM DTM NAD TDT TMD HAN FTX MOA PAC (RFF NAD CTA DTM) (DGS QTY FTX)
      (LOC NAD DTM QTY) (SGP QTY) (PCI DTM MEA QTY (GIN DLM) (HAN FTX GIN)) (QVA DTM) (QVR DTM)
      (EFI CED COM RFF DTM QTY)))
  CNT

identifiers: [shipmentId, purchaseOrder, lines.purchaseOrder, references.value]
ties: {subject: load, load: [shipmentId], order: [purchaseOrder, lines.purchaseOrder], references: [references]}
business_key: [$receiver, kind, shipmentId]
recurring: [change, cancellation]
rules: {lines: [LIN]}
write: {once: true, fill: {BGM01.1: "351"}, kinds: {correction: {kind: change, purpose: "5"}}}

parts:
  lines:
    each: LIN
    fields:
      number: LIN01
      description: {use: description}
      quantity: {from: [QTY01.2(01=12), QTY01.2(01=1)], type: decimal}
      unit: [QTY01.3(01=12), QTY01.3(01=1)]
      purchaseOrder: RFF01.2(01=ON)
      countryOfOrigin: ALI01
      productIds: {use: productIds}
      quantities: {use: quantities}
      differences: {use: differences}
      measurements: {use: measurements}
      identities: {use: identities}
      marks: {use: marks}
      hazards: {use: hazards}
      notes: {use: notes}
      references: {use: references}
      dates: {use: dates}
      places: {use: places}

fields:
  shipmentId: {from: BGM02.1, required: true}
  date: {use: issued}
  kind: {use: kind}
  purpose: BGM03
  typeCode: BGM01.1
  purchaseOrder: RFF01.2(01=ON)
  carrier: [TDT05.1, NAD02.1(01=CA)]
  weight: {use: weight}
  weightUnit: {use: weightUnit}
  deliveryTerms: {use: deliveryTerms}
  parties: {use: parties}
  references: {use: references}
  dates: {use: dates}
  measurements: {use: measurements}
  transport: {use: transport}
  equipment: {use: equipment}
  # How the goods are packed. `lines` has the lines of all levels together.
  levels:
    each: CPS
    fields:
      id: CPS01
      parent: CPS02
      code: CPS03
      packages: {use: packages}
      lines: {use: lines}
  lines: {use: lines, each: CPS/LIN}
