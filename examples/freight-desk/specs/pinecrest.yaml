# Pinecrest's spreadsheet has a row for each bill, and a column for each kind of charge.
extends: csv/Invoice
fields:
  invoiceNumber: {from: Bill No}
  invoiceDate: {from: Billed}
  shipmentId: Load
  charges:
    each: Linehaul | Fuel | Detention
    fields:
      code: {from: $column, codes: {Linehaul: "400", Fuel: FUE, Detention: DET}}
      description: $column
      amount: {from: .}
guide:
  Load: {usage: required, pattern: 'L\d{4}'}
