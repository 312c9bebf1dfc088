# What UBL's documents have in common. UBL says what a thing is by the name of its element, so `code` holds that.
namespaces:
  cac: "urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2"
  cbc: "urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2"

codes:
  partyRole:
    AccountingSupplierParty: seller
    AccountingCustomerParty: buyer
    SellerSupplierParty: supplier
    PayeeParty: payee
    DeliveryParty: shipTo
    DeliveryLocation: shipTo
    ConsignorParty: shipper
    ConsigneeParty: consignee
    CarrierParty: carrier
  referenceType:
    OrderReference: purchaseOrder
    InvoiceDocumentReference: originalInvoice
    ContractDocumentReference: contract
    DespatchDocumentReference: shipment
    Shipment: shipment
    BuyerReference: customerReference
  dateType: {ActualDeliveryDate: delivered, ActualDespatchDate: shipped}
  productIdType: {BuyersItemIdentification: buyerItem, SellersItemIdentification: vendorItem,
                  ManufacturersItemIdentification: manufacturerPart}

parts:
  party:
    fields:
      role: {from: local-name(), codes: partyRole, unknown: ignore}
      code: local-name()
      name: [.//cac:PartyName/cbc:Name, .//cac:PartyLegalEntity/cbc:RegistrationName, cbc:Name]
      id: [.//cac:PartyIdentification/cbc:ID, .//cbc:EndpointID, cbc:ID]
      idType: [.//cac:PartyIdentification/cbc:ID/@schemeID, .//cbc:EndpointID/@schemeID, cbc:ID/@schemeID]
      taxId:
        - .//cac:PartyTaxScheme[normalize-space(cac:TaxScheme/cbc:ID) = 'VAT']/cbc:CompanyID
        - .//cac:PartyTaxScheme/cbc:CompanyID
      street:
        from:
          - normalize-space(concat((.//cac:PostalAddress | cac:Address)/cbc:StreetName, ' ',
            (.//cac:PostalAddress | cac:Address)/cbc:BuildingNumber))
          - (.//cac:PostalAddress | cac:Address)/cbc:AdditionalStreetName
          - (.//cac:PostalAddress | cac:Address)/cac:AddressLine/cbc:Line
        take: all
      city: (.//cac:PostalAddress | cac:Address)/cbc:CityName
      state:
        - (.//cac:PostalAddress | cac:Address)/cbc:CountrySubentityCode
        - (.//cac:PostalAddress | cac:Address)/cbc:CountrySubentity
      postalCode: (.//cac:PostalAddress | cac:Address)/cbc:PostalZone
      country: (.//cac:PostalAddress | cac:Address)/cac:Country/cbc:IdentificationCode
      contacts:
        each: .//cac:Contact
        fields: {name: cbc:Name, phone: cbc:Telephone, email: cbc:ElectronicMail}
  references:
    each: >-
      cac:OrderReference | cac:OrderLineReference/cac:OrderReference | cac:BillingReference/* | cbc:BuyerReference
      | cac:Shipment | cac:Shipment/cac:Consignment | cac:*[contains(local-name(), 'DocumentReference')]
    fields:
      type: {from: local-name(), codes: referenceType, unknown: ignore}
      code: local-name()
      value: [cbc:ID, self::cbc:BuyerReference]
      description: [cbc:DocumentDescription, cbc:DocumentType]
  dates:
    each: >-
      cbc:TaxPointDate | cac:InvoicePeriod/cbc:StartDate | cac:InvoicePeriod/cbc:EndDate
      | cac:Delivery/cbc:ActualDeliveryDate | cac:Shipment/cac:Delivery/cbc:ActualDeliveryDate
      | cac:Delivery/cac:Despatch/cbc:ActualDespatchDate
    fields:
      type: {from: local-name(), codes: dateType, unknown: ignore}
      code: local-name()
      date: {from: ., type: date}
  charges:
    each: [cac:AllowanceCharge, "*/cbc:PayableRoundingAmount[. != 0]"]
    fields:
      kind: {from: cbc:ChargeIndicator, codes: chargeIndicator, default: charge}
      code: [cbc:AllowanceChargeReasonCode, local-name(self::cbc:PayableRoundingAmount)]
      description: cbc:AllowanceChargeReason
      amount: {from: [cbc:Amount, self::cbc:PayableRoundingAmount], type: amount}
      currency: cbc:Amount/@currencyID
      percent: {from: cbc:MultiplierFactorNumeric, type: decimal}
      base: {from: cbc:BaseAmount, type: amount}
  money:
    fields: {amount: {from: ., type: amount}, currency: "@currencyID"}
  tax:
    each: >-
      (cac:TaxTotal | cac:WithholdingTaxTotal)/cac:TaxSubtotal
      | (cac:TaxTotal | cac:WithholdingTaxTotal)[not(cac:TaxSubtotal)]
    fields:
      code: cac:TaxCategory/cac:TaxScheme/cbc:ID
      category: cac:TaxCategory/cbc:ID
      amount: {from: cbc:TaxAmount, type: amount}
      percent: {from: [cac:TaxCategory/cbc:Percent, cbc:Percent], type: decimal}
      currency: cbc:TaxAmount/@currencyID
      role:
        from: local-name(ancestor-or-self::cac:WithholdingTaxTotal | self::cac:TaxTotal)
        codes: {WithholdingTaxTotal: withheld, TaxTotal: total}
