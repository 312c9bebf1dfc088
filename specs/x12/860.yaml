title: Purchase order change
standard: x12
document: "860"
group: PC

layout: >-
  BCH!
  NTE CUR? REF PER TAX FOB CTP PAM CSH TC2 (SAC CUR) ITA ITD DIS INC DTM LDT LIN SI PID MEA PWK PKG
  TD1 TD5 TD3 TD4 MAN PCT CTB TXI G53 (AMT REF DTM PCT (FA1 FA2)) (N9 DTM PWK EFI MSG MTX)
  (N1 N2 IN2 N3 N4? NX2 REF PER SI FOB TD1 TD5 TD3 TD4 PKG MSG) (LM LQ) (SPI REF DTM MSG MTX) (ADV DTM MTX)
  (POC LIN SI CUR CN1 PO3 (CTP CUR) PAM MEA (PID MEA) PWK PO4 REF PER (SAC CUR CTP) ITA IT8 CSH ITD DIS INC
    TAX FOB SDQ IT3 DTM TC2 TD1 TD5 TD3 TD4 PCT MAN MSG MTX NTE SPI TXI CTB (QTY SI)
    (SCH TD1 TD5 TD3 TD4 REF) (PKG MEA) LS (LDT QTY MSG MTX REF) LE (N9 DTM MEA PWK EFI MSG MTX)
    (N1 N2 IN2 N3 N4? QTY NX2 REF PER SI DTM FOB SCH TD1 TD5 TD3 TD4 PKG)
    (SLN MSG MTX SI PID PO3 TC2 ADV DTM CTP PAM PO4 TAX SAC QTY) (AMT REF PCT) (LM LQ))
  (CTT? AMT)

identifiers: [purchaseOrder, references.value]
ties: {subject: order, order: [purchaseOrder]}
counts: {CTT01: POC}
rules: {lines: [PO1, IT1]}
write:
  before: {NTE: "004010", ITA: "004010"}
  fill: {N901: L1, N903: Notes}

fields:
  purchaseOrder: {from: BCH03, required: true}
  releaseNumber: BCH04
  changeNumber: BCH05
  orderDate: {from: BCH06, required: true}
  changeDate: BCH11
  kind: {from: BCH01, codes: purpose, default: change}
  purpose: BCH01
  orderType: BCH02
  noReplyReason:
    from: [{path: BCH01, codes: purposeWithNoReply}, {path: BCH02, codes: orderTypeWithNoReply}]
    unknown: ignore
  contract: BCH08
  sellerOrder: BCH09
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
  lines: {use: changedLines}

segments:
  BCH:
    name: start of an order change
    01: ID 2 ! purpose
    02: ID 2 ! type of order
    03: AN 22 ! purchase order number
    04: AN 30 release number
    05: AN 8 change number
    06: DT ! order date
    10: DT ? date of the acknowledgement
    11: DT date of the change
