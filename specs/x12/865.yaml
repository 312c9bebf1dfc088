title: Purchase order change acknowledgement
standard: x12
document: "865"
group: CA

layout: >-
  BCA!
  NTE CUR? REF PER TAX FOB CTP PAM CSH TC2 (SAC CUR) ITA ITD DIS INC DTM LDT LIN SI PID MEA PWK PKG
  TD1 TD5 TD3 TD4 MAN PCT CTB TXI G53 (AMT REF DTM PCT (FA1 FA2)) (N9 DTM PWK EFI MSG MTX)
  (N1 N2 IN2 N3 N4? NX2 REF PER SI FOB TD1 TD5 TD3 TD4 PKG MSG) (LM LQ) (SPI REF DTM MSG MTX) (ADV DTM MTX)
  (POC LIN SI CUR CN1 PO3 (CTP CUR) PAM MEA (PID MEA) PWK PO4 REF PER (SAC CUR CTP) ITA IT8 CSH ITD DIS INC
    TAX FOB SDQ IT3 DTM TC2 TD1 TD5 TD3 TD4 (ACK DTM) PCT MAN MSG MTX NTE SPI TXI CTB (QTY SI)
    (SCH TD1 TD5 TD3 TD4 REF) (PKG MEA) LS (LDT QTY MSG MTX REF) LE (N9 DTM MEA PWK EFI MSG MTX)
    (N1 N2 IN2 N3 N4? QTY NX2 REF PER SI DTM FOB SCH TD1 TD5 TD3 TD4 PKG)
    (SLN MSG MTX SI PID PO3 TC2 ADV DTM CTP PAM ACK PO4 TAX SAC QTY) (AMT REF PCT) (LM LQ))
  (CTT? AMT)

identifiers: [purchaseOrder, sellerOrder, references.value]
ties: {subject: order, order: [purchaseOrder]}
counts: {CTT01: POC}
rules: {lines: [PO1, IT1]}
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
    responses:
      when change=DI|CF: [{status: ID}]
      when quantityRevised!=: [{status: IA, quantity: $quantityRevised, unit: $unit}]
      # Where the numbers do not say what the quantity becomes, the change is accepted with none.
      when quantityIncrease>0: [{status: IA}]
      when quantityDecrease>0: [{status: IA}]
      when change=QD & quantityLeft>quantity: [{status: IA}]
      when change=QI & quantityLeft<quantity: [{status: IA}]
      # A new quantity is what is left to receive. Some buyers put 0 there for "not used", unless they cut a line.
      when change=QD & quantityLeft!=: [{status: IA, quantity: $quantityLeft, unit: $unit}]
      when change=AI|CA|MU|PQ|QC|QI|RE|RM|RQ|RZ & quantityLeft>0: [{status: IA, quantity: $quantityLeft, unit: $unit}]
      when quantityLeft=: [{status: IA, quantity: $quantity, unit: $unit}]
      # An added item, or a change to anything but the quantity.
      when change=AI|RE|RM|AA|CB|CC|CE|CG|CH|CI|CT|NC|OA|OC|PC|PR|RA|RB|RS: [{status: IA, quantity: $quantity, unit: $unit}]
      otherwise: [{status: IA}]

fields:
  purchaseOrder: {from: BCA03, required: true}
  releaseNumber: BCA04
  changeNumber: BCA05
  orderDate: {from: BCA06, required: true}
  changeDate: BCA11
  kind: {from: BCA01, codes: purpose, default: original}
  purpose: BCA01
  ackType: BCA02
  ackDate: BCA10
  contract: BCA08
  sellerOrder: BCA09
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
  lines: {use: changedLines, fields: {responses: {use: responses}}}

segments:
  BCA:
    name: start of a change acknowledgement
    01: ID 2 ! purpose
    02: ID 2 type of acknowledgement
    03: AN 22 ! purchase order number
    04: AN 30 release number
    05: AN 8 change number
    06: DT ! order date
    10: DT date of the acknowledgement
    11: DT date of the change
