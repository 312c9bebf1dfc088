# The EDIFACT elements that specs map or check: `position: type, greatest length, ! if mandatory, name`.
# Lengths are the greatest of any directory from D93A to D16B, and `!` stands only where all of them have it.
# `?` marks a value that only informs: if it cannot be read, it is a warning and is left out of the data.
segments:
  AJT:
    name: reason for a change
    01: an 3 ! reason
  ALC:
    name: allowance or charge
    01: an 3 ! allowance or charge
    02.1: an 35 number
    05.1: an 3 kind of service
    05.4: an 35 description
  ALI:
    name: origin and conditions
    01: an 3 country of origin
  BGM:
    name: start of the message
    01.1: an 3 kind of document
    02.1: an 70 document number
    03: an 3 function
  CDI:
    name: condition of the goods
    01: an 3 ! what is described
    02.1: an 17 condition
    02.4: an 70 description
  CNI:
    name: consignment
    01: n ? position
    02.1: an 70 consignment number
  CNT:
    name: control total
    01.1: an 3 ! kind of total
    01.2: n ! ? total
    01.3: an 8 unit
  COM:
    name: contact number
    01.1: an 512 ! number or address
    01.2: an 3 ! channel
  CPI:
    name: who pays the charges
    01.1: an 3 kind of charges
    03: an 3 prepaid or collect
  CPS:
    name: level of packing
    01: an 35 ! level's number
    02: an 35 parent's number
    03: an 3 kind of level
  CTA:
    name: contact
    01: an 3 function
    02.1: an 17 department's id
    02.2: an 256 name
  CUX:
    name: currency
    01.2: an 3 currency
    02.2: an 3 second currency
    03: n exchange rate
  DGS:
    name: dangerous goods
    01: an 3 regulation
    02.1: an 7 hazard class
    03.1: an 4 UN number
    05: an 3 packing group
  DIM:
    name: dimensions
    01: an 3 ! what is measured
    02.1: an 8 ! unit
    02.2: n ? length
    02.3: n ? width
    02.4: n ? height
  DOC:
    name: document
    01.1: an 3 kind of document
    02.1: an 70 document number
  DTM:
    name: date or time
    01: dtm date or time
    01.1: an 3 ! kind of date
  EQD:
    name: equipment
    01: an 3 ! kind of equipment
    02.1: an 17 equipment number
    03.1: an 10 size and type
  FII:
    name: bank account
    01: an 3 ! whose bank
    02.1: an 35 account number
    02.2: an 35 account holder
    03.1: an 11 bank's code
  FTX:
    name: free text
    01: an 3 ! subject
    04.1: an 512 text
    04.2: an 512 text
    04.3: an 512 text
    04.4: an 512 text
    04.5: an 512 text
  GEI:
    name: start of a section
  GID:
    name: goods item
    01: an 6 item's number
    02.1: n number of packages
    02.2: an 17 type of package
  GIN:
    name: identity numbers
    01: an 3 ! kind of number
    02.1: an 35 ! number
  GIR:
    name: related identity numbers
    01: an 3 ! kind of set
    02.1: an 35 ! number
    02.2: an 3 kind of number
  GIS:
    name: start of a section
  HAN:
    name: handling
    01.1: an 3 instruction
    01.4: an 512 description
  IMD:
    name: description of the item
    01: an 3 form of description
    03.4: an 256 description
    03.5: an 256 description
  LIN:
    name: line item
    01: an 6 line number
    02: an 3 action
    03.1: an 35 item's id
    03.2: an 3 kind of id
  LOC:
    name: place
    01: an 3 ! kind of place
    02.1: an 35 place's id
    02.4: an 256 place's name
  MEA:
    name: measurement
    01: an 3 ! purpose
    02.1: an 3 what is measured
    03.1: an 8 unit
    03.2: n ? value
  MOA:
    name: monetary amount
    01.1: an 3 ! kind of amount
    01.2: n amount
    01.3: an 3 currency
  NAD:
    name: name and address
    01: an 3 ! party's role
    02.1: an 35 party's id
    04.1: an 70 name
    05.1: an 35 street
    06: an 35 city
    08: an 17 postal code
    09: an 3 country
  PAC:
    name: packages
    01: n number of packages
    03.1: an 17 type of package
  PAI:
    name: payment instructions
    01.3: an 3 means of payment
  PAT:
    name: payment terms
    01: an 3 ! kind of terms
    02.4: an 35 description
    02.5: an 35 description
    03.4: n number of periods
  PCD:
    name: percentage
    01.1: an 3 ! kind of percentage
    01.2: n percentage
  PCI:
    name: marks on packages
    01: an 3 kind of marks
    02.1: an 35 marks
  PIA:
    name: further item ids
    01: an 3 ! purpose of the ids
    02.1: an 35 item's id
    02.2: an 3 kind of id
  PRI:
    name: price
    01.1: an 3 kind of price
    01.2: n price
    01.5: n quantity that the price is for
  PYT:
    name: payment terms
    01: an 3 ! kind of terms
    02.4: an 35 description
    06: n number of periods
  QTY:
    name: quantity
    01.1: an 3 ! kind of quantity
    01.2: n ! quantity
    01.3: an 8 unit
  QVA:
    name: difference in quantity
    01.1: n difference
    02: an 3 nature of the difference
  QVR:
    name: difference in quantity
    01.1: n difference
    02: an 3 nature of the difference
  RFF:
    name: reference
    01.1: an 3 ! kind of reference
    01.2: an 70 reference
    01.3: an 6 line number
  RTE:
    name: rate
    01.1: an 3 ! kind of rate
    01.2: n ! rate
  SCC:
    name: schedule
    01: an 3 ! commitment
    03.1: an 3 frequency
  SEL:
    name: seal
    01: an 35 seal number
  SEQ:
    name: delivery sequence
    01: an 3 action
    02.1: an 10 sequence number
  SGP:
    name: goods in equipment
    01.1: an 17 equipment number
    02: n ? number of packages
  STS:
    name: status
    01.1: an 3 kind of status
    02.1: an 3 status
    02.4: an 35 description
    03.1: an 3 reason
  TAX:
    name: tax
    01: an 3 ! tax, duty or fee
    02.1: an 3 kind of tax
    05.4: n rate
    06: an 3 category
  TCC:
    name: charge
    01.1: an 17 kind of charge
    01.4: an 26 description
  TDT:
    name: transport
    01: an 3 ! stage
    02: an 17 journey
    03.1: an 3 mode
    05.1: an 17 carrier's id
    05.4: an 35 carrier's name
  TMP:
    name: temperature
    01: an 3 ! kind of temperature
    02.1: n degrees
    02.2: an 8 unit
  TOD:
    name: terms of delivery
    02: an 3 method of payment
    03.1: an 3 terms
  TSR:
    name: service required
    01.1: an 3 contract condition
    02.1: an 3 service
    03.1: an 3 priority
  UCD:
    name: fault in an element
    01: an 3 ! error
    02.1: n ! element's position
    02.2: n component's position
  UCF:
    name: answer to a group
    01: an 14 ! group's reference
    04: an 3 ! action
  UCI:
    name: answer to an interchange
    01: an 14 ! interchange's reference
    02.1: an 35 ! its sender
    03.1: an 35 ! its recipient
    04: an 3 ! action
  UCM:
    name: answer to a message
    01: an 14 message's reference
    03: an 3 ! action
  UCS:
    name: fault in a segment
    01: n ! segment's position
    02: an 3 error
  UNS:
    name: start of a section
    01: an 1 ! section

rules:
  # The standard lets these two hold text, though we can map only a number.
  relax: [MEA03.2, TAX05.4]

# What the standard obliges of a segment that we write, where the data has no field for it.
write:
  fill: {FTX01: AAI, IMD01: F, PIA01: "1", TAX01: "7", TDT01: "20", PAT01: "1", PAT03.1(03.3=D): "5", MEA01: WT}
