extends: ubl/Invoice
title: UBL self-billed invoice
document: SelfBilledInvoice

fields:
  kind: {from: [], default: selfBilled}
