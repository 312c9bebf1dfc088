title: Invoice
standard: edifact
document: INVOIC
version: D:96A:UN
shape: invoice

layout: >-
  BGM! DTM+ PAI ALI IMD FTX LOC GIS GEI DGS GIR (RFF DTM GIR LOC MEA QTY FTX MOA RTE)
  (NAD LOC FII MOA (RFF DTM) (DOC DTM) (CTA COM))
  (TAX MOA LOC) (CUX DTM) (PAT DTM PCD MOA PAI FII) (PYT DTM PCD MOA PAI FII)
  (TDT TSR (LOC DTM) (RFF DTM)) (TOD LOC) (EQD SEL) (PAC MEA EQD (PCI RFF DTM GIN))
  (ALC ALI FTX (RFF DTM) (QTY RNG) (PCD RNG) (MOA RNG CUX DTM) (RTE RNG) (TAX MOA))
  (RCS RFF DTM FTX) (AJT FTX) (INP FTX) (EFI CED COM RFF DTM QTY)
  (LIN PIA PGI IMD MEA QTY PCD ALI DTM GIN GIR QVA QVR EQD FTX DGS (MOA CUX)
    (PAT DTM PCD MOA) (PYT DTM PCD MOA) (PRI CUX API APR RNG DTM) (RFF DTM)
    (PAC MEA EQD (PCI RFF DTM GIN)) (LOC QTY DTM) (TAX MOA LOC) (NAD LOC FII (RFF DTM) (DOC DTM) (CTA COM))
    (ALC ALI DTM FTX (QTY RNG) (PCD RNG) (MOA RNG CUX DTM) (RTE RNG) (TAX MOA))
    (TDT (LOC DTM)) (TOD LOC) (RCS RFF DTM FTX) (GIS RFF IMD DTM GIR LOC MEA QTY FTX MOA)
    (GEI RFF IMD DTM GIR LOC MEA QTY FTX MOA) (EFI CED COM RFF DTM QTY))
  (UNS! CNT (MOA+ (RFF DTM)) (TAX MOA) (ALC ALI MOA FTX))

identifiers: [invoiceNumber, purchaseOrder, shipmentId, references.value]
business_key: [$receiver, kind, invoiceNumber, shipmentId]
counts: {UNS/CNT01.2(01=2): LIN}
write:
  always: {UNS01: S}
  fill: {BGM01.1: "380", BGM03: "9"}

adjustment:
  # A duplicate, a copy or a reminder asks for nothing new. A change to one section may not state the whole.
  purpose:
    from:
      - path: BGM03
        codes: {"2": adds, "7": reminds, "15": reminds, "31": reminds, "20": unclear, "33": unclear, "36": unclear}
      - {path: BGM01.1, codes: debitNote}
    unknown: ignore

codes:
  # Any other function, such as 46 for provisional or 53 for a test, fails the mapping, as an unknown name does.
  invoiceCancelled:
    {"1": cancellation, "3": cancellation, "17": cancellation, "37": cancellation, "38": cancellation,
     "39": cancellation, "40": cancellation, "50": cancellation,
     "9": "", "6": "", "7": "", "18": "", "22": "", "31": "", "35": "", "42": "", "43": "", "47": "",
     "2": "", "15": "", "4": "", "5": "", "20": "", "21": "", "33": "", "36": ""}
  # A credit note that replaces another is still a credit, so that its total keeps its sign.
  invoiceCredited:
    {"381": credit, "81": credit, "83": credit, "261": credit, "262": credit, "296": credit, "308": credit,
     "396": credit, "532": credit, "*": ""}
  invoiceCorrected:
    {"5": correction, "2": correction, "4": correction, "20": correction, "21": correction, "33": correction,
     "36": correction, "15": correction, "*": ""}

fields:
  invoiceNumber: {from: BGM02.1, required: true}
  invoiceDate: {from: [DTM01(01=137), DTM01(01=3)], type: date, required: true}
  kind:
    from:
      - {path: BGM03, codes: invoiceCancelled}
      - {path: BGM01.1, codes: invoiceCredited}
      - {path: BGM03, codes: invoiceCorrected}
      - {path: BGM01.1, codes: {"380": invoice, "*": ""}}
      - {path: BGM01.1, codes: invoiceTypeCode}
    required: true
  invoicingCurrency: CUX01.2(01.1=2&01.3=4)
  currency:
    - UNS/MOA01.3(01=9)
    - CUX01.2(01.1=2&01.3=4)
    - CUX02.2(02.3=4)
    - UNS/MOA01.3(01=139|77|39|86|128|388)
    - CUX01.2
  total: {from: UNS/MOA01.2(01=9), type: amount}
  # These may not allow for a prepayment. Where no amount due is stated, `prepaid` is taken from this one.
  grossTotal:
    from:
      - UNS/MOA01.2(01=139)
      - UNS/MOA01.2(01=77)
      - UNS/MOA01.2(01=39)
      - UNS/MOA01.2(01=388)
      - UNS/MOA01.2(01=86)
      - UNS/MOA01.2(01=128)
    type: amount
  prepaid: {from: UNS/MOA01.2(01=113), type: amount}
  dueDate: {from: [PAT/DTM01(01=13|140), PYT/DTM01(01=13|140), DTM01(01=13|140)], type: date}
  shipmentId: [RFF01.2(01=SI), RFF01.2(01=BM), RFF01.2(01=CN), RFF01.2(01=AAK), RFF01.2(01=DQ)]
  purchaseOrder: RFF01.2(01=ON)
  purchaseOrderDate: {from: RFF(01=ON)/DTM01(01=171|4), type: date}
  typeCode: BGM01.1
  carrier: [TDT05.1, NAD02.1(01=CA)]
  paymentMethod: {from: TOD02, codes: paymentMethod, unknown: keep}
  notes: {use: notes}
  terms: {use: terms}
  parties: {use: parties}
  references: {use: references}
  dates: {use: dates}
  lines:
    each: LIN
    fields:
      number: LIN01
      description: {use: description}
      quantity: {from: [QTY01.2(01=47), QTY01.2(01=46|12|1|61)], type: decimal}
      unit: [QTY01.3(01=47), QTY01.3(01=46|12|1|61)]
      unitPrice: {use: unitPrice}
      pricePer: {use: pricePer, default: "1"}
      amount: {use: lineAmount}
      productIds: {use: productIds}
      prices: {use: prices, fields: {per: {default: "1"}}}
      quantities: {use: quantities}
      notes: {use: notes}
      references: {use: references}
      dates: {use: dates}
      parties: {use: parties}
      charges: {use: charges}
      taxes: {use: taxes}
  charges: {use: charges, each: [ALC(01!=N), UNS/ALC(01!=N)], fallback: true}
  # A TAX in the heading is the rate for the lines. What is due stands in the summary.
  taxes: {use: taxes, each: UNS/TAX}
  defaultTaxes: {use: taxes}
  amounts: {use: amounts, each: UNS/MOA(01!=9|113)}
