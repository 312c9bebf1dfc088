title: Transport instruction
standard: edifact
document: IFTMIN
version: D:96A:UN

layout: >-
  BGM! CTA COM DTM TSR CUX MOA FTX CNT DOC GDS (LOC DTM) (TOD LOC) (RFF DTM) (GOR DTM LOC SEL FTX (DOC DTM))
  (CPI RFF CUX LOC MOA) (TCC LOC FTX CUX PRI EQN PCD MOA QTY) (TDT DTM (TSR SCC) (LOC DTM) (RFF DTM))
  (NAD+ LOC MOA (CTA COM) (DOC DTM) (TCC CUX PRI EQN PCD MOA QTY) (RFF DTM) (CPI RFF CUX LOC MOA)
    (TSR RFF LOC TPL FTX))
  (EFI CED COM RFF DTM QTY)
  (GID HAN TMP RNG TMD LOC MOA PIA FTX PCD (NAD DTM LOC) (GDS FTX) (MEA EQN) (DIM EQN) (RFF DTM) (PCI RFF DTM GIN)
    (DOC DTM) (GOR DTM LOC SEL FTX (DOC DTM)) (TPL (MEA EQN)) (SGP (MEA EQN)) (TCC CUX PRI EQN PCD MOA QTY LOC)
    (DGS FTX (CTA COM) (MEA EQN) (SGP (MEA EQN))))
  (EQD EQN TMD MEA DIM SEL TPL HAN TMP FTX RFF (TCC CUX PRI EQN PCD MOA QTY) (NAD DTM (CTA COM)) (EQA EQN)
    (DGS FTX (CTA COM)))

identifiers: [shipmentId, references.value]
ties: {subject: load, load: [shipmentId], carriedOrder: [], references: [references]}
business_key: [$receiver, kind, shipmentId]
recurring: [change, cancellation]
write: {fill: {BGM01.1: "610"}}

fields:
  shipmentId: {from: BGM02.1, required: true}
  date: {use: issued}
  kind: {use: kind}
  purpose: BGM03
  typeCode: BGM01.1
  carrier: [TDT05.1, NAD02.1(01=CA)]
  paymentMethod:
    from: [{path: TOD02, codes: paymentMethod}, {path: CPI03, codes: {P: prepaid, C: collect}}]
    unknown: keep
  currency: {use: currency}
  weight: {from: CNT01.2(01=7), type: decimal}
  weightUnit: {use: weightUnit, from: CNT01.3(01=7)}
  pieces: CNT01.2(01=11)
  deliveryTerms: {use: deliveryTerms}
  services:
    each: TSR
    fields:
      condition: TSR01.1
      code: TSR02.1
      priority: TSR03.1
  totals:
    each: CNT
    fields:
      code: CNT01.1
      value: CNT01.2
      unit: CNT01.3
  notes: {use: notes}
  parties: {use: parties}
  references: {use: references}
  dates: {use: dates}
  places: {use: places}
  transport: {use: transport}
  equipment: {use: equipment}
  lines: {use: goods}
  charges: {use: freightCharges}
  amounts: {use: amounts}
