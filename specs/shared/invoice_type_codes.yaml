codes:
  # UN/EDIFACT code list 1001, as far as EN 16931 and Peppol take it for invoices. Any other code fails the mapping, so
  # that nothing unknown is taken for an invoice to pay.
  invoiceTypeCode:
    {"380": invoice, "71": invoice, "80": invoice, "82": invoice, "84": invoice, "102": invoice, "202": invoice,
     "204": invoice, "211": invoice, "218": invoice, "219": invoice, "295": invoice, "326": invoice, "331": invoice,
     "382": invoice, "383": invoice, "385": invoice, "386": invoice, "387": invoice, "388": invoice, "390": invoice,
     "393": invoice, "394": invoice, "395": invoice, "480": invoice, "553": invoice, "575": invoice, "623": invoice,
     "633": invoice, "780": invoice, "817": invoice, "870": invoice, "875": invoice, "876": invoice, "877": invoice,
     SalesInvoice: invoice,
     "381": credit, "81": credit, "83": credit, "262": credit, "296": credit, "308": credit, "396": credit,
     "420": credit, "503": credit, "532": credit,
     "384": correction, "472": correction,
     "457": cancellation, "458": cancellation}
  neverPayableType:
    {"325": proForma, "203": proForma,
     "389": selfBilled, "261": selfBilled, "471": selfBilled, "473": selfBilled, "500": selfBilled, "501": selfBilled,
     "502": selfBilled, "527": selfBilled,
     "493": statement,
     "130": notice, "456": notice, "751": notice, "935": notice}
  # A credit note that replaces or copies another still credits, so that its total keeps its sign.
  invoiceCredited:
    {"381": credit, "81": credit, "83": credit, "261": credit, "262": credit, "296": credit, "308": credit,
     "396": credit, "420": credit, "502": credit, "503": credit, "532": credit, "*": ""}
  debitNote: {"80": adds, "84": adds, "383": adds}
  # Code list 1225, a message's function.
  neverPayableFunction:
    {"31": copy, "7": copy, "46": proForma, "16": proForma, "53": test,
     "55": notice, "8": notice, "14": notice, "23": notice, "54": notice, "64": notice, "*": ""}
  copyIndicator: {"true": copy, "1": copy, "false": "", "0": ""}
  chargeIndicator: {"true": charge, "1": charge, "false": allowance, "0": allowance}
