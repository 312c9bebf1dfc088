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
  dates:
    each: DTM
    fields:
      type: {from: DTM01, codes: dateType, unknown: ignore}
      code: DTM01
      date: DTM02
      time: DTM03
  freightDates:
    each: G62
    fields:
      type: {from: G6201, codes: freightDateType, unknown: ignore}
      code: G6201
      date: G6202
      time: G6204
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
    each: SAC(01=A|C)
    fields:
      kind: {from: SAC01, codes: {A: allowance, C: charge}}
      code: SAC02
      description: SAC15
      amount: {from: SAC05, type: amount}
      percent: SAC07
      rate: SAC08
  taxes:
    each: TXI
    fields:
      code: TXI01
      amount: {from: TXI02, type: amount}
      percent: TXI03
