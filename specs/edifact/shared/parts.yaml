# Fields and groups of fields that many EDIFACT specs `use`.
parts:
  kind: {from: BGM03, codes: messageKind, default: original}
  issued: {from: DTM01(01=137), type: date}
  currency: {from: [CUX01.2(01.1=2), CUX01.2]}
  notes: {from: [FTX04.1, FTX04.2, FTX04.3, FTX04.4, FTX04.5], take: all}
  description: {from: [IMD03.4, IMD03.5], take: join}
  # A net price goes before a gross one. A retail or other price that is only for information is neither.
  unitPrice: {from: [PRI01.2(01=AAA|INV|CAL), PRI01.2(01=AAB|INF|)], type: amount}
  pricePer: {from: [PRI01.5(01=AAA|INV|CAL), PRI01.5(01=AAB|INF|)], type: decimal}
  lineAmount: {from: [MOA01.2(01=203), MOA01.2(01=66|38), TAX/MOA01.2(01=203)], type: amount}
  weight: {from: [MEA03.2(02=AAB|AAD|G), CNT01.2(01=7)], type: decimal}
  weightUnit:
    from: [MEA03.1(02=AAB|AAD|G), CNT01.3(01=7)]
    codes: {KGM: kg, LBR: lb}
    unknown: keep
  parties:
    each: NAD
    fields:
      role: {from: NAD01, codes: partyRole, unknown: ignore}
      code: NAD01
      name: NAD04.1
      additionalNames: {from: [NAD04.2, NAD04.3, NAD04.4, NAD04.5], take: all}
      id: NAD02.1
      idType: NAD02.3
      street: {from: [NAD05.1, NAD05.2, NAD05.3, NAD05.4], take: all}
      city: NAD06
      state: [NAD07.1, NAD07.4]
      postalCode: NAD08
      country: NAD09
      addressLines: {from: [NAD03.1, NAD03.2, NAD03.3, NAD03.4, NAD03.5], take: all}
      contacts: {use: contacts}
      references: {use: references}
      places: {use: places}
      accounts: {use: accounts}
  accounts:
    each: FII
    fields:
      code: FII01
      number: FII02.1
      holder: FII02.2
      bank: [FII03.1, FII03.4]
      bankName: FII03.7
  contacts:
    each: CTA
    fields:
      code: CTA01
      name: [CTA02.2, CTA02.1]
      phone: [COM01.1(01.2=TE), COM01.1(01.2=AL)]
      email: COM01.1(01.2=EM)
  references:
    each: RFF
    fields:
      type: {from: RFF01.1, codes: referenceType, unknown: ignore}
      code: RFF01.1
      value: RFF01.2
      line: RFF01.3
      date: [DTM01(01=171), DTM01]
      timeZone: {from: [DTM01.2(01=171), DTM01.2], type: zone}
  dates:
    each: DTM
    fields:
      type: {from: DTM01.1, codes: dateType, unknown: ignore}
      code: DTM01.1
      date: DTM01(01.3!=616|610)
      timeZone: {from: DTM01.2, type: zone}
      week: DTM01.2(01.3=616)
      month: DTM01.2(01.3=610)
  places:
    each: LOC
    fields:
      type: {from: LOC01, codes: placeType, unknown: ignore}
      code: LOC01
      id: LOC02.1
      name: LOC02.4
      quantities: {use: quantities}
      dates: {use: dates}
  productIds:
    each: [LIN(03.1!=), PIA(repeats=02)]
    fields:
      type: {from: [LIN03.2, PIA02.2], codes: productIdType, unknown: ignore}
      code: [LIN03.2, PIA02.2]
      value: [LIN03.1, PIA02.1]
  quantities:
    each: QTY
    fields:
      type: {from: QTY01.1, codes: quantityType, unknown: ignore}
      code: QTY01.1
      quantity: {from: QTY01.2, type: decimal}
      unit: QTY01.3
  scheduled:
    each: QTY
    fields:
      type: {from: QTY01.1, codes: quantityType, unknown: ignore}
      code: QTY01.1
      quantity: {from: QTY01.2, type: decimal}
      unit: QTY01.3
      commitment: {from: SCC01, codes: commitment, unknown: keep}
      frequency: SCC03.1
      dates: {use: dates}
      references: {use: references}
  schedules:
    each: SCC
    fields:
      commitment: {from: SCC01, codes: commitment, unknown: keep}
      frequency: SCC03.1
      quantities: {use: scheduled}
  differences:
    each: [QVR, QVA]
    fields:
      quantity: {from: [QVR01.1, QVA01.1], type: decimal}
      of: [QVR01.2, QVA01.2]
      code: [QVR02, QVA02]
      reason: [QVR03.1, QVA03.1]
  prices:
    each: PRI
    fields:
      code: PRI01.1
      price: {from: PRI01.2, type: amount}
      type: PRI01.4
      per: {from: PRI01.5, type: decimal}
      unit: PRI01.6
  amounts:
    each: MOA
    fields:
      code: MOA01.1
      amount: {from: MOA01.2, type: amount}
      currency: MOA01.3
  measurements:
    each: MEA
    fields:
      purpose: MEA01
      code: MEA02.1
      value: {from: MEA03.2, type: decimal}
      unit: MEA03.1
  terms:
    each: [PAT, PYT]
    fields:
      code: [PAT01, PYT01]
      countedFrom: [PAT03.1, PYT03]
      discountPercent: PCD01.2(01=12|1)
      discountDate: {from: DTM01(01=12), type: date}
      discountDays: {from: [PAT03.4(01=22&03.3=D|CD), PYT06(01=22&05=D|CD)], type: integer}
      dueDate: {from: DTM01(01=13|140), type: date}
      netDays: {from: [PAT03.4(01!=22|20&03.3=D|CD), PYT06(01!=22|20&05=D|CD)], type: integer}
      discount: {from: MOA01.2(01=21|52), type: amount}
      description: {from: [PAT02.4, PAT02.5, PYT02.4], take: join}
  charges:
    each: ALC(01!=N|V|W)
    fields:
      kind: {from: ALC01, codes: chargeKind, unknown: ignore}
      code: [ALC05.1, ALC02.2]
      description: {from: [ALC05.4, ALC05.5], take: join}
      amount: {from: [MOA01.2(01=8|23|204), MOA01.2(01=21|52|64|106|131)], type: amount}
      percent: PCD01.2(01=3|1|2)
      rate: RTE01.2
      rateCode: RTE01.1
  # What is neither an allowance nor a charge, such as a request for labels.
  services:
    each: ALC(01=N)
    fields:
      code: ALC05.1
      reference: ALC02.1
      description: {from: [ALC05.4, ALC05.5], take: join}
  taxes:
    each: TAX
    fields:
      function: TAX01
      code: TAX02.1
      category: TAX06
      amount: {from: MOA01.2(01=124|150|161), type: amount}
      messageTotal: {from: MOA01.2(01=176), type: amount}
      percent: TAX05.4
      taxable: {from: MOA01.2(01=125), type: amount}
  deliveryTerms:
    in: TOD
    fields:
      code: TOD03.1
      description: TOD03.4
      places: {use: places}
  transport:
    each: TDT
    fields:
      stage: TDT01
      journey: TDT02
      mode: TDT03.1
      means: TDT04.1
      carrier: TDT05.1
      carrierName: TDT05.4
      vehicle: TDT08.1
      vehicleName: TDT08.4
      references: {use: references}
      dates: {use: dates}
      places: {use: places}
  equipment:
    each: EQD
    fields:
      code: EQD01
      number: EQD02.1
      type: EQD03.1
      seals: {from: SEL01, take: all}
      measurements: {use: measurements}
  identities:
    each: GIN
    fields:
      code: GIN01
      # The second component makes a range of the first.
      values: {from: [GIN02.1, GIN03.1, GIN04.1, GIN05.1, GIN06.1], take: all}
      rangeEnds: {from: [GIN02.2, GIN03.2, GIN04.2, GIN05.2, GIN06.2], take: all}
  marks:
    each: PCI
    fields:
      code: PCI01
      values:
        from: [PCI02.1, PCI02.2, PCI02.3, PCI02.4, PCI02.5, PCI02.6, PCI02.7, PCI02.8, PCI02.9, PCI02.10]
        take: all
      identities: {use: identities}
      references: {use: references}
      dates: {use: dates}
      quantities: {use: quantities}
  packages:
    each: PAC
    fields:
      count: {from: PAC01, type: integer}
      type: PAC03.1
      measurements: {use: measurements}
      quantities: {use: quantities}
      differences: {use: differences}
      marks: {use: marks}
  hazards:
    each: DGS
    fields:
      regulation: DGS01
      class: DGS02.1
      unNumber: DGS03.1
      packingGroup: DGS05
      notes: {use: notes}
      contacts: {use: contacts}
  goods:
    each: GID
    fields:
      number: GID01
      description: {from: [FTX04.1(01=AAA), FTX04.2(01=AAA), FTX04.3(01=AAA), FTX04.4(01=AAA), FTX04.5(01=AAA)], take: join}
      quantity: {from: GID02.1, type: decimal}
      packaging: GID02.2
      weight: {use: weight}
      weightUnit: {use: weightUnit}
      measurements: {use: measurements}
      dimensions:
        each: DIM
        fields:
          code: DIM01
          unit: DIM02.1
          length: DIM02.2
          width: DIM02.3
          height: DIM02.4
      temperature: TMP02.1(01=2)
      temperatureUnit: TMP02.2(01=2)
      handling: {from: HAN01.1, take: all}
      equipment: {from: SGP01.1, take: all}
      productIds: {use: productIds, each: PIA}
      references: {use: references}
      parties: {use: parties}
      marks: {use: marks}
      hazards: {use: hazards}
      charges: {use: freightCharges}
  freightCharges:
    each: TCC
    fields:
      code: TCC01.1
      description: TCC01.4
      amount: {from: MOA01.2(01=23|64), type: amount}
      currency: MOA01.3(01=23|64)
      rate: PRI01.2(01=INV|AAA|CAL)
