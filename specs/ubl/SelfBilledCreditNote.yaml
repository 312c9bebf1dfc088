extends: ubl/CreditNote
title: UBL self-billed credit note
document: SelfBilledCreditNote

fields:
  kind: {from: [], default: selfBilled}
