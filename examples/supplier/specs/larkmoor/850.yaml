# What Larkmoor says its orders hold. One that does not is rejected in our 997.
title: Larkmoor Stores purchase order
extends: x12/850

guide:
  BEG02: {codes: {SA: for a store, DS: shipped straight to a customer}}
  BEG03: {pattern: 'LM\d{7}', note: an order number is LM and seven digits}
  REF(01=DP): {name: department, occurs: 1}
  DTM(01=001): {name: cancel after, usage: required}
  DTM02(01=010): {name: ship on or after, atMost: DTM02(01=001)}
  N1(01=ST):
    name: ship to
    occurs: 1
    each:
      N104: {usage: required, pattern: '\d{4}', when: BEG02 = SA, note: a store number has four digits}
      N4: {usage: required, when: BEG02 = DS}
  PO1:
    occurs: ..500
    each:
      PO102: {usage: required, atLeast: 1}
      PO103: {codes: units}
      PO107(06=UP): {checkDigit: gtin}
