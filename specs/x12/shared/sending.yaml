# What X12 asks of the segments that we write, beyond the greatest lengths in `segments`. Nothing that comes in is held to it.
sendingGuide:
  //ACK: {syntax: P0203 C0405, each: {ACK01: {length: 2}, ACK03: {length: 2}}}
  //AT7: {syntax: E0103 P0102 P0304 C0605 C0706}
  //AT8: {syntax: P010203 P0607}
  //B3: {syntax: P0910, each: {B307: {length: ..12}, B311: {length: 2..4}}}
  //BFR: {syntax: R0203}
  //BPR: {syntax: P0607 C0809 P1213 C1415}
  //BSS: {syntax: R0708}
  //CAD: {syntax: R0504 C0708}
  //CTP: {syntax: P0405}
  //CUR: {each: {CUR02: {length: 3}}}
  //DTM: {syntax: R020305 C0403 P0506, each: {DTM01: {length: 3}}}
  //FOB: {syntax: C0302 C0405 C0706 C0809}
  //FST: {syntax: P0607 P0809}
  //G61: {syntax: P0304}
  //G62: {syntax: R0103 P0102 P0304}
  //G68:
    syntax: P0506 P0708
    each:
      G6805(pairs=05,07): {length: 2}
      G6806(pairs=05,07&05=UP|EN|UK): {checkDigit: gtin}
  //IT1:
    syntax: P020304 P0607 P0809 P1011 P1213 P1415 P1617 P1819 P2021 P2223 P2425
    each:
      IT102: {length: ..15}
      IT103: {length: 2}
      IT104: {length: ..17}
      IT106(pairs=06): {length: 2}
      IT107(pairs=06): {length: ..48, before: "006000"}
      IT107(pairs=06&06=UP|EN|UK): {checkDigit: gtin}
  //ITD:
    syntax: L03040513 L08040513 L091011
    each: {ITD01: {length: 2}, ITD03: {length: ..6}, ITD05: {length: ..3}, ITD07: {length: ..3}, ITD08: {length: ..10}}
  //L0: {syntax: P0203 P0405 P0607 P0809 C1104}
  //L1: {syntax: P0203}
  //L11: {syntax: R0103 P0102}
  //L11/L1101: [{length: ..30, before: "004030"}, {length: ..50, since: "004030", before: "006000"}]
  //L3: {syntax: P0102 P0304 P0910 C1201}
  //L5: {syntax: P0304}
  //LIN:
    syntax: P0405 P0607 P0809 P1011 P1213 P1415
    each:
      LIN02(pairs=02): {length: 2}
      LIN03(pairs=02): {length: ..48, before: "006000"}
      LIN03(pairs=02&02=UP|EN|UK): {checkDigit: gtin}
  //MAN02(01=GM|AA): {checkDigit: sscc}
  //MEA: {syntax: R03050608}
  //MS1: {syntax: L010203 C0201 C0301}
  //MS2: {syntax: P0102}
  //N1:
    syntax: R0203 P0304
    each:
      N101: {length: 2..3}
      N102: {length: ..35, before: "003060"}
      N104: {length: 2..}
      N104(03=UL): {checkDigit: gln}
      N2: {occurs: ..2}
      N3: {occurs: ..2}
  //N2: {before: "003060", each: {N201: {length: ..35}, N202: {length: ..35}}}
  //N3: {before: "003060", each: {N301: {length: ..35}, N302: {length: ..35}}}
  //N4: {each: {N401: {length: 2..}, N402: {length: 2}, N403: {length: 3..}, N404: {length: 2..}}}
  //N7: {syntax: P0304 P0516 P0809}
  //N9: {syntax: R0203 C0605}
  //N902: [{length: ..30, before: "004030"}, {length: ..50, since: "004030", before: "006000"}]
  //OID: {syntax: R0102 C0302 P0405 P0607 P0809, each: {OID04: {length: 2}}}
  //PER: {syntax: P0304 P0506 P0708, each: {PER01: {length: 2}}}
  //PID: {syntax: R0405 C0403}
  //PO1:
    syntax: C0302 C0504 P0607 P0809 P1011 P1213 P1415 P1617 P1819 P2021 P2223 P2425
    each:
      PO102: {length: ..15}
      PO103: {length: 2}
      PO104: {length: ..17}
      PO106(pairs=06): {length: 2}
      PO107(pairs=06): {length: ..48, before: "006000"}
      PO107(pairs=06&06=UP|EN|UK): {checkDigit: gtin}
  //PO4: {syntax: P0203 C0506 P0607 P0809}
  //POC:
    syntax: C0305 C0706 P0809 P1011 P1213
    each: {POC08(pairs=08): {length: 2}, POC09(pairs=08&08=UP|EN|UK): {checkDigit: gtin}}
  //QTY: {syntax: R0204 E0204}
  //REF: {syntax: R0203, each: {REF01: {length: 2..3}}}
  //REF02: [{length: ..30, before: "004030"}, {length: ..50, since: "004030", before: "006000"}]
  //RMR: {syntax: P0102 P0708}
  //S5: {syntax: P0304 P0506 P0708}
  //SAC: {syntax: R0203 P0607, each: {SAC02: {length: 4}, SAC05: {length: ..15}, SAC07: {length: ..6}}}
  //SDQ: {syntax: P0506 P0708 P0910 P1112}
  //SHP: {syntax: C0102}
  //SLN:
    syntax: P0405 C0706 P0910 P1112
    each: {SLN09(pairs=09): {length: 2}, SLN10(pairs=09&09=UP|EN|UK): {checkDigit: gtin}}
  //SN1: {syntax: P0506, each: {SN102: {length: ..10}, SN103: {length: 2}}}
  //TD1: {syntax: C0102 C0304 C0607 P0708 P0910, each: {TD101: {length: 3..5}, TD102: {length: ..7}, TD108: {length: 2}}}
  //TD3: {syntax: C0203 C0405 P0506}
  //TD5: {syntax: R0204050612 C0203 C0708, each: {TD502: {length: ..2}, TD503: {length: 2..}, TD504: {length: ..2}}}
  //TDS01: {length: ..15}
  //TXI: {syntax: R020306 P0405 C0803}
  //W01:
    syntax: R030406 P0405 P0607 P1516
    each:
      W0102: {length: 2}
      W0104(pairs=04,06,15): {length: 2}
      W0105(pairs=04,06,15&04=UP|EN|UK): {checkDigit: gtin}
  //W03: {syntax: P0203}
  //W04:
    syntax: P0405 P0607
    each:
      W0402: {length: 2}
      W0404(pairs=04,06,14): {length: 2}
      W0405(pairs=04,06,14&04=UP|EN|UK): {checkDigit: gtin}
  //W07:
    syntax: P0405 P0607
    each:
      W0702: {length: 2}
      W0704(pairs=04,06): {length: 2}
      W0705(pairs=04,06&04=UP|EN|UK): {checkDigit: gtin}
  //W12:
    syntax: R0607 P0708 P101112 P2122
    each:
      W1205: {length: 2}
      W1207(pairs=07,21): {length: 2}
      W1208(pairs=07,21&07=UP|EN|UK): {checkDigit: gtin}
  //W19:
    syntax: P0506 P0708
    each:
      W1903: {length: 2}
      W1905(pairs=05,07,17): {length: 2}
      W1906(pairs=05,07,17&05=UP|EN|UK): {checkDigit: gtin}
  //W76: {syntax: P0203}
  //ZA: {syntax: P0203 P0405}
  HL01: {unique: true}
  HL(03=P|T)/MAN02(01=GM|AA): {checkDigit: sscc, unique: true}

write:
  wrap: {notes: notes, street: street, name: additionalNames, additionalNames: additionalNames}
  # The qualifiers that those notes call for, where the data has no field for them.
  fill:
    AT801(03!=): G # gross weight
    L005(04!=): G
    L302(01!=): G
    W1211(10!=): G
    S506(05!=): PC
    B310(09!=): "035" # delivered
    FST06(07!=): "002" # delivery requested
    L504(03!=): Z # mutually defined
    SAC06(07!=): Z
