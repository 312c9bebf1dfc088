title: Planning schedule
standard: x12
document: "830"
group: PS

layout: >-
  BFR! NTE XPO CUR? REF PER TAX FOB CTP SAC ITA CSH ITD DTM PID MEA PWK PKG TD1 TD5 TD3 TD4 MAN
  (N1 N2 N3 N4? REF PER FOB) (LM LQ)
  (LIN+ UIT UNT J2X DTM CUR PO3 CTP PID MEA PWK PKG PO4 PRS REF PER SAC ITA ITD TAX FOB LDT QTY ATH
    TD1 TD5 TD3 TD4 MAN DD (SLN PID NM1) (N1 N2 N3 N4? REF PER FOB) (LM LQ)
    (FST QTY SDQ (LM LQ)) (SDP FST) (SHP REF))
  CTT?

identifiers: [scheduleNumber, releaseNumber, purchaseOrder, references.value]
ties: {subject: schedule, order: [purchaseOrder]}
states: position
counts: {CTT01: LIN}
rules: {lines: [FST]}

fields:
  scheduleNumber: BFR02
  releaseNumber: BFR03
  kind: {from: BFR01, codes: purpose, default: original}
  purpose: BFR01
  basis: BFR04
  quantityType: BFR05
  startDate: BFR06
  endDate: BFR07
  date: BFR08
  contract: BFR10
  purchaseOrder: BFR11
  contacts: {use: contacts}
  parties: {use: parties}
  references: {use: references}
  dates: {use: dates}
  prices: {use: prices}
  services: {use: services}
  lines:
    each: LIN
    fields:
      number: LIN01
      productIds: {use: itemIds}
      description: {from: PID05, take: join}
      unit: [UIT01, UNT01]
      unitPrice: {from: UIT02, type: amount}
      prices: {use: prices}
      services: {use: services}
      references: {use: references}
      dates: {use: dates}
      parties: {use: parties}
      authorisations:
        each: ATH
        fields: {code: ATH01, endDate: ATH02, quantity: ATH03, startDate: ATH05}
      forecasts: {use: forecasts}
      shipped: {use: shipped}

segments:
  BFR:
    name: start of a planning schedule
    01: ID 2 ! purpose
    04: ID 2 ! basis of the dates
    05: ID 1 ! type of quantities
    06: DT ! start date
    07: DT end date
    08: DT ! date
  ATH:
    name: authorisation
    01: ID 2 ! resource
    02: DT end date
    03: R quantity
    05: DT start date
  UNT:
    name: unit, in early releases
    01: ID 2 unit
  # Nothing is paid by a schedule.
  ITA:
    07: N2 ? amount
  ITD:
    08: N2 ? discount amount
  SAC:
    05: N2 ? amount
