title: Inventory advice
standard: x12
document: "846"
group: IB

layout: >-
  BIA! CUR? DTM REF PER MEA
  (N1 N2 N3 N4? REF PER) (LM LQ)
  (LIN+ PID MEA PKG DTM CTP CUR SAC REF PER SDQ MAN UIT CS DD G53 PCT LDT (LM LQ) (SLN PID MEA PKG MAN)
    (QTY UIT MEA LDT DTM (SCH MEA) (LM LQ) LS (REF DTM N1) LE)
    (N1 N2 N3 N4? REF PER))
  CTT?

identifiers: [reportNumber, references.value]
ties: {subject: schedule, references: []}
states: position
counts: {CTT01: LIN}
rules: {lines: [QTY]}

fields:
  reportNumber: {from: BIA03, required: true}
  kind: {from: BIA01, codes: purpose, default: original}
  purpose: BIA01
  reportType: BIA02
  date: BIA04
  time: BIA05
  currency: CUR02
  parties: {use: parties}
  references: {use: references}
  dates: {use: dates}
  lines:
    each: LIN
    fields:
      number: LIN01
      productIds: {use: itemIds}
      description: {from: PID05, take: join}
      prices: {use: prices}
      services: {use: services}
      references: {use: references}
      dates: {use: dates}
      locations: {use: locations}
      parties: {use: parties}
      quantities:
        each: QTY
        fields:
          code: QTY01
          quantity: QTY02
          unit: QTY03
          dates: {use: dates}
          schedules: {use: schedules}
          references: {use: references}

segments:
  BIA:
    name: start of an inventory advice
    01: ID 2 ! purpose
    02: ID 2 ! type of report
    03: AN 80 ! report number
    04: DT ! date
    05: TM time
  SAC: # nothing is paid by this document
    05: N2 ? amount
