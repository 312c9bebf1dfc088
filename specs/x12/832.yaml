title: Price catalogue
standard: x12
document: "832"
group: SC

# The standard gives a currency to a price, and some senders give it to the line.
layout: >-
  BCT! NTE CTP REF YNQ PER DTM CTB CUR ITD LDT SAC TD1 TD5 TD3 TD4 FOB? PKG G93 TXI AAA MTX PWK
  (N1 N2 N3 N4 REF PKG PER DTM MTX SPI) (LM LQ) (N9 DTM MTX PWK EFI) (G93 SAC N1 G26)
  (LIN PO1? G53? SI DTM REF YNQ PER CRD CTB PID MEA PKG PO4 TD1 TD5 TD3 TD4 ITD LDT SAC FOB AAA TC2 TXI MTX G55 G54
    CUR? (TRT TRD) (CTP G40 DTM G36 LDT CUR PO4 CTB REF G43 SAC G26 TXI ITD G93 (LS LM LQ N1 N2 N3 N4) LE)
    (N1 N2 N3 N4? REF PER DTM MTX PKG PAL SPI) (G39 CTP) (PKL CTP PKG G53 DTM) (LFG (CRC QTY))
    (LM (LQ REF EFI DTM (PID MEA MTX)))
    (SLN SI PID DTM CTP PAM PO4 PKG QTY MEA SAC MTX (LM LQ) (N1 N2 N3 N4? REF PER DTM)) (N9 DTM MTX PWK EFI))
  CTT?

identifiers: [catalogueNumber, references.value]
ties: {subject: schedule, references: []}
states: position
counts: {CTT01: LIN}
write: {before: {NTE: "004010"}, fill: {CUR01: SE}}

parts:
  restrictions:
    each: CTB
    fields: {code: CTB01, description: CTB02, quantityCode: CTB03, quantity: CTB04, amountCode: CTB05, amount: CTB06}
  packing:
    in: PO4
    fields:
      pack: {from: PO401, type: integer}
      size: PO402
      unit: PO403
      packaging: PO404
      weight: PO406
      weightUnit: PO407
      volume: PO408
      volumeUnit: PO409
      length: PO410
      width: PO411
      height: PO412
      dimensionUnit: PO413
      innerPack: PO414

fields:
  catalogueNumber: BCT02
  catalogueType: BCT01
  version: BCT03
  revision: BCT04
  unit: BCT05
  earlierNumber: BCT06
  description: BCT09
  kind: {from: BCT10, codes: purpose, default: original}
  purpose: BCT10
  currency: CUR02
  paymentMethod: {from: FOB01, codes: paymentMethod, unknown: keep}
  notes: {from: [NTE02, MTX02], take: all}
  contacts: {use: contacts}
  parties: {use: parties}
  references: {use: references}
  dates: {use: dates}
  terms: {use: terms}
  restrictions: {use: restrictions}
  prices: {use: prices}
  charges: {use: charges}
  services: {use: services}
  taxes: {use: taxes}
  lines:
    each: LIN
    fields:
      number: LIN01
      productIds: {use: itemIds}
      action: G5301
      description: {from: PID05, take: join}
      currency: CUR02
      notes: {from: MTX02, take: all}
      packing: {use: packing}
      measurements: {each: MEA, fields: {purpose: MEA01, code: MEA02, value: MEA03, unit: MEA04}}
      leadTimes: {each: LDT, fields: {code: LDT01, quantity: LDT02, unit: LDT03}}
      references: {use: references}
      dates: {use: dates}
      parties: {use: parties}
      restrictions: {use: restrictions}
      charges: {use: charges}
      services: {use: services}
      taxes: {use: taxes}
      prices:
        use: prices
        fields:
          currency: CUR02
          packing: {use: packing}
          references: {use: references}
          dates: {use: dates}
          restrictions: {use: restrictions}
          charges: {use: charges}
          taxes: {use: taxes}
      sublines:
        each: SLN
        fields:
          number: SLN01
          relationship: SLN03
          description: {from: PID05, take: join}
          quantity: SLN04
          unit: SLN05
          unitPrice: {from: SLN06, type: amount}
          prices: {use: prices}
          productIds:
            each: SLN(pairs=09)
            fields: {type: {from: SLN09, codes: productIdType, unknown: ignore}, code: SLN09, value: SLN10}

segments:
  BCT:
    name: start of a catalogue
    01: ID 2 ! kind of catalogue
    02: AN 15 catalogue number
    09: AN 80 description
    10: ID 2 purpose
  CTB:
    name: restriction
    01: ID 2 ! kind of restriction
    04: R quantity
    06: N2 amount
  CTP: # here these decide what is paid
    04: R quantity
    07: R multiplier
    08: R amount
  G53:
    name: maintenance
    01: ID 3 ! action
  LDT:
    name: lead time
    01: ID 2 ! kind of lead time
    02: R ! quantity
    03: ID 2 ! unit
  MEA:
    name: measurement
    03: R ? value
    04.1: ID 2 unit
  PO4:
    02: R ? size
    06: R ? weight
    08: R ? volume
    10: R ? length
    11: R ? width
    12: R ? height
    14: N0 ? inner pack
