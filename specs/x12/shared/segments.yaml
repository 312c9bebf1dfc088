# The X12 elements that specs map or check: `position: type, greatest length, ! if mandatory, name`.
# Lengths are the greatest of any release, and `!` stands only where every release has it.
# `?` marks a value that only informs: if it cannot be read, it is a warning and is left out of the data.
segments:
  ACK:
    name: line acknowledgement
    01: ID 2 ! status
    02: R quantity
    03: ID 2 unit
    04: ID 3 kind of date
    05: DT date
  AMT:
    name: monetary amount
    01: ID 3 ! kind of amount
    02: R ! amount
  AT8:
    name: weight and quantity
    01: ID 2 kind of weight
    02: ID 1 weight unit
    03: R ? weight
    04: N0 ? loose pieces
    05: N0 ? handling units
    07: R ? volume
  B3:
    name: start of a carrier's invoice
    01: ID 1 shipment qualifier
    02: AN 22 ! invoice number
    03: AN 30 shipment id
    04: ID 2 ! method of payment
    05: ID 1 weight unit
    06: DT ! billing date
    07: N2 ! net amount due
    08: ID 2 correction indicator
    09: DT delivery date
    10: ID 3 kind of delivery date
    11: ID 4 ! carrier's SCAC
    12: DT date
  BIG:
    name: start of an invoice
    01: DT ! invoice date
    02: AN 22 ! invoice number
    03: DT order date
    04: AN 22 purchase order number
    07: ID 2 type of invoice
    08: ID 2 purpose
    10: AN 22 original invoice number
  C3:
    name: currency
    01: ID 3 ! billing currency
    02: R exchange rate
  CAD:
    name: carrier
    04: ID 4 carrier's SCAC
    05: AN 35 routing
  CD3:
    name: package
    02: R ? weight
  CTP:
    name: price
    02: ID 3 kind of price
    03: R price
    04: R ? quantity
    05.1: ID 2 unit
    07: R ? multiplier
    08: R ? amount
  CTT:
    name: totals
    01: N0 ! ? number of lines
    02: R ? hash total
  CUR:
    name: currency
    01: ID 3 ! whose currency
    02: ID 3 ! currency
    03: R exchange rate
  DTM:
    name: date and time
    01: ID 3 ! kind of date
    02: DT date
    03: TM time
    04: ID 2 time zone
  FOB:
    name: freight terms
    01: ID 2 ! method of payment
  FST:
    name: forecast
    01: R ! quantity
    02: ID 1 ! commitment
    03: ID 1 ! timing
    04: DT ! date
    05: DT end date
    07: TM time
  G61:
    name: contact
    01: ID 2 ! role
    02: AN 60 ! name
    03: ID 2 kind of number
    04: AN 2048 number or address
  G62:
    name: date and time
    01: ID 2 kind of date
    02: DT date
    03: ID 2 kind of time
    04: TM time
    05: ID 2 time zone
  G69:
    name: description
    01: AN 45 ! description
  ISS:
    name: shipment summary
    01: R ? units shipped
    03: R ? weight
  IT1:
    name: invoice line
    01: AN 20 line number
    02: R quantity invoiced
    03: ID 2 unit
    04: R unit price
    05: ID 2 basis of the price
    06: ID 2 kind of product id
    07: AN 80 product id
  ITA:
    name: allowance or charge, in older releases
    01: ID 1 ! allowance or charge
    04: ID 2 ! method of handling
    06: R rate
    07: N2 amount
    09: R percent
    13: AN 80 description
  ITD:
    name: terms of sale
    01: ID 2 type of terms
    03: R discount percent
    04: DT discount due date
    05: N0 discount days
    06: DT due date
    07: N0 net days
    08: N2 discount amount
    12: AN 80 description
  K1:
    name: remarks
    01: AN 30 ! remark
    02: AN 30 remark
  L0:
    name: quantity and weight
    01: N0 ? line number
    02: R quantity billed
    04: R weight
    06: R ? volume
    08: N0 pieces
    09: ID 3 packaging
    11: ID 1 weight unit
  L1:
    name: rate and charge
    01: N0 ? line number
    02: R rate
    03: ID 2 basis of the rate
    04: N2 charge
    05: N2 advances
    06: N2 prepaid amount
    08: ID 3 charge code
    12: AN 25 description
  L11:
    name: reference
    01: AN 80 reference
    02: ID 3 kind of reference
    03: AN 80 description
  L3:
    name: total weight and charges
    01: R ? weight
    03: R rate
    05: N2 total charge
    06: N2 advances
    07: N2 prepaid amount
    09: R ? volume
    11: N0 ? pieces
    12: ID 1 weight unit
  L5:
    name: description of the goods
    01: N0 ? line number
    02: AN 50 description
    03: AN 30 commodity code
  L7:
    name: tariff
    01: N0 ? line number
    07: AN 5 freight class
  LIN:
    name: item
    01: AN 20 line number
    02: ID 2 ! kind of product id
    03: AN 80 ! product id
  LX:
    name: line
    01: N0 ! line number
  M7:
    name: seals
    01: AN 15 ! seal number
  MAN:
    name: marks and numbers
    01: ID 2 ! kind of mark
    02: AN 48 ! mark
  MSG:
    name: message
    01: AN 264 ! text
  MTX:
    name: text
    02: AN 4096 text
  N1:
    name: party
    01: ID 3 ! role
    02: AN 60 name
    03: ID 2 kind of id
    04: AN 80 id
  N2:
    name: more of the name
    01: AN 60 ! name
    02: AN 60 name
  N3:
    name: street address
    01: AN 55 ! address
    02: AN 55 address
  N4:
    name: city and country
    01: AN 30 city
    02: ID 2 state or province
    03: ID 15 postal code
    04: ID 3 country
  N7:
    name: equipment
    01: AN 4 equipment initial
    02: AN 15 ! equipment number
    03: R ? weight
    11: ID 2 type of equipment
  N9:
    name: reference
    01: ID 3 ! kind of reference
    02: AN 80 reference
    03: AN 45 description
    04: DT ? date
    05: TM ? time
  NTE:
    name: note
    01: ID 3 kind of note
    02: AN 80 ! text
  OID:
    name: order
    01: AN 80 reference
    02: AN 22 purchase order number
  PER:
    name: contact
    01: ID 2 ! role
    02: AN 60 name
    03: ID 2 kind of number
    04: AN 2048 number or address
  PID:
    name: product description
    01: ID 1 ! kind of description
    05: AN 80 description
  PO1:
    name: order line
    01: AN 20 line number
    02: R quantity
    03: ID 2 unit
    04: R unit price
    05: ID 2 basis of the price
    06: ID 2 kind of product id
    07: AN 80 product id
  PO4:
    name: packing
    01: N0 ? pack
  POC:
    name: changed line
    01: AN 20 line number
    02: ID 2 ! kind of change
    03: R quantity ordered
    04.1: R quantity left to receive
    04.2: R increase
    04.3: R decrease
    04.4: R revised quantity
    04.6: R quantity left to receive
    05.1: ID 2 unit
    06: R unit price
  QTY:
    name: quantity
    01: ID 2 ! kind of quantity
    02: R quantity
    03.1: ID 2 unit
  REF:
    name: reference
    01: ID 3 ! kind of reference
    02: AN 80 reference
    03: AN 80 description
  S5:
    name: stop
    01: N0 ! stop number
    02: ID 2 ! reason for the stop
    03: R ? weight
  SAC:
    name: allowance or charge
    01: ID 1 ! allowance or charge
    02: ID 4 charge code
    05: N2 amount
    07: R percent
    08: R rate
    15: AN 80 description
  SCH:
    name: schedule
    01: R ! quantity
    02: ID 2 ! unit
    05: ID 3 ! kind of date
    06: DT ! date
    07: TM time
  SDP:
    name: delivery pattern
    01: ID 2 ! days
  SDQ:
    name: quantities by location
    01: ID 2 ! unit
    03: AN 80 ! location
    04: R ! quantity
  SHP:
    name: shipped or received so far
    02: R quantity
    04: DT date
    06: DT end date
  SLN:
    name: subline
    01: AN 20 ! line number
    03: ID 1 ! relationship
    04: R quantity
    05.1: ID 2 unit
    06: R unit price
  SPO:
    name: purchase order
    01: AN 22 ! purchase order number
  TD5:
    name: routing
    03: AN 80 carrier
    05: AN 35 routing
  TDS:
    name: invoice total
    01: N2 ! total
    02: N2 amount that the discount is worked on
    03: N2 amount due by the discount date
    04: N2 discount
  TXI:
    name: tax
    01: ID 2 ! type of tax
    02: R amount
    03: R percent
  UIT:
    name: unit
    01.1: ID 2 ! unit
    02: R unit price
  W03:
    name: shipment total
    01: R ! quantity
    02: R ? weight
  W06:
    name: start of a shipping advice
    01: ID 1 ! type of report
    02: AN 22 depositor's order number
    03: DT date
    04: AN 30 shipment id
    06: AN 22 purchase order number
  W27:
    name: carrier
    01: ID 2 ! method of transport
    02: ID 4 carrier's SCAC
