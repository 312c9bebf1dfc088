"""Who may use the console."""

from sqlalchemy import (
    JSON,
    Column,
    Index,
    Table,
    Text,
)

from crossdock.records.schema.columns import Moment, key, metadata, needed, now, serial

users = Table(
    "users",
    metadata,
    key("name"),
    needed("role"),
    needed("password_hash"),  # empty for a user who signs in at a provider
    needed("created_at", Moment, default=now),
    Column("partners", JSON(none_as_null=True)),  # the keys of those that the user is limited to
    Column("time_zone", Text),
    Column("issuer", Text),  # with `subject`, who the user is at an OpenID Connect provider
    Column("subject", Text),
    Column("disabled_at", Moment),
    Column("signed_in_at", Moment),
    Column("issued_by", JSON(none_as_null=True)),  # the admins who may know the password, until the user is vouched for
    Column("password_chosen_at", Moment),  # by the user; none while it is one that was issued
    Index(None, "issuer", "subject", unique=True),
)

# Sessions and API tokens. Only a hash is kept, so a copy of the records lets nobody in.
passes = Table(
    "passes",
    metadata,
    key("sha256"),
    needed("holder"),
    Column("label", Text),  # a token's; a session has none
    Column("role", Text),  # where it gives less than its holder's
    needed("created_at", Moment, default=now),
    Column("expires_at", Moment),
    Column("issued_by", JSON(none_as_null=True)),  # the admins who may know a token, beside its holder
    Index(None, "holder", "label", unique=True),
)

guesses = Table("guesses", metadata, serial(), needed("at", Moment), needed("name"), needed("address"))
