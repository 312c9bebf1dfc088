title: Shipping schedule
standard: x12
document: "862"
group: SS

layout: >-
  BSS! NTE DTM
  (N1 N2 N3 N4? REF PER FOB)
  (LIN+ UIT! PKG PO4 PRS QTY REF PER SDP (FST DTM SDQ (JIT REF)) (SHP REF) TD1 TD3 TD5)
  CTT?

identifiers: [scheduleNumber, releaseNumber, purchaseOrder]
ties: {subject: schedule, order: [purchaseOrder]}
states: position
counts: {CTT01: LIN}
rules: {lines: [FST, JIT]}

fields:
  scheduleNumber: {from: BSS02, required: true}
  releaseNumber: BSS07
  kind: {from: BSS01, codes: purpose, default: original}
  purpose: BSS01
  date: BSS03
  basis: BSS04
  startDate: BSS05
  endDate: BSS06
  contract: BSS09
  purchaseOrder: BSS10
  quantityType: BSS11
  parties: {use: parties}
  dates: {use: dates}
  lines:
    each: LIN
    fields:
      number: LIN01
      productIds: {use: itemIds}
      unit: UIT01
      references: {use: references}
      routing: {use: routing}
      forecasts:
        use: forecasts
        each: FST
        fields:
          calls: {each: JIT, fields: {quantity: JIT01, time: JIT02, references: {use: references}}}
      shipped: {use: shipped}

segments:
  BSS:
    name: start of a shipping schedule
    01: ID 2 ! purpose
    02: AN 80 ! schedule number
    03: DT ! date
    04: ID 2 ! basis of the dates
    05: DT ! start date
    06: DT ! end date
  JIT:
    name: call within a day
    01: R ! quantity
    02: TM ! time
