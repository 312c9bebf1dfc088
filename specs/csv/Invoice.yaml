# Bills in a table, a row for each bill or for each charge. A column's case, spacing and punctuation do not count,
# and # is read as "number".
title: Table of invoices
standard: csv
document: Invoice
shape: invoice

identifiers: [invoiceNumber, purchaseOrder, shipmentId, references.value]
ties: {invoice: [invoiceNumber], order: [purchaseOrder], load: [shipmentId], references: [references]}
business_key: [$receiver, kind, invoiceNumber, shipmentId]

adjustment:
  purpose:
    from: [effect, correctionCode]
    codes: {adds: adds, reminds: reminds, BD: adds, AR: adds, MB: adds, PD: reminds, AI: reminds, AD: unclear}
    unknown: ignore
  original: [originalInvoice, originalInvoiceNumber]

rules: {signed_allowances: true}

codes:
  # `invoice` says nothing, so a credit in any of the columns is seen. Any other word fails the mapping.
  kind:
    {invoice: "", freight invoice: "", freightInvoice: "", freight_invoice: "", original: "", credit: credit,
     credit note: credit, creditNote: credit, credit_note: credit, credit memo: credit, creditMemo: credit,
     credit_memo: credit, correction: correction, cancellation: cancellation, copy: copy, duplicate: copy,
     pro forma: proForma, proForma: proForma, pro_forma: proForma, selfBilled: selfBilled, self_billed: selfBilled,
     statement: statement, notice: notice, test: test}
  status:
    {paid: statement, paid in full: statement, settled: statement, draft: proForma, void: cancellation,
     voided: cancellation, cancelled: cancellation, canceled: cancellation, open: "", unpaid: "", not paid: "", due: "",
     overdue: "", past due: "", outstanding: "", current: "", new: "", sent: "", issued: "", billed: "", invoiced: "",
     posted: "", approved: "", final: "", awaiting payment: "", delivered: "", completed: ""}
  side: {cr: credit, c: credit, credit: credit, dr: "", d: "", debit: ""}
  test: {"true": test, "yes": test, "y": test, "1": test}
  reference:
    {shipmentId: shipment, shipmentNumber: shipment, proNumber: proNumber, proNo: proNumber, pro: proNumber,
     trackingNumber: trackingNumber, billOfLading: billOfLading, bol: billOfLading, bolNumber: billOfLading,
     purchaseOrder: purchaseOrder, poNumber: purchaseOrder, po: purchaseOrder}

fields:
  invoiceNumber: {from: [invoiceNumber, invoiceNo, invoiceNr, invoice], required: true}
  invoiceDate: {from: invoiceDate, type: date, required: true}
  kind:
    from:
      - {path: test, codes: test, unknown: ignore}
      - {path: status, codes: status}
      - {path: invoiceStatus, codes: status}
      - {path: paymentStatus, codes: status}
      - kind
      - type
      - documentType
      - invoiceType
      - transactionType
      - {path: drCr, codes: side}
      - {path: debitCredit, codes: side}
    codes: kind
    default: invoice
  currency: [currency, currencyCode, curr, ccy]
  total: {from: [amountDue, totalDue, balanceDue, total, invoiceTotal, totalAmount, invoiceAmount], type: amount}
  prepaid: {from: prepaid, type: amount}
  dueDate: {from: dueDate, type: date}
  shipmentId: [shipmentId, shipmentNumber, proNumber, proNo, pro]
  purchaseOrder: [purchaseOrder, poNumber, po]
  carrier: [scac, carrier]
  paymentMethod: paymentMethod
  deliveryDate: {from: deliveryDate, type: date}
  weight: {from: weight, type: decimal}
  weightUnit: weightUnit
  pieces: {from: pieces, type: decimal}
  notes: {from: [notes, note], take: all}
  references:
    each:
      shipmentId | shipmentNumber | proNumber | proNo | pro | trackingNumber | billOfLading | bol | bolNumber |
      purchaseOrder | poNumber | po
    fields:
      type: {from: $column, codes: reference}
      code:
      value: .
  # A row with a price is a line, and `amount` is the line's. In any other row it is a charge.
  lines:
    each: rows[unitPrice | lines.unitPrice | lineAmount | lines.amount]
    fields:
      number: [lineNumber, lines.number]
      description: [description, lines.description]
      quantity: {from: [quantity, lines.quantity], type: decimal}
      unit: [unit, lines.unit]
      unitPrice: {from: [unitPrice, lines.unitPrice], type: amount}
      pricePer: {from: pricePer, type: decimal, default: "1"}
      amount: {from: [lineAmount, lines.amount, amount], type: amount}
      charges: {take: all}
      taxes: {take: all}
  charges:
    each:
      - rows[chargeAmount | charges.amount]
      - rows[amount][no chargeAmount | charges.amount | unitPrice | lines.unitPrice | lineAmount | lines.amount]
    fields:
      kind: {from: [chargeKind, charges.kind], codes: {charge: charge, allowance: allowance}, default: charge}
      code: [chargeCode, charges.code, code]
      description: [chargeDescription, charges.description, description]
      amount: {from: [chargeAmount, charges.amount, amount], type: amount}
  taxes:
    each: rows[taxAmount | taxes.amount | tax]
    fields:
      code: [taxCode, taxes.code]
      amount: {from: [taxAmount, taxes.amount, tax], type: amount}
      percent: {from: [taxPercent, taxes.percent], type: decimal}
  uncounted: {take: all}
