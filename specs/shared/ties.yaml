ties:
  # What a reference ties its document to, by its `type` or, failing that, its code. Any other ties nothing.
  referenceTypes:
    {purchaseOrder: order, PO: order, "ON": order,
     shipment: load, proNumber: load, billOfLading: load, trackingNumber: load, booking: load, despatchAdvice: load,
     deliveryNote: load, transportDocument: load, Consignment: load,
     SI: load, CN: load, BM: load, BL: load, MB: load, BN: load, 2I: load, AW: load, AWB: load, AAK: load, DQ: load,
     invoice: invoice, originalInvoice: invoice, IV: invoice, OI: invoice, IK: invoice, FR: invoice,
     # An application advice names a document by its type.
     "850": order, "855": order, "860": order, "875": order, "940": order, "945": order, "220": order, "230": order,
     "204": load, "214": load, "856": load, "351": load,
     "110": invoice, "210": invoice, "310": invoice, "810": invoice, "380": invoice, "381": invoice}
