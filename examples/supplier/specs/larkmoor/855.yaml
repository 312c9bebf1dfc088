title: Larkmoor Stores order acknowledgement
extends: x12/855

guide:
  BAK02: {codes: {AD: accepted as it is, AC: accepted with changes, RJ: rejected}}
  BAK09: required
  PO1:
    each:
      PO102: {equals: sum(ACK02), note: answer for the whole quantity}
      ACK:
        usage: required
        each:
          ACK01: {codes: {IA: accepted, IQ: quantity changed, IB: on back order, IR: rejected}}
          ACK05: {usage: required, when: ACK01 = IB, note: say when a back order will ship}
