title: Inventory report
standard: edifact
document: INVRPT
version: D:96A:UN

# QTY begins each figure of a line until D96B, and INV from D97A on.
layout: >-
  BGM! FTX DTM FTX (RFF DTM) (NAD LOC (RFF DTM) (CTA COM)) (CUX DTM) (CPS (PAC PCI (QTY GIN DTM)))
  (LIN PIA IMD NAD MEA ALI LOC DTM FTX (RFF DTM) (CTA COM)
    (QTY INV GIN LOC DTM STS (NAD LOC) (PRI CUX DTM) (RFF DTM) (CPS (PAC MEA QTY (PCI RFF DTM GIN) GIN DTM)))
    (INV QTY GIN LOC DTM STS FTX (NAD LOC) (PRI CUX DTM) (RFF DTM) (CPS (PAC MEA QTY (PCI RFF DTM GIN (GIR DTM))))))

identifiers: [reportNumber, references.value]
ties: {subject: schedule, references: []}
states: position
rules: {lines: [QTY]}
write: {fill: {BGM01.1: "35"}}

parts:
  levels:
    each: CPS
    fields: {id: CPS01, parent: CPS02, code: CPS03, packages: {use: packages}}

fields:
  reportNumber: BGM02.1
  date: {use: issued}
  kind: {use: kind}
  purpose: BGM03
  typeCode: BGM01.1
  currency: {use: currency}
  notes: {use: notes}
  parties: {use: parties}
  references: {use: references}
  dates: {use: dates}
  levels: {use: levels}
  lines:
    each: LIN
    fields:
      number: LIN01
      description: {use: description}
      countryOfOrigin: ALI01
      productIds: {use: productIds}
      measurements: {use: measurements}
      notes: {use: notes}
      references: {use: references}
      dates: {use: dates}
      parties: {use: parties}
      places: {use: places}
      stock:
        use: quantities
        each: [QTY, INV]
        fields:
          # All of its quantities, since from D05B on it may have several.
          quantities: {use: quantities}
          movement: INV01
          stockType: INV02
          reason: INV03
          balanceMethod: INV04
          statuses: {from: STS02.1, take: all}
          identities: {use: identities}
          places: {use: places}
          dates: {use: dates}
          parties: {use: parties}
          prices: {use: prices}
          references: {use: references}
          levels: {use: levels}

segments:
  INV:
    name: kind of stock or movement
    01: an 3 direction of the movement
    02: an 3 kind of stock
    03: an 3 reason for the movement
