"""What a route asks of its bills."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct

from crossdock.ties import LOAD, ORDER, Kind

Against = Literal["tender", "order"]
TIED_BY: dict[Against, Kind] = {"tender": LOAD, "order": ORDER}


class Policy(Struct, frozen=True):
    against: Against
    amount: Decimal | None = None
    percent: Decimal | None = None
    checks_shipped: bool = False
    passes_unpriced: bool = False

    def tolerance(self, agreed: Decimal) -> Decimal:
        """With both an amount and a percentage, the smaller."""
        of_agreed = None if self.percent is None else abs(agreed) * self.percent / 100
        return min((limit for limit in (self.amount, of_agreed) if limit is not None), default=Decimal(0))
