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
    RI: remitTo
    SE: seller
    SF: shipFrom
    SH: shipper
    ST: shipTo
    SU: supplier
    VN: vendor
    WH: warehouse
  referenceType:
    BM: billOfLading
    BN: booking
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
  purpose:
    {"00": original, "06": original, "07": original, "15": original, "18": original, "49": original,
     "04": change, "02": change, "05": change, "19": change, "25": change, "26": change, CO: change,
     "01": cancellation, "03": cancellation, "17": cancellation, "46": cancellation, "*": other}
  # The warehouse and grocery sets say this with letters.
  orderStatus:
    {N: original, B: original, S: original, T: original, R: change, G: change, L: change,
     F: cancellation, D: cancellation, "*": other}
  # Purposes that place no order, so that to accept the document would be untrue.
  purposeWithNoReply:
    {"22": copy, "07": duplicate, "06": confirmation, "77": test, "24": draft, "42": draft, "16": proposal, PR: proposal,
     "21": onHold, "48": onHold, "49": noneWanted, "28": inquiry, "27": inquiry, "51": inquiry, "45": reminder,
     "08": notice, "10": notice, "11": notice, "12": notice, "14": notice, "44": notice, "52": notice, "53": notice,
     "56": notice, CN: notice, SU: notice}
  orderTypeWithNoReply: {IN: copy, CF: confirmation, BD: proposal, BQ: proposal, SW: onHold, TR: cancellation}
  direction: {C: credit, D: debit}
  # How many units a price is for. 0 is a basis that needs a conversion: the line's amount is then left empty.
  priceBasis:
    {HP: "100", LC: "100", QH: "100", RC: "100", TC: "100", WC: "100",
     TP: "1000", LM: "1000", QS: "1000", RM: "1000", TM: "1000", WM: "1000",
     PD: "12", LD: "12", RD: "12", TD: "12", WD: "12", PN: "10", TT: "10000", HT: "100000",
     HF: "0", TF: "0", ML: "0", PA: "0", PF: "0", PG: "0", PK: "0", PL: "0", PO: "0", PP: "0", PS: "0", PT: "0",
     PY: "0", P1: "0", P2: "0", P3: "0", P4: "0", P5: "0", P6: "0", P7: "0", "*": "1"}
  acknowledgementStatus:
    {A: accepted, E: acceptedWithErrors, P: partlyAccepted, R: rejected, M: rejected, W: rejected, X: rejected}
  paymentMethod: {PP: prepaid, CC: collect, TP: thirdParty}
  weightUnit: {L: lb, K: kg}
