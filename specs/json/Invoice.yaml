# A bill in the shape that Crossdock itself gives out. The main keys may be in snake_case too.
title: JSON invoice
standard: json
document: Invoice
shape: invoice

identifiers: [invoiceNumber, purchaseOrder, shipmentId, references.value]
ties: {invoice: [invoiceNumber], order: [purchaseOrder], load: [shipmentId], references: [references, lines.references]}
business_key: [$receiver, kind, invoiceNumber, shipmentId]

adjustment:
  purpose:
    from: [effect, correctionCode]
    codes: {adds: adds, reminds: reminds, BD: adds, AR: adds, MB: adds, PD: reminds, AI: reminds, AD: unclear}
    unknown: ignore
  original: [originalInvoice, original_invoice]

figures:
  beforePayments: {from: total, type: amount}
  taxTotals:
    each: [taxTotal, tax_total, taxAmount, tax_amount, tax, vat]
    fallback: true
    fields: {amount: {from: [amount, .], type: amount}}

rules:
  signed_allowances: true
  require:
    - invoiceNumber | invoice_number
    - invoiceDate | invoice_date
    - total | amountDue | amount_due

codes:
  # `invoice` says nothing, so a credit under any of the keys is seen. Any other word fails the mapping.
  kind:
    {invoice: "", Invoice: "", freight_invoice: "", freightInvoice: "", credit: credit, credit_note: credit,
     creditNote: credit, CreditNote: credit, credit_memo: credit, creditMemo: credit, correction: correction,
     cancellation: cancellation}
  status: {void: cancellation, voided: cancellation, cancelled: cancellation, canceled: cancellation, draft: proForma}
  neverPayable:
    {copy: copy, duplicate: copy, proForma: proForma, pro_forma: proForma, proforma: proForma, selfBilled: selfBilled,
     self_billed: selfBilled, statement: statement, notice: notice, test: test}

parts:
  parties:
    each: parties
    fields:
      role: role
      code: code
      name: name
      id: id
      idType: idType
      street: {from: street, take: all}
      city: city
      state: state
      postalCode: [postalCode, postal_code]
      country: country
      contacts: {each: contacts, fields: {name: name, phone: phone, email: email}}
  references:
    each: references
    fields: {type: type, code: code, value: value, description: description}
  dates:
    each: dates
    fields: {type: type, code: code, date: {from: date, type: date}, time: time}
  charges:
    each: charges
    fields:
      kind: {from: kind, codes: {charge: charge, allowance: allowance}, default: charge}
      code: code
      description: description
      amount: {from: amount, type: amount}
      percent: {from: percent, type: decimal}
      rate: {from: rate, type: decimal}
      base: {from: base, type: amount}
      currency: currency
  taxes:
    each: taxes
    fields:
      code: code
      amount: {from: amount, type: amount}
      percent: {from: percent, type: decimal}
      currency: currency
      role: {from: role, codes: {total: total, withheld: withheld, information: information}, unknown: ignore}

fields:
  invoiceNumber: {from: [invoiceNumber, invoice_number], required: true}
  invoiceDate: {from: [invoiceDate, invoice_date], type: date, required: true}
  kind:
    from:
      - {path: kind, codes: neverPayable, unknown: ignore}
      - {path: type, codes: neverPayable, unknown: ignore}
      - {path: documentType, codes: neverPayable, unknown: ignore}
      - {path: document_type, codes: neverPayable, unknown: ignore}
      - {path: invoiceType, codes: neverPayable, unknown: ignore}
      - {path: invoice_type, codes: neverPayable, unknown: ignore}
      - {path: typeCode, codes: neverPayableType, unknown: ignore}
      - {path: copy | isCopy | is_copy, codes: copyIndicator, unknown: ignore}
      - {path: status, codes: status, unknown: ignore}
      - kind
      - type
      - documentType
      - document_type
      - invoiceType
      - invoice_type
      - {path: typeCode, codes: invoiceCredited}
    codes: kind
    default: invoice
  currency: [currency, currencyCode, currency_code]
  total: {from: [amountDue, amount_due, total], type: amount, required: true}
  prepaid: {from: prepaid, type: amount}
  dueDate: {from: [dueDate, due_date], type: date}
  shipmentId: [shipmentId, shipment_id]
  purchaseOrder: [purchaseOrder, purchase_order]
  purchaseOrderDate: {from: purchaseOrderDate, type: date}
  typeCode: typeCode
  carrier: [scac, carrier.scac, carrier.name, carrier]
  paymentMethod: paymentMethod
  notes: {from: notes, take: all}
  terms:
    each: terms
    fields:
      code: code
      discountPercent: {from: discountPercent, type: decimal}
      discountDate: {from: discountDate, type: date}
      discountDays: {from: discountDays, type: integer}
      dueDate: {from: dueDate, type: date}
      netDays: {from: netDays, type: integer}
      discount: {from: discount, type: amount}
      description: description
  parties: {use: parties}
  references: {use: references}
  dates: {use: dates}
  lines:
    each: lines
    fields:
      number: number
      description: description
      quantity: {from: quantity, type: decimal}
      unit: unit
      unitPrice: {from: [unitPrice, unit_price], type: amount}
      pricePer: {from: pricePer, type: decimal, default: "1"}
      amount: {from: amount, type: amount}
      currency: currency
      role: {from: role, codes: {subtotal: subtotal, part: part, information: information}, unknown: ignore}
      productIds: {each: productIds, fields: {type: type, code: code, value: value}}
      references: {use: references}
      dates: {use: dates}
      parties: {use: parties}
      charges: {use: charges}
      taxes: {use: taxes}
  charges: {use: charges}
  taxes: {use: taxes}
  uncounted: {take: all}
