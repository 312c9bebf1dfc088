title: Invoice
standard: x12
document: "810"
group: IN
shape: invoice

layout: >-
  BIG! NTE CUR? REF YNQ PER
  (N1 N2 N3 N4? REF PER DMG)
  ITD DTM FOB? PID MEA PWK PKG L7 BAL INC PAM
  (LM LQ) (N9 MSG) (V1 R4 DTM) (FA1 FA2)
  (IT1 CRC QTY CUR IT3 TXI CTP PAM MEA (PID MEA) PWK PKG PO4 ITD REF YNQ PER SDQ DTM CAD L7 SR
    (SAC TXI) (ITA TXI) (SLN DTM REF PID SAC ITA TC2 TXI) (N1 N2 N3 N4? REF PER DMG) (LM LQ) (V1 R4 DTM) (FA1 FA2)
    (N9 MSG) AMT)
  TDS! TXI CAD? AMT (SAC TXI) (ITA TXI) (ISS PID) CTT?

identifiers: [invoiceNumber, purchaseOrder, shipmentId, references.value]
ties: {invoice: [invoiceNumber], order: [purchaseOrder], load: [shipmentId], references: [references, lines.references]}
business_key: [$receiver, kind, invoiceNumber, shipmentId]
counts: {CTT01: IT1}
rules: {lines: [PO1]}
write: {before: {ITA: "004010"}, fill: {CUR01: SE}}

adjustment:
  # A follow-up asks for nothing new. A debit memo, a back bill or a supplement adds to the invoice that it names.
  purpose:
    from:
      - {path: BIG08, codes: {"45": reminds, "02": adds}}
      - {path: BIG07, codes: {DR: adds, CF: adds, BA: adds, SV: adds}}
    unknown: ignore
  original: BIG10

figures:
  credit: {from: BIG07, codes: crediting, unknown: ignore}
  prepayments: {each: AMT(01=3), fields: {amount: {from: AMT02, type: amount}}}
  otherCharges:
    each: TDS(04!=)
    fields: {kind: {default: allowance}, code: {default: termsDiscount}, amount: {from: TDS04, type: amount}}

sendingGuide:
  NTE: {occurs: ..100}
  REF: {occurs: ..12, before: "006000"}
  DTM: {occurs: ..10}
  N1: {occurs: ..200}
  N1/PER: {occurs: ..3}
  IT1/DTM: {occurs: ..10}

fields:
  invoiceNumber: {from: BIG02, required: true}
  invoiceDate: {from: BIG01, required: true}
  kind:
    from:
      - {path: BIG08, codes: neverPayablePurpose, unknown: ignore}
      - {path: BIG07, codes: neverPayableInvoiceType, unknown: ignore}
      - {path: BIG08, codes: cancelling, unknown: ignore}
      - {path: BIG07, codes: crediting, unknown: ignore}
      - {path: BIG08, codes: invoicePurpose}
      - {path: BIG07, codes: invoiceType}
    default: invoice
  currency: CUR02
  total: {from: TDS01, type: amount, required: true}
  prepaid: {from: AMT02(01=3), type: amount}
  dueDate: [ITD06, ITD06(06!=)]
  shipmentId: [REF02(01=SI), REF02(01=BM), REF02(01=CN)]
  purchaseOrder: [BIG04, REF02(01=PO)]
  purchaseOrderDate: BIG03
  typeCode: BIG07
  carrier: CAD04
  paymentMethod: {from: FOB01, codes: paymentMethod, unknown: keep}
  notes: {from: [NTE02, N9/MSG01], take: all}
  terms: {use: terms}
  parties: {use: parties}
  references: {use: references}
  dates: {use: dates}
  lines:
    each: IT1
    fields:
      number: IT101
      description: {from: PID05, take: join}
      quantity: {from: IT102, type: decimal}
      unit: IT103
      unitPrice: {from: IT104, type: amount}
      pricePer:
        from: [{path: IT105(03=LB&05=PP), codes: {"*": "1"}}, IT105]
        codes: priceBasis
        type: decimal
        default: "1"
      amount:
      currency: CUR02
      productIds:
        each: IT1(pairs=06)
        fields:
          type: {from: IT106, codes: productIdType, unknown: ignore}
          code: IT106
          value: IT107
      prices: {use: prices}
      services: {use: services}
      references: {use: references}
      dates: {use: dates}
      parties: {use: parties}
      charges:
        use: invoiceCharges
        each: [SAC(01=A|C|P|S), ITA(01=A|C|P|S), SLN/SAC(01=A|C|P|S), SLN/ITA(01=A|C|P|S)]
      taxes: {use: invoiceTaxes, each: [TXI, SAC/TXI, ITA/TXI, SLN/TXI]}
  charges: {use: invoiceCharges}
  services: {use: services}
  taxes: {use: invoiceTaxes}
  uncounted: {take: all}
