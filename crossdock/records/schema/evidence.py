"""What shows, in a dispute, who sent what and what the other side said of it."""

from sqlalchemy import JSON, Column, LargeBinary, Table, Text

from crossdock.records.schema.columns import Moment, key, metadata, needed, partial_index, serial

# Each AS2 message that we took in or built, less its payload.
as2_messages = Table(
    "as2_messages",
    metadata,
    serial(),
    needed("subject", index=True),  # the delivery that it became, or the send that it was built for
    needed("at", Moment),
    needed("headers", JSON),
    needed("layers", JSON),
    needed("mic"),
    needed("head", LargeBinary),
    Column("body", Text),  # in the raw store, unless it is the payload or has been pruned
    Column("signature", LargeBinary),
    Column("signer", LargeBinary),  # the certificate that was installed at the time
    Column("recipient", LargeBinary),  # of one of ours: the certificate that it is encrypted to
    Column("transmitted", Text),  # of one of ours: the whole message, in the raw store until it is pruned
    partial_index("as2_messages_by_body", "body", where="body IS NOT NULL"),
    partial_index("as2_messages_by_transmitted", "transmitted", where="transmitted IS NOT NULL"),
)

# Each MDN of a partner's that verified. Ours are the `receipt` of their deliveries.
mdns = Table(
    "mdns",
    metadata,
    key("send"),
    key("sha256"),
    needed("at", Moment),
    needed("message_id"),
    needed("disposition"),
    Column("failure", Text),  # why it does not show that the message was delivered
    needed("entity", LargeBinary),
    Column("signer", LargeBinary),
)

# What became of an outbound document, beside its attempts and MDNs. No row is ever changed.
outbound_history = Table(
    "outbound_history",
    metadata,
    serial(),
    needed("outbound", index=True),
    needed("at", Moment),
    needed("event"),
    Column("detail", Text),  # an acknowledgement's reason, or whose mailbox it is
    Column("acknowledgement", Text),  # the id of the partner's document
)
