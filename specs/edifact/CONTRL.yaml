title: Syntax and service report
standard: edifact
document: CONTRL
version: D:3:UN

layout: UCI! (UCM (UCS UCD)) (UCF (UCM (UCS UCD)))

identifiers: [interchangeControl]

codes:
  action: {"7": accepted, "4": rejected, "8": received}

parts:
  messages:
    each: UCM
    fields:
      control: UCM01
      type: UCM02.1
      status: {from: UCM03, codes: action, unknown: keep}
      error: UCM04
      segment: UCM05
      segments:
        each: UCS
        fields:
          position: {from: UCS01, type: integer}
          error: UCS02
          elements:
            each: UCD
            fields:
              position: {from: UCD02.1, type: integer}
              component: {from: UCD02.2, type: integer}
              error: UCD01

fields:
  interchangeControl: {from: UCI01, required: true}
  sender: UCI02.1
  receiver: UCI03.1
  status: {from: UCI04, codes: action, unknown: keep}
  error: UCI05
  segment: UCI06
  messages: {use: messages}
  groups:
    each: UCF
    fields:
      control: UCF01
      status: {from: UCF04, codes: action, unknown: keep}
      error: UCF05
      segment: UCF06
      messages: {use: messages}
