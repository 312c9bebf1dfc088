title: Larkmoor Stores ship notice
extends: x12/856

guide:
  BSN05: {name: structure, usage: required, codes: {"0001": "shipment, order, packaging, item"}}
  HL:
    levels: {top: [S], S: [O], O: [T, P], T: [P], P: [I]}
  HL(03=S):
    name: shipment
    occurs: 1
    each:
      TD102: {equals: count(HL(03=P)), note: the number of cartons}
      TD5:
        usage: required
        each:
          TD503: {length: 2..4, note: the carrier's SCAC}
      REF(01=BM|CN): {name: bill of lading or PRO, usage: required}
      N1(01=ST):
        name: ship to
        usage: required
        each:
          N104: {pattern: '\d{4}', note: a store number has four digits}
  HL(03=O)/PRF01: {pattern: 'LM\d{7}'}
  HL(03=P):
    name: carton
    each:
      MAN(01=GM): {occurs: 1}
  HL(03=P)/MAN02(01=GM): {checkDigit: sscc, unique: true, note: every carton has its own SSCC}
  HL(03=I):
    name: item
    each:
      LIN03(pairs=02&02=UP): {usage: required, checkDigit: gtin}
      SN103: {codes: units}
