title: Warehouse shipping advice
standard: x12
document: "945"
group: SW

layout: >-
  W06! (N1+ N2 N3 N4? PER) N9 G61 G62 NTE W27? W6 W28 W10 G72 (LM LQ)
  (LX MAN PAL N9
    (W12 G69 N9 G62 QTY MEA AMT R4 W27 N1 G72 (LM LQ) (LS LX N9 G62 N1 LM LQ) LE (FA1 FA2)))
  W03?

# An order may leave in several shipments, so nothing here is suspect for coming twice.
identifiers: [orderNumber, shipmentId, purchaseOrder, references.value]
ties:
  subject: order
  order: [orderNumber]
  load: [shipmentId]
  carriedOrder: [purchaseOrder]
  references: [references]
rules: {lines: [W12]}

sendingGuide:
  LX/MAN02(01=GM|AA): {checkDigit: sscc, unique: true}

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
  equipmentNumber: W2707
  totalQuantity: W0301
  weight: W0302
  weightUnit: W0303
  notes: {from: NTE02, take: all}
  contacts: {use: freightContacts}
  parties: {use: parties}
  references: {use: references}
  dates: {use: freightDates}
  packages:
    each: LX
    fields:
      number: {from: LX01, type: text}
      marks: {each: MAN, fields: {code: MAN01, value: MAN02}}
      references: {use: references}
      lines: {use: lines}

parts:
  lines:
    each: W12
    fields:
      status: W1201
      quantityOrdered: W1202
      quantity: W1203
      difference: W1204
      unit: W1205
      caseCode: W1206
      productIds:
        each: W12(pairs=07,21)
        fields: {type: {from: W1207, codes: productIdType, unknown: ignore}, code: W1207, value: W1208}
      lot: W1209
      weight: W1210
      weightType: W1211
      weightUnit: {from: W1212, codes: weightUnit, unknown: keep}
      description: {from: G6901, take: join}
      references: {use: references}
      dates: {use: freightDates}

segments:
  W12:
    name: line shipped
    01: ID 2 ! status
    02: R quantity ordered
    03: R quantity shipped
    04: R difference
    10: R ? weight
