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
business_key: [$receiver, kind, invoiceNumber, shipmentId]
counts: {CTT01: IT1}
rules: {lines: [PO1]}
write: {before: {ITA: "004010"}, fill: {CUR01: SE}}

adjustment:
  # A duplicate or a copy asks for nothing new. A debit memo or a back bill adds to the invoice that it names.
  purpose:
    from:
      - {path: BIG08, codes: {"07": reminds, "22": reminds, "45": reminds, "02": adds}}
      - {path: BIG07, codes: {DU: reminds, DR: adds, CF: adds, BA: adds}}
    unknown: ignore
  original: BIG10

codes:
  # Read in this order, so that a corrected credit note is still a credit.
  cancelling: {"01": cancellation, "03": cancellation, "17": cancellation, "46": cancellation}
  crediting: {CN: credit, CR: credit, CC: credit, CE: credit, CG: credit, MC: credit}
  # A code in neither table fails the mapping, so that nothing unknown is taken for an invoice to pay.
  invoicePurpose:
    {"00": "", "06": "", "07": "", "15": "", "18": "", "22": "", "31": "", "53": "",
     "02": correction, "04": correction, "05": correction, "45": correction, CO: correction}
  invoiceType:
    {DI: invoice, DR: invoice, DC: invoice, CI: invoice, FB: invoice, PB: invoice, PP: invoice, PR: invoice,
     BA: invoice, BH: invoice, MM: invoice, MS: invoice, SM: invoice, SS: invoice, "20": invoice, "21": invoice,
     "22": invoice, "23": invoice, "24": invoice, "25": invoice, "26": invoice, "27": invoice, "33": invoice,
     CA: invoice, CD: invoice, CF: invoice, CT: invoice, DO: invoice, DU: invoice,
     CO: correction, AI: correction, RE: correction}

fields:
  invoiceNumber: {from: BIG02, required: true}
  invoiceDate: {from: BIG01, required: true}
  kind:
    from:
      - {path: BIG08, codes: cancelling, unknown: ignore}
      - {path: BIG07, codes: crediting, unknown: ignore}
      - {path: BIG08, codes: invoicePurpose}
      - {path: BIG07, codes: invoiceType}
    default: invoice
  currency: CUR02
  total: {from: TDS01, type: amount, required: true}
  dueDate: ITD06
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
      pricePer: {from: IT105, codes: priceBasis, type: decimal, default: "1"}
      amount:
      productIds:
        each: IT1(pairs=06)
        fields:
          type: {from: IT106, codes: productIdType, unknown: ignore}
          code: IT106
          value: IT107
      references: {use: references}
      dates: {use: dates}
      parties: {use: parties}
      charges: {use: charges}
      taxes: {use: taxes}
  charges: {use: charges}
  taxes: {use: taxes}
