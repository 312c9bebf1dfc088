extends: ubl/Invoice
title: UBL credit note
document: CreditNote

codes:
  # Whatever else its code says, a credit note is no invoice to pay.
  creditNoteTypeCode: {"458": cancellation, "*": credit}

figures:
  credit: {from: [], default: credit}

fields:
  kind:
    from:
      - {path: cbc:CopyIndicator, codes: copyIndicator}
      - {path: cbc:CreditNoteTypeCode, codes: neverPayableType, unknown: ignore}
      - cbc:CreditNoteTypeCode
    codes: creditNoteTypeCode
    default: credit
