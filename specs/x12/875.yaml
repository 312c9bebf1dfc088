title: Grocery purchase order
standard: x12
document: "875"
group: OG

layout: >-
  G50! N9 G61 G62 NTE G66 G23
  (N1+ N2 N3 N4?) (G72 G73)
  (G68+ G69 G70 N9 G23 (G72 G73) (N1 QTY N9) (SLN G72))
  G76!

identifiers: [purchaseOrder, references.value]
ties: {subject: order, order: [purchaseOrder]}
business_key: [$receiver, kind, purchaseOrder]
recurring: [change, cancellation]
rules: {lines: [PO1]}

parts:
  allowances:
    each: G72
    fields:
      code: G7201
      handling: G7202
      description: {from: G7301, take: join}
      amount: {from: G7208, type: amount}
      percent: G7209
      rate: G7205
      quantity: G7206
      unit: G7207

fields:
  purchaseOrder: {from: G5003, required: true}
  orderDate: {from: G5002, required: true}
  kind: {from: G5001, codes: orderStatus, default: original}
  status: G5001
  paymentMethod: {from: G6601, codes: paymentMethod, unknown: keep}
  transportMethod: G6602
  total: {from: G7608, type: amount}
  totalQuantity: G7601
  totalUnit: G7602
  weight: G7603
  weightUnit: G7604
  notes: {from: NTE02, take: all}
  contacts: {use: freightContacts}
  parties: {use: parties}
  references: {use: references}
  dates: {use: freightDates}
  terms:
    each: G23
    fields:
      code: G2301
      basis: G2302
      discountPercent: G2305
      discountDate: G2306
      discountDays: {from: G2307, type: integer}
      dueDate: G2308
      netDays: {from: G2309, type: integer}
  charges: {use: allowances}
  lines:
    each: G68
    fields:
      quantity: G6801
      unit: G6802
      unitPrice: {from: G6803, type: amount}
      caseCode: G6804
      productIds:
        each: G68(pairs=05,07)
        fields: {type: {from: G6805, codes: productIdType, unknown: ignore}, code: G6805, value: G6806}
      description: {from: G6901, take: join}
      pack: {from: G7001, type: integer}
      references: {use: references}
      charges: {use: allowances}
      locations: {each: N1, fields: {role: N101, name: N102, idType: N103, id: N104, code: QTY01, quantity: QTY02}}

segments:
  G50:
    name: start of a grocery order
    01: ID 1 ! status
    02: DT ! order date
    03: AN 22 ! purchase order number
  G23:
    name: terms of sale
    05: R discount percent
    06: DT discount due date
    07: N0 discount days
    08: DT due date
    09: N0 net days
  G66:
    name: transport
    01: ID 2 method of payment
  G68:
    name: order line
    01: R ! quantity
    02: ID 2 ! unit
    03: R unit price
  G70:
    name: packing
    01: N0 ? pack
  G72:
    name: allowance or charge
    01: ID 3 ! code
    02: ID 2 ! method of handling
    05: R rate
    06: R quantity
    08: N2 amount
    09: R percent
  G73:
    name: description of the allowance or charge
    01: AN 45 ! description
  G76:
    name: order total
    01: R ! quantity
    02: ID 2 ! unit
    03: R ? weight
    08: N2 ? amount
