extends: ubl/Invoice
title: UBL credit note
document: CreditNote

codes:
  # Whatever else its code says, a credit note is no invoice to pay.
  creditNoteTypeCode: {"458": cancellation, "*": credit}

fields:
  kind: {from: cbc:CreditNoteTypeCode, codes: creditNoteTypeCode, default: credit}
