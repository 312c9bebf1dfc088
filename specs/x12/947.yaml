title: Warehouse inventory adjustment
standard: x12
document: "947"
group: AW

layout: >-
  W15! (N1+ N2 N3 N4? PER) N9 G61 G62 NTE (LM LQ)
  (W19+ G69 N9 CS AT AMT G62 (LM LQ) (N1 N2 N3 N4? G61) (LX N9 G62 N1 (LM LQ)) (FA1 FA2))

identifiers: [adjustmentNumber, depositorNumber, references.value, lines.references.value]
ties: {carriedOrder: [], references: [references, lines.references]}
business_key: [$receiver, adjustmentNumber, depositorNumber] # with neither number there is no key
recurring: [change, cancellation]

fields:
  adjustmentNumber: W1502
  depositorNumber: W1503
  date: W1501
  kind: {from: W1504, codes: purpose, default: original}
  purpose: W1504
  typeCode: W1505
  action: W1506
  notes: {from: NTE02, take: all}
  contacts: {use: freightContacts}
  parties: {use: parties}
  references: {use: references}
  dates: {use: freightDates}
  lines:
    each: W19
    fields:
      reason: W1901
      quantity: W1902 # with its sign as sent
      unit: W1903
      caseCode: W1904
      productIds:
        each: W19(pairs=05,07,17)
        fields: {type: {from: W1905, codes: productIdType, unknown: ignore}, code: W1905, value: W1906}
      lot: W1909
      weight: W1910
      weightType: W1911
      weightUnit: {from: W1912, codes: weightUnit, unknown: keep}
      transactionType: W1916
      description: {from: G6901, take: join}
      amounts: {each: AMT, fields: {code: AMT01, amount: {from: AMT02, type: amount}}}
      references: {use: references}
      dates: {use: freightDates}
      parties: {use: freightParties}

segments:
  W15:
    name: start of an inventory adjustment
    01: DT ! date
    02: AN 22 warehouse's adjustment number
    03: AN 22 depositor's adjustment number
  W19:
    name: line adjusted
    01: ID 2 ! reason
    02: R ! quantity
    03: ID 2 ! unit
    10: R ? weight
