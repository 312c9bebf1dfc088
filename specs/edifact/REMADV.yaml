title: Remittance advice
standard: edifact
document: REMADV
version: D:96A:UN

layout: >-
  BGM! DTM+ RFF FII PAI? FTX GIS GEI (NAD (RFF DTM) (CTA COM)) (CUX DTM)
  (DOC MOA+ DTM RFF NAD (CUX DTM) (AJT MOA RFF FTX QTY (TAX MOA)) (INP FTX)
    (DLI MOA PIA DTM (CUX DTM) (AJT MOA RFF FTX (TAX MOA))))
  (UNS! MOA+ (ALC MOA))

identifiers: [remittanceNumber, lines.reference, references.value]
ties: {invoice: [lines.reference], references: [lines.references]}
business_key: [remittanceNumber] # a payment is suspect when it comes again, whatever its function
write:
  always: {UNS01: S}
  fill: {BGM01.1: "481", DLI01: "2"}

codes:
  documentPaid:
    {"380": invoice, "82": invoice, "381": creditNote, "83": creditNote, "383": debitNote, "84": debitNote}

parts:
  paid: {from: [MOA01.2(01=12), MOA01.2(01=11)], type: amount}
  adjustments:
    each: AJT
    fields:
      reason: AJT01
      line: AJT02
      amount: {from: MOA01.2, type: amount}
      amountCode: MOA01.1
      notes: {use: notes}
      references: {use: references}
      taxes: {use: taxes}

fields:
  remittanceNumber: BGM02.1
  date: {use: issued}
  kind: {use: kind}
  purpose: BGM03
  typeCode: BGM01.1
  total: {from: [UNS/MOA01.2(01=12), UNS/MOA01.2(01=11)], type: amount}
  paymentCurrency: CUX01.2(01.1=2&01.3=11)
  currency: [UNS/MOA01.3(01=12|11), CUX01.2(01.3=11), CUX02.2(02.3=11), CUX01.2]
  paymentDate: {from: [DTM01(01=138), DTM01(01=203)], type: date}
  method: PAI01.3
  notes: {use: notes}
  parties: {use: parties}
  references: {use: references}
  dates: {use: dates}
  accounts: {use: accounts}
  lines:
    each: DOC
    fields:
      type: {from: DOC01.1, codes: documentPaid, unknown: ignore}
      typeCode: DOC01.1
      reference: DOC02.1
      date: {from: DTM01(01=137|3|171), type: date}
      # With their signs as sent: some payers give a credit note's amounts a minus, and some leave that to its type.
      paid: {use: paid}
      invoiced: {from: [MOA01.2(01=9), MOA01.2(01=77|39)], type: amount}
      discount: {from: MOA01.2(01=52|21), type: amount}
      currency: [MOA01.3(01=12|11), CUX01.2]
      amounts: {use: amounts}
      references: {use: references}
      dates: {use: dates}
      parties: {use: parties}
      adjustments: {use: adjustments}
      items:
        each: DLI
        fields:
          number: DLI02
          paid: {use: paid}
          amounts: {use: amounts}
          productIds: {use: productIds, each: PIA(repeats=02)}
          dates: {use: dates}
          adjustments: {use: adjustments}
  charges: {use: charges, each: UNS/ALC(01!=N)}
  amounts: {use: amounts, each: UNS/MOA}

segments:
  DLI:
    name: line of the document
    01: an 3 ! whether it is included
    02: an 6 ! line number
