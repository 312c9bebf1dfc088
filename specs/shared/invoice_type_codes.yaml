codes:
  # UN/EDIFACT code list 1001, as UBL and CII use it. Any other code, such as 325 for a pro forma invoice,
  # fails the mapping, so that nothing unknown is taken for an invoice to pay.
  invoiceTypeCode:
    {"80": invoice, "82": invoice, "84": invoice, "326": invoice, "380": invoice, "383": invoice, "385": invoice,
     "386": invoice, "387": invoice, "388": invoice, "393": invoice, "394": invoice, "395": invoice,
     "575": invoice, "623": invoice, "780": invoice, "875": invoice, "876": invoice, "877": invoice,
     SalesInvoice: invoice,
     "81": credit, "83": credit, "261": credit, "262": credit, "296": credit, "308": credit, "381": credit,
     "396": credit, "532": credit,
     "384": correction,
     "457": cancellation}
  debitNote: {"80": adds, "84": adds, "383": adds}
  chargeIndicator: {"true": charge, "1": charge, "false": allowance, "0": allowance}
