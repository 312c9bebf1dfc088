"""A bill beside its tender or order, as text."""

from console.cli import output
from console.views.matches import Compared, Counted, MatchReport


def show_match(match: MatchReport | None, name: str) -> None:
    if match is None:
        return
    is_priced = all(account.agreed for account in match.accounts)
    finding = match.finding or ("it matches" if is_priced else "no amount was agreed, so its amount is not checked")
    output.say("", f"Beside our {match.against}, before tax and as things stand now: {finding}")
    for account in match.accounts:
        output.say("")
        rows = [*_agreed(account), *_billed(account, name)]
        heading = f"{match.against} {account.number}" + (f", {account.ended}" if account.ended else "")
        output.table((heading, "amount", "id"), rows, "")
        if account.items:
            output.say("")
            output.columns(Counted.__struct_fields__[:-1], account.items, "")


def _agreed(account: Compared) -> list[tuple[str | None, ...]]:
    rows: list[tuple[str | None, ...]] = [(source.what, None, source.id) for source in account.sources]
    rows.append(("agreed", f"{account.whole} {account.currency or ''}" if account.whole else "no amount", None))
    if account.agreed != account.whole:
        rows.append(("agreed for these goods", account.agreed, None))
    return [*rows, ("tolerance", account.tolerance, None)]


def _billed(account: Compared, name: str) -> list[tuple[str | None, ...]]:
    bills = [("this bill" if one.id == name else f"bill {one.number}", one.amount, one.id) for one in account.bills]
    return [*bills, ("billed", account.billed, None), ("over", account.over, None)]
