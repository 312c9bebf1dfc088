# Plain names for the commonest codes. Where a list has a `code` too, that always holds what was sent.
codes:
  messageKind:
    {"9": original, "6": original, "7": original, "18": original, "31": original, "35": original, "42": original,
     "4": change, "2": change, "5": change, "19": change, "20": change, "21": change, "33": change, "36": change,
     "1": cancellation, "3": cancellation, "17": cancellation, "39": cancellation, "40": cancellation,
     "50": cancellation, "*": other}
  # Functions that place no order, so that to accept the message would be untrue.
  functionWithNoReply:
    {"31": copy, "43": copy, "54": copy, "7": duplicate, "6": confirmation, "42": confirmation, "53": test, "46": draft,
     "16": proposal, "52": proposal, "23": onHold, "15": reminder,
     "8": notice, "10": notice, "11": notice, "12": notice, "14": notice, "25": notice, "55": notice}
  partyRole:
    BT: billTo
    IV: billTo
    BY: buyer
    CA: carrier
    CN: consignee
    CZ: shipper
    DP: shipTo
    ST: shipTo
    FW: forwarder
    II: invoiceIssuer
    MF: manufacturer
    PE: payee
    PR: payer
    RE: remitTo
    SE: seller
    SF: shipFrom
    SU: supplier
    VN: vendor
    WH: warehouse
  referenceType:
    AAK: despatchAdvice
    AAS: transportDocument
    ALO: receivingAdvice
    BM: billOfLading
    BN: booking
    CN: proNumber
    CO: customerOrder
    CR: customerReference
    CT: contract
    DQ: deliveryNote
    IA: vendorNumber
    IV: invoice
    OI: originalInvoice
    "ON": purchaseOrder
    PK: packingList
    PP: orderChange
    SI: shipment
    VA: vatNumber
    VN: vendorOrder
  dateType:
    "2": deliveryRequested
    "3": invoiced
    "4": ordered
    "10": shipRequested
    "11": shipped
    "13": due
    "17": deliveryEstimated
    "35": delivered
    "36": expires
    "37": shipNotBefore
    "38": shipNoLater
    "50": received
    "61": cancelAfter
    "63": deliverNoLater
    "64": deliverNotBefore
    "67": deliveryScheduled
    "132": arrivalEstimated
    "133": departureEstimated
    "137": issued
    "178": arrived
    "186": departed
    "200": pickupScheduled
  placeType: {"5": departure, "7": delivery, "8": destination, "9": loading, "11": discharge, "175": activity}
  productIdType:
    BP: buyerPart
    EN: ean13
    IB: isbn
    IN: buyerItem
    MF: manufacturerPart
    SA: vendorItem
    SK: sku
    SRV: gtin
    UP: upc
    VN: vendorItem
    VP: vendorPart
  quantityType:
    "12": shipped
    "17": onHand
    "21": ordered
    "46": delivered
    "47": invoiced
    "48": received
    "52": perPack
    "70": cumulativeReceived
    "83": backordered
    "113": toBeDelivered
    "145": inStock
    "192": free
    "194": accepted
  chargeKind:
    {A: allowance, D: allowance, F: allowance, G: allowance, H: allowance, P: allowance, Q: allowance,
     C: charge, E: charge, K: charge, L: charge, M: charge, R: charge, S: charge}
  commitment: {"1": firm, "2": produce, "3": material, "4": forecast, "10": immediate}
  paymentMethod: {PP: prepaid, CC: collect, TP: thirdParty}
