title: Larkmoor Stores invoice
extends: x12/810

guide:
  BIG02: {length: 4..10}
  BIG04: {usage: required, pattern: 'LM\d{7}'}
  REF02(01=IA): {name: vendor number, usage: required, length: 6}
  ITD:
    occurs: 1
    syntax: R0607
  IT1/IT101: {unique: true}
  IT1:
    each:
      SAC: {usage: forbidden, note: put allowances in the summary}
  SAC02(01=C): {codes: {D240: freight}, note: freight is the only charge that Larkmoor pays}
