title: Warehouse shipping order
standard: x12
document: "940"
group: OW

layout: >-
  W05! (N1 N2 N3 N4? PER) N9 G61 G62 NTE W09 W66? W6 R2 BNX (LM LQ)
  (LX MAN SDQ N1 G62
    (W01 G69 N9 NTE W20 QTY AMT G62 G66 N1 PER LH2 LHR LH6 (LM LQ)
      (LS LX N9 G62 N1 SDQ LM LQ LH1 LH2 LH3 LFH LEP LH4 LHT LHR PER) LE (FA1 FA2)))
  W76?

identifiers: [orderNumber, purchaseOrder, references.value]
ties: {subject: order, order: [orderNumber], carriedOrder: [purchaseOrder], references: [references]}
business_key: [$receiver, kind, orderNumber]
recurring: [change, cancellation]
rules: {lines: [W01]}

fields:
  orderNumber: {from: W0502, required: true}
  purchaseOrder: W0503
  kind: {from: W0501, codes: orderStatus, default: original}
  status: W0501
  paymentMethod: {from: W6601, codes: paymentMethod, unknown: keep}
  transportMethod: W6602
  routing: W6605
  carrier: W6610
  totalQuantity: W7601
  weight: W7602
  weightUnit: W7603
  notes: {from: NTE02, take: all}
  contacts: {use: freightContacts}
  parties: {use: parties}
  references: {use: references}
  dates: {use: freightDates}
  lines:
    each: LX/W01
    fields:
      quantity: W0101
      unit: W0102
      caseCode: W0103
      productIds:
        each: W01(pairs=04,06,15)
        fields: {type: {from: W0104, codes: productIdType, unknown: ignore}, code: W0104, value: W0105}
      lot: W0113
      description: {from: G6901, take: join}
      notes: {from: NTE02, take: all}
      references: {use: references}
      dates: {use: freightDates}

segments:
  W05:
    name: start of a shipping order
    01: ID 1 ! status
    02: AN 22 ! depositor's order number
    03: AN 22 purchase order number
  W01:
    name: order line
    01: R ! quantity
    02: ID 2 ! unit
  W66:
    name: carrier
    01: ID 2 ! method of payment
    02: ID 2 ! method of transport
    10: ID 4 carrier's SCAC
  W76:
    name: order total
    01: R ! quantity
    02: R ? weight
