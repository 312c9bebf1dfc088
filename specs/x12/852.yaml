title: Product activity
standard: x12
document: "852"
group: PD

layout: >-
  XQ! XPO N9 PER
  (N1 N2 N3 N4? FOB TD5 DTM N9 PER)
  (LIN CTP PO4 N9 AMT PAL QTY (ZA+ QTY CTP SDQ (G95 DTM)))
  CTT?

identifiers: [startDate, references.value]
ties: {order: [purchaseOrders]}
counts: {CTT01: LIN}
rules: {lines: [ZA, SDQ]}

fields:
  handling: XQ01
  startDate: {from: XQ02, required: true}
  endDate: XQ03
  purchaseOrders: {from: XPO01, take: all}
  parties: {use: parties}
  references: {use: references}
  lines:
    each: LIN
    fields:
      number: LIN01
      productIds: {use: itemIds}
      prices: {use: prices}
      references: {use: references}
      activities:
        each: ZA
        fields:
          type: {from: ZA01, codes: {QS: sold, QA: available, QP: onOrder, QR: received, QU: returned}, unknown: ignore}
          code: ZA01
          quantity: ZA02
          unit: ZA03
          dateCode: ZA04
          date: ZA05
          prices: {use: prices}
          locations: {use: locations}

segments:
  XQ:
    name: start of a product activity report
    01: ID 2 ! handling
    02: DT ! start date
    03: DT end date
  XPO:
    name: order number set aside
    01: AN 22 ! purchase order number
  ZA:
    name: activity
    01: ID 2 ! kind of activity
    02: R quantity
    05: DT date
