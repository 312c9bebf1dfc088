title: Delivery schedule
standard: edifact
document: DELFOR
version: D:96A:UN

# Early directories put the lines after UNS, under a delivery point or alone. Later ones put them in
# sections, which GIS began until GEI replaced it.
layout: >-
  BGM! DTM+ FTX (RFF DTM) (NAD LOC (RFF DTM) (CTA COM)) (TDT DTM)
  (GIS (NAD LOC FTX (RFF DTM) (DOC DTM) (CTA COM) (TDT DTM))
    (LIN PIA IMD MEA ALI GIN GIR LOC DTM FTX (RFF DTM) (CTA COM) (TDT TMD DTM) (QTY DTM (RFF DTM))
      (SCC (QTY DTM (RFF DTM))) (PAC MEA QTY DTM (PCI GIN))
      (NAD LOC FTX (DOC DTM) (CTA COM) (QTY DTM (RFF DTM)) (SCC (QTY DTM (RFF DTM))) (TDT DTM))))
  (GEI (NAD LOC FTX (RFF DTM) (DOC DTM) (CTA COM) (TDT DTM))
    (LIN PIA IMD MEA ALI GIN GIR LOC DTM FTX (RFF DTM) (CTA COM) (TDT TMD DTM) (QTY DTM (RFF DTM))
      (SCC (QTY DTM (RFF DTM))) (PAC MEA QTY DTM (PCI GIN))
      (NAD LOC FTX (DOC DTM) (CTA COM) (QTY DTM (RFF DTM)) (SCC (QTY DTM (RFF DTM))) (TDT DTM)) (PRI CUX DTM)))
  (UNS
    (NAD LOC FTX (DOC DTM) (CTA COM) (TDT DTM)
      (LIN PIA IMD MEA ALI GIN GIR LOC DTM FTX (CTA COM) (RFF DTM) (TDT DTM) (QTY SCC DTM (RFF DTM))
        (PAC MEA QTY DTM (PCI GIN) (QVA DTM (RFF DTM)) (QVR DTM (RFF DTM)))))
    (LIN PIA IMD MEA ALI GIN GIR DTM FTX (RFF DTM) (QTY SCC DTM (RFF DTM)) (PAC MEA QTY DTM (PCI GIN))
      (NAD LOC FTX (DOC DTM) (CTA COM) (QTY SCC DTM (RFF DTM)) (QVA DTM (RFF DTM)) (QVR DTM (RFF DTM)) (TDT DTM)))
    CNT FTX)

identifiers: [scheduleNumber, purchaseOrder, lines.purchaseOrder, references.value]
ties: {subject: schedule, order: [purchaseOrder, lines.purchaseOrder]}
states: position
rules: {lines: [LIN]}
write: {fill: {UNS01: D}}

parts:
  lines:
    each: LIN
    fields:
      number: LIN01
      actionCode: LIN02
      description: {use: description}
      purchaseOrder: RFF01.2(01=ON)
      productIds: {use: productIds}
      prices: {use: prices}
      quantities: {use: scheduled}
      schedules: {use: schedules}
      packages: {use: packages}
      notes: {use: notes}
      references: {use: references}
      dates: {use: dates}
      places: {use: places}
      parties:
        use: parties
        fields:
          quantities: {use: scheduled}
          schedules: {use: schedules}

fields:
  scheduleNumber: {from: BGM02.1, required: true}
  date: {use: issued}
  kind: {use: kind}
  purpose: BGM03
  typeCode: BGM01.1
  purchaseOrder: RFF01.2(01=ON)
  notes: {use: notes}
  parties: {use: parties}
  references: {use: references}
  dates: {use: dates}
  # The lines by delivery point. `lines` has all of them together.
  sections:
    each: [UNS/NAD, GEI, GIS]
    fields:
      parties: {use: parties}
      places: {use: places}
      lines: {use: lines}
  lines: {use: lines, each: [UNS/LIN, UNS/NAD/LIN, GEI/LIN, GIS/LIN]}
