# A supplier's site. Larkmoor Stores is invented, and its guide is in specs/larkmoor. See docs/guides.md.
organization:
  name: Fernway Foods
  ids: [{qualifier: ZZ, id: FERNWAY}]

destinations:
  orders: {type: folder, path: orders}

partners:
  larkmoor:
    name: Larkmoor Stores
    ids: [{qualifier: ZZ, id: LARKMOOR}]
    currency: USD
    inbound:
      sftp: {username: larkmoor, password: {env: LARKMOOR_PASSWORD}}
    outbound: {type: mailbox}
    envelope:
      documents:  # what we send is written and checked by these
        "855": {spec: larkmoor/855}
        "856": {spec: larkmoor/856}
        "810": {spec: larkmoor/810}
    routes:
      - {document: "850", spec: larkmoor/850, action: orders, acknowledge: true, turnaround: "855"}
