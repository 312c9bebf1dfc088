title: Text message
standard: x12
document: "864"
group: TX

layout: BMG! DTM (N1 N2 N3 N4? REF PER) (MIT+ (N1 N2 N3 N4? REF PER) MSG MTX)

identifiers: [messages.reference, subject]
rules: {lines: [MSG, MTX]}

parts:
  addressees: {use: parties, fields: {references: {use: references}}}

fields:
  subject: BMG02
  kind: {from: BMG01, codes: purpose, default: original}
  purpose: BMG01
  typeCode: BMG03
  dates: {use: dates}
  parties: {use: addressees}
  messages:
    each: MIT
    fields:
      reference: MIT01
      subject: MIT02
      parties: {use: addressees}
      lines: {from: [MSG01, MTX02], take: all}

segments:
  BMG:
    name: start of a text message
    01: ID 2 ! purpose
    02: AN 80 subject
  MIT:
    name: message
    01: AN 80 ! reference
    02: AN 80 subject
  MSG: # senders leave it blank for an empty line
    01: AN 264 text
