title: Implementation acknowledgement
standard: x12
document: "999"
group: FA

layout: AK1! (AK2 (IK3 CTX (IK4 CTX)) IK5!) AK9!

identifiers: [groupControl]

fields:
  groupType: AK101
  groupControl: {from: AK102, type: text, required: true}
  groupVersion: AK103
  status: {from: AK901, codes: acknowledgementStatus, unknown: ignore}
  code: AK901
  included: {from: AK902, type: integer}
  received: {from: AK903, type: integer}
  accepted: {from: AK904, type: integer}
  errors: {from: [AK905, AK906, AK907, AK908, AK909], take: all}
  documents:
    each: AK2
    fields:
      type: AK201
      control: AK202
      version: AK203
      status: {from: IK501, codes: acknowledgementStatus, unknown: ignore}
      code: IK501
      errors: {from: [IK502, IK503, IK504, IK505, IK506], take: all}
      segments:
        each: IK3
        fields:
          tag: IK301
          position: {from: IK302, type: integer}
          loop: IK303
          error: IK304
          elements:
            each: IK4
            fields:
              position: {from: IK401.1, type: integer}
              component: {from: IK401.2, type: integer}
              reference: IK402
              error: IK403
              value: IK404

segments:
  AK1:
    name: group answered
    01: ID 2 ! type of group
    02: N0 ! group control number
  AK2:
    name: transaction set answered
    01: ID 3 ! type
    02: AN 9 ! control number
  IK3:
    name: segment in error
    01: ID 3 ! tag
    02: N0 ! position
  IK4:
    name: element in error
    01.1: N0 ! position
    01.2: N0 component
    03: ID 3 ! error
  IK5:
    name: verdict on the transaction set
    01: ID 1 ! verdict
  AK9:
    name: verdict on the group
    01: ID 1 ! verdict
    02: N0 ! sets included
    03: N0 ! sets received
    04: N0 ! sets accepted
