title: Just-in-time delivery call-off
standard: edifact
document: DELJIT
version: D:96A:UN

layout: >-
  BGM! DTM FTX (RFF DTM) (NAD LOC FTX (CTA COM))
  (SEQ+ DTM GIR LOC (RFF DTM) (PAC (PCI GIN))
    (LIN PIA IMD ALI GIR (TDT TMD) FTX PAC DTM (RFF DTM) (TDT TMD) (LOC (CTA COM)) (QTY SCC DTM (RFF DTM))
      (PRI CUX DTM)))
  FTX

identifiers: [scheduleNumber, purchaseOrder, lines.purchaseOrder, references.value]
ties: {subject: schedule, order: [purchaseOrder, lines.purchaseOrder]}
states: position
rules: {lines: [LIN]}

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
      packages: {use: packages}
      transport: {use: transport}
      notes: {use: notes}
      references: {use: references}
      dates: {use: dates}
      places: {use: places}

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
  # The lines by delivery. `lines` has all of them together.
  sequences:
    each: SEQ
    fields:
      number: SEQ02.1
      actionCode: SEQ01
      identities:
        each: GIR
        fields:
          code: GIR01
          values: {from: [GIR02.1, GIR03.1, GIR04.1, GIR05.1, GIR06.1], take: all}
          valueCodes: {from: [GIR02.2, GIR03.2, GIR04.2, GIR05.2, GIR06.2], take: all}
      references: {use: references}
      dates: {use: dates}
      places: {use: places}
      packages: {use: packages}
      lines: {use: lines}
  lines: {use: lines, each: SEQ/LIN}
