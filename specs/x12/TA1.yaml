title: Interchange acknowledgement
standard: x12
document: "TA1"

layout: TA1!

identifiers: [interchangeControl]

fields:
  interchangeControl: {from: TA101, type: text, required: true}
  date: TA102
  time: TA103
  status: {from: TA104, codes: acknowledgementStatus, unknown: ignore}
  code: TA104
  note: TA105

segments:
  TA1:
    name: interchange acknowledgement
    01: N0 ! interchange control number
    02: DT 6 ! date
    03: TM ! time
    04: ID 1 ! verdict
    05: ID 3 ! note
