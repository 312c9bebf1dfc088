title: Application error and acknowledgement
standard: edifact
document: APERAK
version: D:96A:UN

layout: BGM! DTM FTX CNT (DOC DTM) (RFF DTM) (NAD (CTA COM) COM) (ERC FTX (RFF FTX))

identifiers: [adviceNumber, documents.reference, references.value, errors.references.value]
ties: {references: [documents, references], shows: [status]}
states: event

codes:
  applicationStatus:
    {"29": accepted, "44": accepted, "34": acceptedWithChanges, "28": acceptedWithChanges, "30": acceptedWithChanges,
     "45": acceptedWithErrors, "27": rejected, "48": rejected, "12": received, "23": onHold}

fields:
  adviceNumber: BGM02.1
  date: {use: issued}
  kind: {use: kind}
  purpose: BGM03
  typeCode: BGM01.1
  status: {from: BGM03, codes: applicationStatus, unknown: ignore}
  notes: {use: notes}
  parties: {use: parties}
  # What it answers is in `references`, and from D99A on may be in `documents`.
  references: {use: references}
  documents:
    each: DOC
    fields: {typeCode: DOC01.1, reference: DOC02.1, dates: {use: dates}}
  dates: {use: dates}
  errors:
    each: ERC
    fields:
      code: ERC01.1
      codeList: ERC01.2
      agency: ERC01.3
      notes: {use: notes}
      references: {use: references, fields: {notes: {use: notes}}}

segments:
  ERC:
    name: error
    01.1: an 8 ! error
