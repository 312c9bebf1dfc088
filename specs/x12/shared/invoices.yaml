# What X12's invoices have in common.
codes:
  # Element 353, the purpose, and element 640, the type. They are read in the order of these tables, so that a corrected
  # credit note is still a credit.
  neverPayablePurpose:
    {"22": copy, "07": copy, "16": proForma, "24": proForma, "42": proForma, "14": notice, "08": notice, "21": notice,
     "38": notice, "48": notice}
  neverPayableInvoiceType:
    {DU: copy, C8: copy, P1: proForma, EM: proForma, BD: statement, SB: statement, "38": test, ME: notice, "NO": notice}
  cancelling: {"01": cancellation, "03": cancellation, "17": cancellation, "46": cancellation}
  crediting: {CN: credit, CR: credit, CC: credit, CE: credit, CG: credit, MC: credit}
  # A code in none of the tables fails the mapping, so that nothing unknown is taken for an invoice to pay.
  invoicePurpose:
    {"00": "", "06": "", "15": "", "18": "", "20": "", "31": "", "33": "", "49": "", "53": "",
     "05": correction, "02": correction, "04": correction, "19": correction, "41": correction, "45": correction,
     CO: correction}
  invoiceType:
    {DI: invoice, DR: invoice, DC: invoice, CI: invoice, FB: invoice, PB: invoice, PP: invoice, PR: invoice,
     BA: invoice, BH: invoice, MM: invoice, MS: invoice, SM: invoice, SS: invoice, "20": invoice, "21": invoice,
     "22": invoice, "23": invoice, "24": invoice, "25": invoice, "26": invoice, "27": invoice, "33": invoice,
     CA: invoice, CD: invoice, CF: invoice, CT: invoice, DO: invoice, BX: invoice, BZ: invoice, DB: invoice,
     DF: invoice, DT: invoice, EB: invoice, EF: invoice, EI: invoice, ER: invoice, FD: invoice, FE: invoice,
     FI: invoice, FP: invoice, HP: invoice, IB: invoice, IF: invoice, IR: invoice, IU: invoice, JM: invoice,
     JO: invoice, JR: invoice, MF: invoice, MI: invoice, MR: invoice, PA: invoice, QA: invoice, QB: invoice,
     QC: invoice, QE: invoice, QP: invoice, RF: invoice, SG: invoice, SV: invoice,
     CO: correction, AI: correction, RE: correction, RG: correction}
  # Element 331, the method of handling: a bill-back, a cheque or a credit to the account is no part of this invoice.
  handling:
    {"01": apart, "03": apart, "04": apart, "05": apart, "09": apart, "10": apart, "11": apart, "12": apart,
     "15": apart, "18": apart, "20": apart, "21": apart}
  # Element 202, the correction indicator. Any other code also says that the bill concerns an earlier one.
  correction: {CA: cancellation, BO: cancellation, CM: cancellation, CT: cancellation, RB: correction, "*": correction}

segments:
  SAC:
    10: R quantity
    12: ID 2 method of handling
  ITA:
    10: R quantity

parts:
  invoiceCharges:
    use: charges
    fields:
      quantity: [SAC10, ITA10]
      handling: [SAC12, ITA04]
      settlement: {from: [SAC12, ITA04], codes: handling, unknown: ignore}
  invoiceTaxes:
    use: taxes
    fields:
      role:
        from:
          - {path: TXI07, codes: {O: information, I: information}}
          - {path: TXI01, codes: {TX: total, WH: withheld}}
        unknown: ignore
  # A balance due, added revenue and a miscellaneous billing are on top of the first bill. A past-due notice and
  # further information ask for nothing new. Carriers use AD both for the whole and for the difference.
  freightPurpose:
    {from: B308, codes: {BD: adds, AR: adds, MB: adds, PD: reminds, AI: reminds, AD: unclear}, unknown: ignore}
  freightCharges:
    each: L1
    fields:
      kind: {default: charge}
      code: L108
      description: L112
      amount: {from: L104, type: amount}
      rate: L102
      rateBasis: L103
      advances: L105
      prepaid: L106
  # Air and ocean freight name the currency of each charge, and who pays it.
  carriageCharges:
    use: freightCharges
    fields:
      currency: [C301, L120]
      settlement: {from: L111, codes: {P: prepaid, C: collect}, unknown: ignore}
  freightTotal:
    each: L3(05!=)
    fields: {amount: {from: L305, type: amount}}
  prepaidOrAdvanced:
    each: L3
    fields:
      kind: {from: L307, codes: {"*": allowance}, default: charge}
      code: {from: L307, codes: {"*": prepaid}, default: advances}
      amount: {from: [L307, L306], type: amount}
