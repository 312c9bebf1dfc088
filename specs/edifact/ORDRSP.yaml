# A response repeats the order's structure, so only what differs is here.
extends: edifact/ORDERS
title: Purchase order response
document: ORDRSP

identifiers: [purchaseOrder, ackNumber, references.value]
ties: {shows: [status]}
business_key: []
recurring: []
write: {fill: {BGM01.1: "231"}}

codes:
  orderStatus: {"29": accepted, "27": rejected, "4": changed, "28": changed, "30": changed, "34": changed, "12": received}
  lineStatus: {"5": accepted, "7": rejected, "3": changed, "6": changed, "1": added, "2": deleted, "10": notFound}

fields:
  purchaseOrder: {from: [RFF01.2(01=ON), LIN/RFF01.2(01=ON)], required: false}
  orderDate: {from: RFF(01=ON)/DTM01(01=171|4)}
  noReplyReason:
  ackNumber: BGM02.1
  sellerOrder: RFF01.2(01=VN)
  ackDate: {use: issued}
  status: {from: BGM03, codes: orderStatus, unknown: ignore}
  reasons: {from: AJT01, take: all}
  lines:
    fields:
      status: {from: LIN02, codes: lineStatus, unknown: ignore}
      confirmedQuantity: {from: [QTY01.2(01=113), QTY01.2(01=12)], type: decimal}
      reasons: {from: AJT01, take: all}

turnaroundDefaults:
  ackNumber: {when changeNumber!=: $changeNumber, otherwise: $purchaseOrder}
  ackDate: $today
  orderType: "231"
  purpose: "29" # accepted, with no amendment
  # The buyer's own remarks, references and terms are not ours to repeat.
  notes: []
  references:
    when changeNumber!=: [{code: PP, value: $changeNumber}]
    otherwise: []
  terms: []
  lines:
    actionCode: {when actionCode=2: "2", otherwise: "5"} # deleted as asked, or accepted
    notes: []
