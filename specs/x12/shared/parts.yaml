# Groups of fields that many X12 specs `use`.
parts:
  parties:
    each: N1
    fields:
      role: {from: N101, codes: partyRole, unknown: ignore}
      code: N101
      name: N102
      additionalNames: {from: [N201, N202], take: all}
      id: N104
      idType: N103
      street: {from: [N301, N302], take: all}
      city: N401
      state: N402
      postalCode: N403
      country: N404
      contacts: {use: contacts}
  freightParties: {use: parties, fields: {contacts: {use: freightContacts}}}
  freightContacts:
    each: G61
    fields: {code: G6101, name: G6102, phone: G6104(03=TE), email: G6104(03=EM)}
  contacts:
    each: PER
    fields:
      code: PER01
      name: PER02
      phone: PER04(pairs=03&03=TE)
      email: PER04(pairs=03&03=EM)
  references:
    each: [REF, N9]
    fields:
      type: {from: [REF01, N901], codes: referenceType, unknown: ignore}
      code: [REF01, N901]
      value: [REF02, N902]
      description: [REF03, N903]
  freightReferences:
    each: [N9, L11]
    fields:
      type: {from: [N901, L1102], codes: referenceType, unknown: ignore}
      code: [N901, L1102]
      value: [N902, L1101]
      description: [N903, L1103]
  dates:
    each: DTM
    fields:
      type: {from: DTM01, codes: dateType, unknown: ignore}
      code: DTM01
      # Before 4010, DTM05 is the century, and the format and its value come one element later.
      date: [DTM02, {path: DTM06(05=D8), type: date}, {path: DTM07(06=D8), type: date}]
      time: DTM03
      timeZone: DTM04
      periodFormat: [DTM05(05!=D8|19|20), DTM06(06!=D8&07!=)]
      period: [DTM06(05!=D8|19|20&07=), DTM07(06!=D8)]
  freightDates:
    each: G62
    fields:
      type: {from: G6201, codes: freightDateType, unknown: ignore}
      code: G6201
      date: G6202
      time: G6204
      timeCode: G6203
      timeZone: G6205
  terms:
    each: ITD
    fields:
      code: ITD01
      discountPercent: ITD03
      discountDate: ITD04
      discountDays: {from: ITD05, type: integer}
      dueDate: ITD06
      netDays: {from: ITD07, type: integer}
      discount: ITD08
      description: ITD12
  charges:
    each: [SAC(01=A|C|P|S), ITA(01=A|C|P|S)]
    fields:
      kind: {from: [SAC01, ITA01], codes: {A: allowance, C: charge, P: allowance, S: charge}}
      code: [SAC02, SAC04, ITA14, ITA03]
      description: [SAC15, ITA13]
      amount: {from: [SAC05, ITA07], type: amount}
      percent: [SAC07, ITA09]
      rate: [SAC08, ITA06]
  taxes:
    each: [TXI, SAC/TXI, ITA/TXI]
    fields:
      code: TXI01
      amount: {from: TXI02, type: amount}
      percent: TXI03
  # What is neither an allowance nor a charge, such as a request for tickets or hangers.
  services:
    each: [SAC(01!=A|C|P|S), ITA(01!=A|C|P|S)]
    fields:
      indicator: {from: [SAC01, ITA01], default: N}
      code: [SAC02, ITA14]
      agency: [SAC03, ITA02]
      agencyCode: [SAC04, ITA03]
      reference: [SAC13, ITA05]
      description: [SAC15, ITA13]
      amount: {from: [SAC05, ITA07], type: amount}
  prices:
    each: CTP
    fields:
      code: CTP02
      price: {from: CTP03, type: amount}
      tradeClass: CTP01
      quantity: CTP04
      unit: CTP05
      multiplierCode: CTP06
      multiplier: CTP07
      amount: {from: CTP08, type: amount}
      basis: CTP09
  itemIds:
    each: LIN(pairs=02)
    fields: {type: {from: LIN02, codes: productIdType, unknown: ignore}, code: LIN02, value: LIN03}
  routing:
    each: TD5
    fields: {carrier: TD503, carrierIdType: TD502, method: TD504, description: TD505, serviceLevel: TD512}
  schedules:
    each: SCH
    fields: {quantity: SCH01, unit: SCH02, code: SCH05, date: SCH06, time: SCH07}
  locations:
    each: SDQ(pairs=03)
    fields: {id: SDQ03, idType: SDQ02, quantity: SDQ04, unit: SDQ01}
  responses:
    each: ACK
    fields: {status: ACK01, quantity: ACK02, unit: ACK03, dateCode: ACK04, date: ACK05, dates: {use: dates}}
  # What a line has in the 850, 855, 860 and 865 alike.
  orderDetails:
    fields:
      description: {from: PID05, take: join}
      pack: {from: PO401, type: integer}
      notes: {from: [MSG01, MTX02, N9/MSG01, N9/MTX02, NTE02], take: all}
      references: {use: references}
      dates: {use: dates}
      parties: {use: parties}
      prices: {use: prices, each: [CTP, SAC/CTP]}
      charges: {use: charges}
      services: {use: services}
      taxes: {use: taxes}
      schedules: {use: schedules}
      locations: {use: locations}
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
          charges: {use: charges}
          services: {use: services}
          productIds:
            each: SLN(pairs=09)
            fields: {type: {from: SLN09, codes: productIdType, unknown: ignore}, code: SLN09, value: SLN10}
  orderLines:
    use: orderDetails
    each: PO1
    fields:
      number: PO101
      quantity: PO102
      unit: PO103
      unitPrice: {from: PO104, type: amount}
      priceBasis: PO105
      productIds:
        each: PO1(pairs=06)
        fields: {type: {from: PO106, codes: productIdType, unknown: ignore}, code: PO106, value: PO107}
  changedLines:
    use: orderDetails
    each: POC
    fields:
      number: POC01
      change: POC02
      quantity: POC03
      # POC04 is one number until 6010, and from then on a composite that begins with the original quantity.
      quantityIncrease: POC04.2
      quantityDecrease: POC04.3
      quantityRevised: POC04.4
      quantityOriginal: [POC04.1(04.2!=), POC04.1(04.3!=), POC04.1(04.4!=)]
      quantityLeft: [POC04.1(04.2=&04.3=&04.4=&04.5=&04.6=), POC04.6]
      unit: POC05
      unitPrice: {from: POC06, type: amount}
      priceBasis: POC07
      productIds:
        each: POC(pairs=08)
        fields: {type: {from: POC08, codes: productIdType, unknown: ignore}, code: POC08, value: POC09}
  forecasts:
    each: [FST, SDP/FST]
    fields:
      quantity: FST01
      commitment: {from: FST02, codes: {C: firm, D: planning, A: immediate}, unknown: keep}
      timing: FST03
      date: FST04
      endDate: FST05
      time: FST07
      referenceType: FST08
      reference: FST09
      locations: {use: locations}
  shipped:
    each: SHP
    fields: {code: SHP01, quantity: SHP02, dateCode: SHP03, date: SHP04, endDate: SHP06, references: {use: references}}

write:
  fill: {PID01: F, LX01: $position, CUR01: BY, PER01: IC, G6101: IC}
