# A change repeats the order's structure, so only what differs is here.
extends: edifact/ORDERS
title: Purchase order change
document: ORDCHG

identifiers: [purchaseOrder, changeNumber, references.value]
business_key: []
recurring: []
write: {fill: {BGM01.1: "230"}}

codes:
  # Here a deletion is of some lines, and not of the order.
  messageKind: {"3": change}
  lineChange: {"1": added, "2": deleted, "3": changed, "4": unchanged}

fields:
  # A buyer that names no order has given the change its order's number.
  purchaseOrder: {from: [RFF01.2(01=ON), LIN/RFF01.2(01=ON), BGM02.1]}
  orderDate: {from: RFF(01=ON)/DTM01(01=171|4)}
  kind: {default: change}
  changeNumber: BGM02.1
  changeDate: {use: issued}
  sellerOrder: RFF01.2(01=VN)
  reasons: {from: AJT01, take: all}
  lines:
    fields:
      change: {from: LIN02, codes: lineChange, unknown: ignore}
      differences: {use: differences}
      reasons: {from: AJT01, take: all}
