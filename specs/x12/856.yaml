title: Ship notice
standard: x12
document: "856"
group: SH

layout: >-
  BSN! NTE DTM
  (HL+ LIN? SN1? SLN PRF? PO4 PID MEA PWK PKG TD1 TD5 TD3 AT9 TD4 TSD REF PER
    (LH1 LH2 LH3 LFH LEP LH4 LHT LHR PER LHE) (CLD REF DTP) MAN DTM FOB PAL
    (N1 N2 N3 N4? REF PER FOB) SDQ ETD CUR (SAC CUR) ITA GF YNQ (LM LQ) (V1 R4 DTM))
  CTT?
hierarchy: HL

identifiers: [shipmentId, orders.purchaseOrder, lines.purchaseOrder, shipments.references.value]
ties:
  subject: load
  load: [shipmentId]
  order: [orders.purchaseOrder, shipments.purchaseOrder, lines.purchaseOrder]
  references: [shipments.references, orders.references]
business_key: [$receiver, kind, shipmentId]
recurring: [change, cancellation, other]
counts: {CTT01: HL}
rules: {lines: [LIN, SN1]}
write:
  once: true
  kinds: {correction: {kind: change, purpose: "05"}}
  fill: {HL02(03!=S): "1"}
  # Levels can be given nested, with no ids. These are further names for `packages` there, the outer first.
  levels:
    pallets: {list: packages, level: T}
    cartons: {list: packages, level: P}

sendingGuide:
  DTM: {occurs: ..10}
  HL:
    each:
      MEA: {occurs: ..40}
      TD1: {occurs: ..20}
      TD5: {occurs: ..12}
      TD3: {occurs: ..12}
      DTM: {occurs: ..10}
      N1/PER: {occurs: ..3}

parts:
  # Partners nest their levels in many ways, so each kind has a flat list, and `parent` keeps the tree.
  level:
    fields:
      id: HL01
      parent: HL02
      marks: {each: MAN, fields: {code: MAN01, value: MAN02}}
      references: {use: references}
      dates: {use: dates}
      parties: {use: parties}
      measurements:
        each: MEA
        fields: {purpose: MEA01, code: MEA02, value: MEA03, unit: MEA04}
  load:
    use: level
    fields:
      contents:
        each: TD1
        fields: {packaging: TD101, count: TD102, weightType: TD106, weight: TD107, weightUnit: TD108}
      routing: {use: routing}
      equipment:
        each: TD3
        fields: {type: TD301, initial: TD302, number: TD303, seal: TD309}

fields:
  shipmentId: {from: BSN02, required: true}
  kind: {from: BSN01, codes: purpose, default: original}
  purpose: BSN01
  date: BSN03
  time: BSN04
  structure: BSN05
  dates: {use: dates}
  shipments:
    use: load
    each: HL(03=S)
    fields:
      paymentMethod: {from: FOB01, codes: paymentMethod, unknown: keep}
      purchaseOrder: PRF01
  orders:
    use: load
    each: HL(03=O)
    fields: {purchaseOrder: PRF01, releaseNumber: PRF02, orderDate: PRF04}
  packages:
    use: load
    each: HL(03!=S|O|I)
    fields:
      level: {from: HL03, default: P}
      pack: {from: PO401, type: integer}
  lines:
    use: level
    each: HL(has=LIN|SN1)
    fields:
      level: {from: HL03, default: I}
      number: [LIN01, SN101]
      purchaseOrder: [PRF01, ^HL/PRF01]
      packageMarks: {from: ^HL/MAN02, take: all}
      productIds: {use: itemIds}
      description: {from: PID05, take: join}
      quantity: SN102
      unit: SN103
      quantityToDate: SN104
      quantityOrdered: SN105
      unitOrdered: SN106
      pack: {from: PO401, type: integer}

segments:
  BSN:
    name: start of a ship notice
    01: ID 2 ! purpose
    02: AN 30 ! shipment id
    03: DT ! date
    04: TM ! time
  HL:
    name: level
    01: AN 12 ! number
    02: AN 12 parent's number
    03: ID 2 ! kind of level
  MEA:
    name: measurement
    03: R value
    04.1: ID 2 unit
  PRF:
    name: purchase order
    01: AN 22 ! purchase order number
    04: DT order date
  SN1:
    name: quantity shipped
    02: R ! quantity
    03: ID 2 ! unit
    04: R quantity to date
    05: R quantity ordered
  TD1:
    name: packages and weight
    02: N0 number of packages
    07: R weight
  TD3:
    name: equipment
    03: AN 15 equipment number
