"""What a partner can change of the rules."""

from msgspec import Struct

MONTHS = 18  # carriers reuse their PROs after longer


class Tuning(Struct, frozen=True, kw_only=True):
    """Codes and placeholders are as `numbers.plain` gives them."""

    months: int = MONTHS
    scacs: tuple[str, ...] = ()
    placeholders: frozenset[str] = frozenset()
    recurring_charges: frozenset[str] = frozenset()
    ignored_rules: frozenset[str] = frozenset()
