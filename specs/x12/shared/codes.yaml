# Plain names for the commonest codes. Where a list has a `code` too, that always holds what was sent.
codes:
  partyRole:
    BT: billTo
    BY: buyer
    CA: carrier
    CN: consignee
    DE: depositor
    II: invoiceIssuer
    MF: manufacturer
    PE: payee
    PR: payer
    RE: remitTo
    SE: seller
    SF: shipFrom
    SH: shipper
    ST: shipTo
    SU: supplier
    VN: vendor
    WH: warehouse
  referenceType:
    BM: billOfLading
    CN: proNumber
    CO: customerOrder
    CR: customerReference
    CT: contract
    DP: department
    IA: vendorNumber
    IV: invoice
    OI: originalInvoice
    PK: packingList
    PO: purchaseOrder
    SI: shipment
    VN: vendorOrder
    2I: trackingNumber
  dateType:
    "001": cancelAfter
    "002": deliveryRequested
    "003": invoiced
    "004": ordered
    "010": shipRequested
    "011": shipped
    "017": deliveryEstimated
    "035": delivered
    "037": shipNotBefore
    "038": shipNoLater
    "063": deliverNoLater
    "064": deliverNotBefore
    "067": deliveryScheduled
    "068": shipScheduled
  freightDateType:
    "02": deliveryRequested
    "03": invoiced
    "04": ordered
    "10": shipRequested
    "11": shipped
    "17": deliveryEstimated
    "35": delivered
    "37": shipNotBefore
    "38": shipNoLater
    "53": deliverNotBefore
    "54": deliverNoLater
    "64": respondBy
    "69": pickupScheduled
    "70": deliveryScheduled
    "86": pickedUp
  productIdType:
    BP: buyerPart
    EN: ean13
    IN: buyerItem
    MG: manufacturerPart
    SK: sku
    UA: upcCase
    UK: gtin14
    UP: upc
    VN: vendorItem
    VP: vendorPart
  paymentMethod: {PP: prepaid, CC: collect, TP: thirdParty}
  weightUnit: {L: lb, K: kg}
