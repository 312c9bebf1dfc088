title: Purchase order
standard: edifact
document: ORDERS
version: D:96A:UN

layout: >-
  BGM! DTM+ PAI ALI IMD FTX GIR (RFF DTM) (AJT FTX)
  (NAD LOC FII (RFF DTM) (DOC DTM) (CTA COM))
  (TAX MOA LOC) (CUX PCD DTM) (PAT DTM PCD MOA GIR RJL) (PYT DTM PCD MOA GIR RJL) (TDT (LOC DTM)) (TOD LOC)
  (PAC MEA (PCI RFF DTM GIN)) (EQD HAN MEA FTX) (SCC FTX RFF (QTY DTM)) (API DTM RNG) (APR DTM RNG)
  (ALC ALI DTM (QTY RNG) (PCD RNG) (MOA RNG) (RTE RNG) (TAX MOA))
  (RCS RFF DTM FTX) (DGS FTX (CTA COM)) (EFI CED COM RFF DTM QTY)
  (LIN PIA IMD MEA QTY PCD ALI DTM MOA GIS GEI GIN GIR QVA QVR DOC PAI MTD FTX (CCI CAV MEA)
    (PAT DTM PCD MOA GIR) (PYT DTM PCD MOA GIR) (AJT FTX) (PRI CUX API APR RNG DTM) (RFF DTM GIS GEI MOA)
    (PAC MEA QTY DTM (RFF DTM) (PCI RFF DTM GIN)) (LOC QTY PCD DTM QTY STS) (TAX MOA LOC)
    (NAD LOC FII (RFF DTM) (DOC DTM) (CTA COM) (QTY DTM STS))
    (ALC ALI DTM (QTY RNG) (PCD RNG) (MOA RNG) (RTE RNG) (TAX MOA))
    (TDT (LOC DTM)) (TOD LOC) (EQD HAN MEA FTX) (SCC FTX RFF (QTY DTM))
    (RCS RFF DTM FTX) (STG (QTY MOA)) (DGS FTX (CTA COM)) (EFI CED COM RFF DTM QTY))
  (UNS! MOA CNT (ALC ALI MOA))

identifiers: [purchaseOrder, references.value]
ties: {subject: order, order: [purchaseOrder]}
business_key: [$receiver, kind, purchaseOrder]
recurring: [change, cancellation]
counts: {UNS/CNT01.2(01=2): LIN}
write:
  always: {UNS01: S}
  fill: {BGM01.1: "220", CUX01.3: "9"}

fields:
  purchaseOrder: {from: BGM02.1, required: true}
  orderDate: {from: [DTM01(01=137), DTM01(01=4)], type: date}
  kind: {use: kind}
  purpose: BGM03
  noReplyReason: {from: BGM03, codes: functionWithNoReply, unknown: ignore}
  orderType: BGM01.1
  contract: RFF01.2(01=CT)
  currency: {use: currency}
  total: {from: UNS/MOA01.2(01=86|128), type: amount}
  paymentMethod: {from: TOD02, codes: paymentMethod, unknown: keep}
  deliveryTerms: {use: deliveryTerms}
  notes: {use: notes}
  terms: {use: terms}
  parties: {use: parties}
  references: {use: references}
  dates: {use: dates, each: DTM(01!=137)}
  transport: {use: transport}
  schedules: {use: schedules}
  lines:
    each: LIN
    fields:
      number: LIN01
      actionCode: LIN02
      description: {use: description}
      quantity: {from: [QTY01.2(01=21), QTY01.2(01=1)], type: decimal}
      unit: [QTY01.3(01=21), QTY01.3(01=1)]
      unitPrice: {use: unitPrice}
      pricePer: {use: pricePer}
      amount: {use: lineAmount}
      productIds: {use: productIds}
      prices: {use: prices}
      quantities: {use: quantities}
      measurements: {use: measurements}
      notes: {use: notes}
      references: {use: references}
      dates: {use: dates}
      parties: {use: parties}
      places: {use: places}
      packages: {use: packages}
      schedules: {use: schedules}
      charges: {use: charges}
      services: {use: services}
      taxes: {use: taxes}
  charges: {use: charges, each: [ALC(01!=N), UNS/ALC(01!=N)]}
  services: {use: services}
  taxes: {use: taxes}
  amounts: {use: amounts, each: UNS/MOA(01!=86|128)}
