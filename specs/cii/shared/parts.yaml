# What both generations of the Cross Industry Invoice have in common.
codes:
  # Code list 1225. An original leaves the kind to the type code.
  cancelled: {"1": cancellation, "3": cancellation, "4": "", "5": "", "9": "", "43": ""}
  corrected: {"4": correction, "5": correction, "*": ""}
  partyRole:
    {SellerTradeParty: seller, BuyerTradeParty: buyer, ShipToTradeParty: shipTo, ShipFromTradeParty: shipFrom,
     PayeeTradeParty: payee, PayerTradeParty: payer, InvoiceeTradeParty: billTo, InvoicerTradeParty: invoiceIssuer}
  referenceType:
    {BuyerOrderReferencedDocument: purchaseOrder, SellerOrderReferencedDocument: vendorOrder,
     ContractReferencedDocument: contract, DespatchAdviceReferencedDocument: shipment,
     InvoiceReferencedDocument: originalInvoice}
  dateType: {ActualDeliverySupplyChainEvent: delivered, ActualDespatchSupplyChainEvent: shipped}
  productIdType: {BuyerAssignedID: buyerItem, SellerAssignedID: vendorItem}

# A date is read only in format 102, CCYYMMDD: a month or a week has as many digits as an old-style day.
parts:
  party:
    fields:
      role: {from: local-name(), codes: partyRole, unknown: ignore}
      code: local-name()
      name: ram:Name
      id: [ram:GlobalID, ram:ID]
      idType: [ram:GlobalID/@schemeID, ram:ID/@schemeID]
      taxId: ["ram:SpecifiedTaxRegistration/ram:ID[@schemeID = 'VA']", ram:SpecifiedTaxRegistration/ram:ID]
      street: {from: "ram:PostalTradeAddress/*[starts-with(local-name(), 'Line')]", take: all}
      city: ram:PostalTradeAddress/ram:CityName
      state: ram:PostalTradeAddress/ram:CountrySubDivisionName
      postalCode: ram:PostalTradeAddress/ram:PostcodeCode
      country: ram:PostalTradeAddress/ram:CountryID
      contacts:
        each: ram:DefinedTradeContact
        fields:
          name: [ram:PersonName, ram:DepartmentName]
          phone: ram:TelephoneUniversalCommunication/ram:CompleteNumber
          email: ram:EmailURIUniversalCommunication/ram:URIID
  reference:
    fields:
      type: {from: local-name(), codes: referenceType, unknown: ignore}
      code: [ram:ReferenceTypeCode, local-name()]
      value: [ram:IssuerAssignedID, ram:ID, ram:LineID]
      description: ram:Name
  event:
    fields:
      type: {from: local-name(), codes: dateType, unknown: ignore}
      code: local-name()
      date: {from: "ram:OccurrenceDateTime/*[not(@format != 102)]", type: date}
  charge:
    fields:
      kind: {from: ram:ChargeIndicator/*, codes: chargeIndicator, default: charge}
      code: [ram:ReasonCode, local-name(self::ram:RoundingAmount)]
      description: [ram:Reason, ram:Description]
      amount: {from: [ram:ActualAmount, ram:AppliedAmount, self::ram:RoundingAmount], type: amount}
      currency: ram:ActualAmount/@currencyID
      percent: {from: ram:CalculationPercent, type: decimal}
      base: {from: ram:BasisAmount, type: amount}
  money:
    fields: {amount: {from: ., type: amount}, currency: "@currencyID"}
  total:
    use: money
    fields:
      kind: {from: local-name(), codes: {AllowanceTotalAmount: allowance, ChargeTotalAmount: charge}}
      role: {default: total}
      code: local-name()
  # XRechnung writes a discount into the description, as #SKONTO#TAGE=10#PROZENT=2.00#.
  terms:
    fields:
      discountPercent:
        from:
          - ram:ApplicableTradePaymentDiscountTerms/ram:CalculationPercent
          - substring-before(substring-after(substring-after(ram:Description, '#SKONTO#'), '#PROZENT='), '#')
        type: decimal
      discountDays:
        from:
          - ram:ApplicableTradePaymentDiscountTerms/ram:BasisPeriodMeasure[@unitCode = 'DAY']
          - substring-before(substring-after(ram:Description, '#SKONTO#TAGE='), '#')
        type: integer
      dueDate: {from: "ram:DueDateDateTime/*[not(@format != 102)]", type: date}
      discount: {from: ram:ApplicableTradePaymentDiscountTerms/ram:ActualDiscountAmount, type: amount}
      description: {from: ram:Description, take: join}
  tax:
    fields:
      code: ram:TypeCode
      category: ram:CategoryCode
      amount: {from: ram:CalculatedAmount, type: amount}
      percent: {from: [ram:RateApplicablePercent, ram:ApplicablePercent], type: decimal}
      currency: ram:CalculatedAmount/@currencyID
      role: {from: ram:TypeCode, codes: {TOT: total, WHT: withheld}, unknown: ignore}
