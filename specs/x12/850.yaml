title: Purchase order
standard: x12
document: "850"
group: PO

layout: >-
  BEG!
  NTE CUR? REF PER TAX FOB CTP PAM CSH TC2 (SAC CUR) ITA ITD DIS INC DTM LDT LIN SI PID MEA PWK PKG
  TD1 TD5 TD3 TD4 MAN PCT CTB TXI G53 (AMT REF DTM PCT (FA1 FA2)) (N9 DTM PWK EFI MSG MTX)
  (N1 N2 IN2 N3 N4? NX2 REF PER SI FOB TD1 TD5 TD3 TD4 PKG MSG) (LM LQ) (SPI REF DTM MSG MTX) (ADV DTM MTX)
  (PO1+ LIN SI CUR CN1 PO3 (CTP CUR) PAM MEA (PID MEA) PWK PO4 REF PER (SAC CUR CTP) ITA IT8 CSH ITD DIS INC
    TAX FOB SDQ IT3 DTM TC2 TD1 TD5 TD3 TD4 PCT MAN MSG MTX NTE SPI TXI CTB (QTY SI)
    (SCH TD1 TD5 TD3 TD4 REF) (PKG MEA) LS (LDT QTY MSG MTX REF) LE (N9 DTM MEA PWK EFI MSG MTX)
    (N1 N2 IN2 N3 N4? QTY NX2 REF PER SI DTM FOB SCH TD1 TD5 TD3 TD4 PKG)
    (SLN MSG MTX SI PID PO3 TC2 ADV DTM CTP PAM PO4 TAX SAC QTY) (AMT REF PCT) (LM LQ))
  (CTT? AMT)

identifiers: [purchaseOrder, references.value]
ties: {subject: order, order: [purchaseOrder]}
business_key: [$receiver, kind, purchaseOrder, releaseNumber]
recurring: [change, cancellation]
counts: {CTT01: PO1}
rules: {lines: [POC, IT1]}
write:
  before: {NTE: "004010", ITA: "004010"}
  fill: {N901: L1, N903: Notes}

sendingGuide:
  PER: {occurs: ..3}
  SAC: {occurs: ..25}
  DTM: {occurs: ..10}
  N1: {occurs: ..200}
  PO1: {each: {SAC: {occurs: ..25}, DTM: {occurs: ..10}, SDQ: {occurs: ..500}, SCH: {occurs: ..200}}}

fields:
  purchaseOrder: {from: BEG03, required: true}
  releaseNumber: BEG04
  orderDate: {from: BEG05, required: true}
  kind: {from: BEG01, codes: purpose, default: original}
  purpose: BEG01
  orderType: BEG02
  noReplyReason:
    from: [{path: BEG01, codes: purposeWithNoReply}, {path: BEG02, codes: orderTypeWithNoReply}]
    unknown: ignore
  contract: BEG06
  currency: CUR02
  total: {from: CTT/AMT02(01=TT|1|GV), type: amount}
  paymentMethod: {from: FOB01, codes: paymentMethod, unknown: keep}
  notes: {from: [NTE02, N9/MSG01, N9/MTX02], take: all}
  contacts: {use: contacts}
  parties: {use: parties}
  references: {use: references}
  dates: {use: dates}
  terms: {use: terms}
  routing: {use: routing}
  prices: {use: prices}
  charges: {use: charges}
  services: {use: services}
  taxes: {use: taxes}
  lines: {use: orderLines}

segments:
  BEG:
    name: start of a purchase order
    01: ID 2 ! purpose
    02: ID 2 ! type of order
    03: AN 22 ! purchase order number
    04: AN 30 release number
    05: DT ! order date
    06: AN 30 contract number
