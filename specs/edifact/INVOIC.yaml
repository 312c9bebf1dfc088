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
ties: {invoice: [invoiceNumber], order: [purchaseOrder], load: [shipmentId], references: [references, lines.references]}
business_key: [$receiver, kind, invoiceNumber, shipmentId]
counts: {UNS/CNT01.2(01=2): LIN}
write:
  always: {UNS01: S}
  fill: {BGM01.1: "380", BGM03: "9"}

adjustment:
  # A reminder asks for nothing new. A change to one section may not state the whole.
  purpose:
    from:
      - path: BGM03
        codes: {"2": adds, "15": reminds, "20": unclear, "33": unclear, "36": unclear}
      - {path: BGM01.1, codes: debitNote}
    unknown: ignore

figures:
  credit: {from: BGM01.1, codes: invoiceCredited}
  currency: [CUX01.2(01.1=2&01.3=4), CUX02.2(02.3=4), CUX01.2]
  currencyRoles: {each: CUX(repeats=01), fields: {code: CUX01.3, currency: CUX01.2}}
  totals: {use: money, each: UNS/MOA(01=9)}
  grossTotals: {use: money, each: UNS/MOA(01=139|77|39|388|86|128)}
  prepayments: {use: money, each: UNS/MOA(01=113)}
  taxTotals: {use: money, each: [UNS/MOA(01=176), UNS/MOA(01=124|150), UNS/TAX/MOA(01=176)], fallback: true}
  lineTotal: {from: UNS/MOA01.2(01=79), type: amount}
  netTotal: {from: UNS/MOA01.2(01=125|389), type: amount}
  otherCharges:
    use: money
    each: [UNS/ALC/MOA(01=8|23|204), UNS/MOA(01=23|52|55|64|67|106|131|136|165|204|259|260|286|366)]
    fields:
      kind:
        from: MOA01.1
        codes: {"52": allowance, "204": allowance, "260": allowance, "8": "", "131": "", "165": "", "*": charge}
      role: {from: MOA01.1, codes: {"131": total, "259": total, "260": total}, unknown: ignore}

segments:
  UNH: {name: message header}

parts:
  money:
    use: amounts
    fields:
      currencyRole: {from: MOA01.4, codes: {"4": ""}, unknown: keep}
  invoiceCharges:
    use: charges
    fields:
      currency: MOA01.3(01=8|23|204)
      base: {from: MOA01.2(01=25), type: amount}
      quantity: {from: QTY01.2, type: decimal}
      handling: ALC03
      settlement: {from: ALC03, codes: {"1": apart, "3": apart, "4": apart, "5": apart}, unknown: ignore}
  invoiceTaxes:
    use: taxes
    fields:
      role: {from: TAX02.1, codes: {TOT: total, WHT: withheld}, unknown: ignore}
      currency: MOA01.3(01=124|150|161)
      amounts: {use: money, each: MOA(01=124|150|161)}

codes:
  # Any other function fails the mapping, as an unknown name does.
  invoiceCancelled:
    {"1": cancellation, "3": cancellation, "17": cancellation, "37": cancellation, "38": cancellation,
     "39": cancellation, "40": cancellation, "50": cancellation,
     "9": "", "6": "", "18": "", "22": "", "35": "", "42": "", "43": "", "47": "",
     "2": "", "15": "", "4": "", "5": "", "20": "", "21": "", "33": "", "36": ""}
  eancom:
    {EAN004: statement, EAN005: statement, EAN006: statement, EAN007: statement, EAN008: statement, EAN009: statement,
     EAN010: statement, EAN011: statement, EAN012: statement}
  invoiceCorrected:
    {"5": correction, "2": correction, "4": correction, "20": correction, "21": correction, "33": correction,
     "36": correction, "15": correction, "*": ""}

fields:
  invoiceNumber: {from: BGM02.1, required: true}
  invoiceDate: {from: [DTM01(01=137), DTM01(01=3)], type: date, required: true}
  kind:
    from:
      - {path: BGM03, codes: neverPayableFunction}
      - {path: BGM01.1, codes: neverPayableType, unknown: ignore}
      - {path: BGM03, codes: invoiceCancelled}
      - {path: BGM01.1, codes: invoiceCredited}
      - {path: BGM03(01!=393), codes: invoiceCorrected}
      - {path: BGM01.1(01!=393), codes: invoiceTypeCode}
      # 393 is a factored invoice. But in EANCOM, or with no lines, it is a list of invoices that have been sent.
      - {path: UNH02.5, codes: eancom, unknown: ignore}
      - {path: BGM03, codes: invoiceCorrected}
      - {path: LIN01, codes: {"*": invoice}}
      - {path: BGM01.1, codes: {"393": statement}}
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
  # Terms 22 are a discount, and their date is only its deadline.
  dueDate: {from: [PAT(01!=22)/DTM01(01=13|140), PYT(01!=22)/DTM01(01=13|140), DTM01(01=13|140)], type: date}
  shipmentId: [RFF01.2(01=SI), RFF01.2(01=BM), RFF01.2(01=CN), RFF01.2(01=AAK), RFF01.2(01=DQ)]
  purchaseOrder: RFF01.2(01=ON)
  purchaseOrderDate: {from: RFF(01=ON)/DTM01(01=171|4), type: date}
  typeCode: {from: BGM01.1, required: true}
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
      priceType: {from: PRI01.1(01=AAA|INV|CAL), codes: {AAA: net}, unknown: ignore}
      priceCurrency: PRI/CUX01.2
      amount: {use: lineAmount}
      currency: MOA01.3(01=203|66|38)
      role: {from: LIN04.1, codes: {"1": part}, unknown: ignore}
      productIds: {use: productIds}
      prices: {use: prices, fields: {per: {default: "1"}}}
      quantities: {use: quantities}
      notes: {use: notes}
      references: {use: references}
      dates: {use: dates}
      parties: {use: parties}
      charges: {use: invoiceCharges}
      services: {use: services}
      taxes: {use: invoiceTaxes}
  charges: {use: invoiceCharges, each: [ALC(01!=N|V|W), UNS/ALC(01!=N|V|W)], fallback: true}
  services: {use: services}
  # A TAX in the heading is the rate for the lines. What is due stands in the summary.
  taxes: {use: invoiceTaxes, each: UNS/TAX}
  defaultTaxes: {use: taxes}
  amounts: {use: amounts, each: UNS/MOA(01!=9|113)}
  uncounted: {take: all}
