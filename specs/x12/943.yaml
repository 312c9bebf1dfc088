title: Warehouse stock transfer advice
standard: x12
document: "943"
group: AR

layout: >-
  W06! (N1+ N2 N3 N4? PER) N9 G61 G62 NTE W27! W28 W10?
  (W04+ G69 N9 W20)
  W03!

identifiers: [orderNumber, shipmentId, purchaseOrder, references.value]
ties:
  subject: order
  order: [orderNumber]
  load: [shipmentId]
  carriedOrder: [purchaseOrder]
  references: [references]
business_key: [$receiver, orderNumber, shipmentId, date]

fields:
  orderNumber: W0602
  shipmentId: W0604
  purchaseOrder: W0606
  reportType: W0601
  date: W0603
  transportMethod: W2701
  carrier: W2702
  routing: W2703
  paymentMethod: {from: W2704, codes: paymentMethod, unknown: keep}
  equipmentType: W2705
  equipmentOwner: W2706
  equipmentNumber: W2707
  pallets: W1002
  seals: {from: [W1004, W1005], take: all}
  totalQuantity: W0301
  weight: W0302
  weightUnit: W0303
  notes: {from: NTE02, take: all}
  contacts: {use: freightContacts}
  parties: {use: parties}
  references: {use: references}
  dates: {use: freightDates}
  lines:
    each: W04
    fields:
      quantity: W0401
      unit: W0402
      caseCode: W0403
      productIds:
        each: W04(pairs=04,06,14)
        fields: {type: {from: W0404, codes: productIdType, unknown: ignore}, code: W0404, value: W0405}
      description: {from: G6901, take: join}
      pack: {from: W2001, type: integer}
      weight: W2004
      weightType: W2005
      weightUnit: {from: W2006, codes: weightUnit, unknown: keep}
      references: {use: references}

segments:
  W04:
    name: line shipped
    01: R ! quantity
    02: ID 2 ! unit
  W10:
    name: loading
    02: N0 ? pallets
    04: AN 15 seal number
    05: AN 15 seal number
  W20:
    name: packing
    01: N0 ? pack
    04: R ? weight
