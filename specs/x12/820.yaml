title: Payment order or remittance advice
standard: x12
document: "820"
group: RA

# BPS and RMT are the BPR and RMR of early releases. Many partners leave ENT out.
layout: >-
  BPR? BPS? NTE TRN? CUR? REF DTM LS
  (N1 N2 N3 N4? REF PER RDM DTM (RMT REF DTM))
  (ENT (FA1 FA2) (NM1 N2 N3 N4? REF PER) (N1 N2 N3 N4? REF PER)
    (ADX NTE PER REF DTM (IT1 REF DTM SAC TXI SLN))
    (RMR NTE REF DTM (IT1 REF DTM SAC TXI SLN) (ADX NTE PER REF DTM (IT1 REF DTM SAC TXI SLN))))
  (ADX NTE PER REF DTM)
  (RMR NTE REF DTM (IT1 REF DTM SAC TXI SLN) (ADX NTE PER REF DTM))
  TXP DED LE

identifiers: [traceNumber, lines.reference, references.value]
ties: {references: [lines, lines.references]}
business_key: [traceNumber] # one payment may have no other number; without it there is no key
rules:
  require: [BPR02 or BPS02]
  lines: [RMR, RMT]
write: {fill: {ENT01: $position, TRN01: "1", CUR01: PR}}

sendingGuide:
  //N1: {each: {N2: "", N3: ""}} # they may repeat without limit here

parts:
  adjustments:
    each: ADX
    fields: {amount: {from: ADX01, type: amount}, reason: ADX02, referenceType: ADX03, reference: ADX04}

fields:
  traceNumber: TRN02
  handling: [BPR01, BPS03]
  total: {from: [BPR02, BPS02], type: amount, required: true}
  direction: {from: BPR03, codes: direction, unknown: keep}
  currency: CUR02
  method: [BPR04, BPS01]
  format: BPR05
  effectiveDate: BPR16
  notes: {from: NTE02, take: all}
  parties: {use: parties}
  references: {use: references}
  dates: {use: dates}
  adjustments: {use: adjustments, each: [ENT/ADX, ADX]}
  lines:
    each: [ENT/RMR, RMR, N1/RMT]
    fields:
      referenceType: [RMR01, RMT01]
      reference: [RMR02, RMT02]
      action: RMR03
      paid: {from: [RMR04, RMT03], type: amount}
      invoiced: {from: [RMR05, RMT04], type: amount}
      discount: {from: RMR06, type: amount}
      adjustmentReason: RMR07
      adjustment: {from: RMR08, type: amount}
      references: {use: references}
      dates: {use: dates}
      adjustments: {use: adjustments}

segments:
  ADX:
    name: adjustment
    01: R ! amount
    02: ID 2 ! reason
  BPR:
    name: start of a payment
    01: ID 2 ! handling
    02: R ! amount
    03: ID 1 ! credit or debit
    04: ID 3 ! method of payment
    16: DT effective date
  BPS:
    name: start of a payment, in early releases
    02: R ! amount
  ENT:
    name: entity
    01: N0 ? number
  RMR:
    name: item paid
    02: AN 80 reference
    04: R amount paid
    05: R amount invoiced
    06: R discount
    08: R adjustment
  RMT:
    name: item paid, in early releases
    03: R amount paid
    04: R amount invoiced
  TRN:
    name: trace
    01: ID 2 ! kind of trace
    02: AN 80 ! trace number
  # What is paid is in the RMR and ADX, and these only explain it.
  IT1:
    02: R ? quantity invoiced
    04: R ? unit price
  SAC:
    05: N2 ? amount
