title: Purchase order acknowledgement
standard: x12
document: "855"
group: PR

layout: >-
  BAK!
  NTE CUR? REF PER TAX FOB CTP PAM CSH TC2 (SAC CUR) ITA ITD DIS INC DTM LDT LIN SI PID MEA PWK PKG
  TD1 TD5 TD3 TD4 MAN PCT CTB TXI G53 (AMT REF DTM PCT (FA1 FA2)) (N9 DTM PWK EFI MSG MTX)
  (N1 N2 IN2 N3 N4? NX2 REF PER SI FOB TD1 TD5 TD3 TD4 PKG MSG) (LM LQ) (SPI REF DTM MSG MTX) (ADV DTM MTX)
  (PO1 LIN SI CUR CN1 PO3 (CTP CUR) PAM MEA (PID MEA) PWK PO4 REF PER (SAC CUR CTP) ITA IT8 CSH ITD DIS INC
    TAX FOB SDQ IT3 DTM TC2 TD1 TD5 TD3 TD4 (ACK DTM) PCT MAN MSG MTX NTE SPI TXI CTB (QTY SI)
    (SCH TD1 TD5 TD3 TD4 REF) (PKG MEA) LS (LDT QTY MSG MTX REF) LE (N9 DTM MEA PWK EFI MSG MTX)
    (N1 N2 IN2 N3 N4? QTY NX2 REF PER SI DTM FOB SCH TD1 TD5 TD3 TD4 PKG)
    (SLN MSG MTX SI PID PO3 TC2 ADV DTM CTP PAM ACK PO4 TAX SAC QTY) (AMT REF PCT) (LM LQ))
  (CTT? AMT)

identifiers: [purchaseOrder, sellerOrder, references.value]
ties: {subject: order, order: [purchaseOrder]}
counts: {CTT01: PO1}
rules: {lines: [POC, IT1]}
write:
  before: {NTE: "004010", ITA: "004010"}
  fill: {N901: L1, N903: Notes}

turnaroundDefaults:
  purpose: "00"
  ackType: AD # with detail, and no change
  ackDate: $today
  # The buyer's own remarks, contacts and terms are not ours to repeat.
  notes: []
  contacts: []
  terms: []
  routing: []
  prices: []
  charges: []
  services: []
  taxes: []
  lines:
    notes: []
    prices: []
    charges: []
    services: []
    taxes: []
    sublines: {prices: [], charges: [], services: []}
    responses: [{status: IA, quantity: $quantity, unit: $unit}]

fields:
  purchaseOrder: {from: BAK03, required: true}
  releaseNumber: BAK05
  orderDate: {from: BAK04, required: true}
  kind: {from: BAK01, codes: purpose, default: original}
  purpose: BAK01
  ackType: BAK02
  ackDate: BAK09
  contract: BAK07
  sellerOrder: BAK08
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
  lines: {use: orderLines, fields: {responses: {use: responses}}}

segments:
  BAK:
    name: start of an order acknowledgement
    01: ID 2 ! purpose
    02: ID 2 ! type of acknowledgement
    03: AN 22 ! purchase order number
    04: DT ! order date
    05: AN 30 release number
    07: AN 30 contract number
    08: AN 80 seller's order number
    09: DT date of the acknowledgement
