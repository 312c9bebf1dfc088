# What EDIFACT asks of the segments that we write, beyond the greatest lengths in `segments`. Nothing that comes in is held to it.
sendingGuide:
  # The lengths of D96A, which the built-in specs write. Later directories allow more.
  BGM02.1: {length: ..35, before: D97A}
  //CTA02.2: {length: ..35, before: D97A}
  //FTX:
    before: D97B
    each:
      FTX04.1: {length: ..70}
      FTX04.2: {length: ..70}
      FTX04.3: {length: ..70}
      FTX04.4: {length: ..70}
      FTX04.5: {length: ..70}
  //IMD: {before: D97B, each: {IMD03.4: {length: ..35}, IMD03.5: {length: ..35}}}
  //NAD:
    before: D02A
    each:
      NAD03.1: {length: ..35}
      NAD03.2: {length: ..35}
      NAD03.3: {length: ..35}
      NAD03.4: {length: ..35}
      NAD03.5: {length: ..35}
      NAD04.1: {length: ..35}
      NAD04.2: {length: ..35}
      NAD04.3: {length: ..35}
      NAD04.4: {length: ..35}
      NAD04.5: {length: ..35}
      NAD05.2: {length: ..35}
      NAD05.3: {length: ..35}
      NAD05.4: {length: ..35}
  //NAD08: {length: ..9, before: D97A}
  //RFF01.2: {length: ..35, before: D97A}

  //MOA01.2: {length: ..35}
  //PRI01.2: {length: ..15}
  //QTY01.2: {length: ..15, before: D97A}

  //NAD02.1(02.3=9): {checkDigit: gln}
  //LOC02.1(02.3=9): {checkDigit: gln}
  //LIN03.1(03.2=EN|SRV|UP): {checkDigit: gtin}
  //PIA02.1(repeats=02&02.2=EN|SRV|UP): {checkDigit: gtin}
  //GIN02.1(repeats=02&01=BJ|AW): {checkDigit: sscc}
  //GIN02.2(repeats=02&01=BJ|AW): {checkDigit: sscc}
  //GIR02.1(repeats=02&02.2=BJ|AW): {checkDigit: sscc}
  CPS01: {unique: true}
  CPS/PAC/PCI/GIN02.1(repeats=02&01=BJ|AW): {checkDigit: sscc, unique: true}

write:
  wrap:
    {notes: notes, street: street, addressLines: addressLines, name: additionalNames, additionalNames: additionalNames}
