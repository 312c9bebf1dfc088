title: Warehouse receipt
standard: x12
document: "944"
group: RE

layout: >-
  W17! (N1+ N2 N3 N4? PER) N9 G61 G62 NTE W08? W18 G08 TD1
  (LX MAN PAL N9 (W07 G69 N9 G62 W20 (W13 N9)))
  (W07 G69 N9 G62 W20 (W13 N9))
  W14!

identifiers: [receiptNumber, orderNumber, shipmentId, references.value]
ties: {subject: order, order: [orderNumber], load: [shipmentId], carriedOrder: [], references: [references]}
business_key: [$receiver, receiptNumber, orderNumber, date]
rules: {require: [W0701 or LX/W0701]}

fields:
  receiptNumber: {from: W1703, required: true}
  orderNumber: W1704
  shipmentId: W1705
  reportType: W1701
  date: W1702
  transportMethod: W0801
  carrier: W0802
  routing: W0803
  totalQuantity: W1401
  totalShipped: W1402
  totalDamaged: W1403
  notes: {from: NTE02, take: all}
  contacts: {use: freightContacts}
  parties: {use: parties}
  references: {use: references}
  dates: {use: freightDates}
  lines:
    each: [W07, LX/W07]
    fields:
      quantity: W0701
      unit: W0702
      caseCode: W0703
      productIds:
        each: W07(pairs=04,06)
        fields: {type: {from: W0704, codes: productIdType, unknown: ignore}, code: W0704, value: W0705}
      lot: W0708
      description: {from: G6901, take: join}
      references: {use: references}
      dates: {use: freightDates}
      exceptions:
        each: W13
        fields: {quantity: W1301, unit: W1302, condition: W1303, lot: W1304, reason: W1305}

segments:
  W17:
    name: start of a receipt
    01: ID 1 ! type of report
    02: DT ! date
    03: AN 12 ! receipt number
    04: AN 22 depositor's order number
  W07:
    name: line received
    01: R ! quantity
    02: ID 2 ! unit
  W08:
    name: carrier
    01: ID 2 ! method of transport
    02: ID 4 carrier's SCAC
  W13:
    name: exception
    01: R ! quantity
    02: ID 2 ! unit
    03: ID 2 ! condition
  W14:
    name: receipt total
    01: R ! quantity received
    02: R quantity shipped
    03: R quantity damaged
