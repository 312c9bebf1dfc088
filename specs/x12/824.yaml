title: Application advice
standard: x12
document: "824"
group: AG

# NM1 took the place of a document's N1 in 3060.
layout: >-
  BGN! (N1 N2 N3 N4? REF PER)
  (OTI+ REF DTM PER AMT QTY N1 NM1 (TED CTX NTE RED) (LM (LQ RED)))

identifiers: [adviceNumber, documents.reference, documents.references.value]
ties: {references: [documents, documents.references], shows: [documents.status]}
states: event
rules: {lines: [TED]}

codes:
  # The first letter is what it speaks of: a transaction set, an item, a batch or a group.
  applicationStatus:
    {TA: accepted, IA: accepted, BA: accepted, GA: accepted,
     TC: acceptedWithChanges, IC: acceptedWithChanges, BC: acceptedWithChanges, GC: acceptedWithChanges,
     TE: acceptedWithErrors, IE: acceptedWithErrors, BE: acceptedWithErrors, GE: acceptedWithErrors,
     TP: partlyAccepted, IP: partlyAccepted, BP: partlyAccepted, GP: partlyAccepted,
     TR: rejected, IR: rejected, BR: rejected, GR: rejected, TH: onHold, GH: onHold}

parts:
  details:
    each: RED
    fields: {description: RED01, codeList: RED05, code: RED06}

fields:
  adviceNumber: {from: BGN02, required: true}
  kind: {from: BGN01, codes: purpose, default: original}
  purpose: BGN01
  date: BGN03
  time: BGN04
  timeZone: BGN05
  reference: BGN06
  typeCode: BGN07
  action: BGN08
  parties: {use: parties, fields: {references: {use: references}}}
  documents:
    each: OTI
    fields:
      status: {from: OTI01, codes: applicationStatus, unknown: ignore}
      code: OTI01
      referenceType: OTI02
      reference: OTI03
      sender: OTI04
      receiver: OTI05
      date: OTI06
      time: OTI07
      groupControl: OTI08
      control: OTI09
      type: OTI10
      version: OTI11
      action: OTI15
      reason: OTI17
      references: {use: references}
      dates: {use: dates}
      contacts: {use: contacts}
      amounts: {each: AMT, fields: {code: AMT01, amount: {from: AMT02, type: amount}}}
      quantities: {each: QTY, fields: {code: QTY01, quantity: QTY02, unit: QTY03}}
      names:
        each: [NM1, N1]
        fields: {code: [NM101, N101], type: NM102, name: [NM103, N102], idType: [NM108, N103], id: [NM109, N104]}
      errors:
        each: TED
        fields:
          code: TED01
          description: TED02
          segment: TED03
          position: {from: TED04, type: integer}
          element: {from: TED05.1, type: integer}
          component: {from: TED05.2, type: integer}
          value: TED07
          correctedValue: TED08
          notes: {from: NTE02, take: all}
          details: {use: details}
      codeLists:
        each: LM
        fields:
          agency: LM01
          codes: {each: LQ, fields: {codeList: LQ01, code: LQ02, details: {use: details}}}

segments:
  BGN:
    name: start of an advice
    01: ID 2 ! purpose
    02: AN 80 ! advice number
    03: DT ! date
    04: TM time
  LM:
    name: source of codes
    01: ID 2 ! agency
  LQ:
    name: code
    02: AN 30 code
  NM1:
    name: name
    01: ID 3 ! role
    02: ID 1 ! person or organisation
  OTI:
    name: document answered
    01: ID 2 ! verdict
    02: ID 3 ! kind of reference
    03: AN 80 ! reference
    06: DT date
    07: TM time
  RED:
    name: detail
    01: AN 80 description
  TED:
    name: error
    01: ID 3 ! error
    02: AN 60 description
    04: N0 ? segment's position
    05.1: N0 ? element's position
    05.2: N0 ? component's position
    07: AN 99 value in error
