"""Which documents belong to one order, load or invoice.

An order has loads, and a load has invoices. A trace starts at one number and follows ties downwards, and to the other
numbers of the same load or invoice. Upwards it takes only its own load and the order itself, never the order's other
loads. A number counts within one partner. Only an order that a carrier or a warehouse names leads to another.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import Connection

from crossdock.config.site import Config
from crossdock.records import ties
from crossdock.records.ties import Tied
from crossdock.ties import CARRIED_ORDER, INVOICE, LOAD, ORDER, Kind, Tie, subject_of

CROWD = 2000  # a number that more documents name is not followed
KINDS: tuple[Kind, ...] = (CARRIED_ORDER, ORDER, LOAD, INVOICE)  # from the top down
_ORDERS = (CARRIED_ORDER, ORDER)


class Key(NamedTuple):
    partner: str
    kind: Kind
    number: str


class Walk:
    """One trace. Test traffic and production never meet in it."""

    def __init__(self, connection: Connection, config: Config, start: list[Key], *, test: bool) -> None:
        self.start, self.test = start, test
        self.documents: dict[str, Tied] = {}
        self.followed: dict[Key, str] = {key: key.number for key in start}  # each as it was written
        self.not_followed: dict[Key, str] = {}
        self._connection, self._config, self._kind = connection, config, start[0].kind
        self._above: set[Key] = set()  # orders of which only their own documents are taken
        self._ties: dict[str, list[Tie]] = {}

    def run(self) -> Walk:
        for key in self.start:
            self.followed |= dict.fromkeys(self._as_carried(key), key.number)
        waiting = list(self.followed)
        while waiting:
            known = len(self.followed)
            for key, found in self._documents_under(waiting):
                self._take(key, found)
            waiting = list(self.followed)[known:]
        self._add_orders_above()
        return self

    def _documents_under(self, keys: list[Key]) -> Iterator[tuple[Key, list[Tied]]]:
        """Of a number that was asked for, only the latest are read if it is crowded."""
        for (partner, kind), some in groupby(sorted(keys), lambda key: key[:2]):
            numbers = {key.number for key in some}
            crowded = ties.crowded(self._connection, partner, kind, numbers, CROWD, test=self.test)
            found = ties.tied_to(self._connection, partner, kind, numbers - crowded, test=self.test)
            for key in (Key(partner, kind, number) for number in crowded):
                if key in self.start:
                    found += ties.latest_tied_to(self._connection, *key, CROWD, test=self.test)
                else:
                    self.not_followed[key] = self.followed[key]
            # A remittance that names many invoices leads nowhere, so its ties are not read.
            unread = {one.id for one in found if one.subject or not one.several} - self._ties.keys()
            self._ties |= {name: [] for name in unread} | ties.of(self._connection, unread)
            by_number = defaultdict(list)
            for one in found:
                by_number[Key(partner, kind, one.number)].append(one)
            yield from by_number.items()

    def _take(self, key: Key, found: list[Tied]) -> None:
        if key.kind == LOAD and key not in self.start and self._is_shared(key, found):
            self.not_followed[key] = self.followed[key]
            found = [one for one in found if _is_own(one, key)]
        for one in found:
            its_ties = self._ties.get(one.id, [])
            if key not in self.start and self._is_about_another(key, one, its_ties):
                continue
            self.documents[one.id] = one
            for tie in its_ties:
                if (tie.kind, tie.number) == key[1:]:
                    self.followed[key] = tie.text or self.followed[key]
                else:
                    self._follow(key, one, tie, its_ties)

    def _follow(self, key: Key, one: Tied, tie: Tie, its_ties: list[Tie]) -> None:
        """`one` was found by `key`, and has this tie too."""
        onward, step = Key(key.partner, tie.kind, tie.number), KINDS.index(tie.kind) - KINDS.index(key.kind)
        if onward in self.followed or self._is_placeholder(onward):
            return
        # A consolidated bill leads to all its loads only for someone who asks about that bill.
        is_whole = _is_own(one, key) and (key.kind != INVOICE or key in self.start)
        if not is_whole and (one.several or any(other.several and other.kind == LOAD for other in its_ties)):
            follows = step >= 0 and tie.main and _is_about(one, tie.kind)
        elif step < 0 and tie.kind in _ORDERS:
            follows = False
            if self._kind not in _ORDERS or key in self.start:
                self._above.add(onward)
        elif step < 0:
            follows = self._kind == INVOICE
        else:
            follows = (step > 0 or tie.kind not in _ORDERS) and (is_whole or not tie.several)
        if follows:
            self.followed[onward] = tie.text or tie.number

    def _is_shared(self, key: Key, found: list[Tied]) -> bool:
        """Whether several loads have it, as with a master bill of lading, a reused PRO or a word like TRUCK."""
        by_type: defaultdict[str, set[str]] = defaultdict(set)
        for one in found:
            main = next((tie.number for tie in self._ties.get(one.id, ()) if tie.main and tie.kind == LOAD), None)
            if not one.main and (name := one.subject if main is None else None if one.several else main):
                by_type[one.type].add(name)
        return any(
            len(names) > 1 and any(key._replace(number=name) not in self.followed for name in names)
            for names in by_type.values()
        )

    def _is_about_another(self, key: Key, one: Tied, its_ties: list[Tie]) -> bool:
        """Such as the invoice for another order on the same truck, or another shipment under one invoice number."""

        def names_only_others(kind: Kind) -> bool:
            named = [Key(key.partner, kind, tie.number) for tie in its_ties if tie.kind == kind and tie.text]
            return bool(named) and not any(other in self.followed for other in named)

        if self._kind in _ORDERS and key.kind not in _ORDERS and names_only_others(ORDER):
            return True
        is_namesake = key.kind == INVOICE and one.subject == subject_of(INVOICE, key.number) and one.main
        return is_namesake and self._kind != INVOICE and names_only_others(LOAD)

    def _is_placeholder(self, key: Key) -> bool:
        partner = self._config.partners.get(key.partner)
        return bool(partner and key.number in partner.tuning.placeholders)

    def _as_carried(self, key: Key) -> list[Key]:
        """An order, as carriers and warehouses name it. Where two partners have the number, it could be either's."""
        if key.kind not in _ORDERS:
            return []
        owner, carriers = self._owner_and_carriers(key.number)
        if key.kind == CARRIED_ORDER and owner:
            self._above.add(key)
        return [Key(one, CARRIED_ORDER, key.number) for one in carriers if key[:2] == (owner, ORDER)]

    def _owner_and_carriers(self, number: str) -> tuple[str | None, list[str]]:
        scopes = [one for one in ties.scopes_of(self._connection, number) if one.test == self.test and one.partner]
        carriers = [one.partner for one in scopes if one.kind == CARRIED_ORDER]
        # A warehouse's order often has the number of the customer's.
        owners = [one.partner for one in scopes if one.kind == ORDER and one.partner not in carriers]
        return owners[0] if len(owners) == 1 else None, carriers

    def _add_orders_above(self) -> None:
        numbers = defaultdict(set)
        for key in sorted(self._above)[:CROWD]:
            partner = key.partner if key.kind == ORDER else self._owner_and_carriers(key.number)[0]
            if partner is not None:
                numbers[partner].add(key.number)
        for partner, some in numbers.items():
            some -= ties.crowded(self._connection, partner, ORDER, some, CROWD, test=self.test)
            for one in ties.tied_to(self._connection, partner, ORDER, some, test=self.test):
                if one.subject == subject_of(ORDER, one.number):
                    self.documents[one.id] = one


def walks(connection: Connection, config: Config, starts: Iterable[tuple[Key, bool]]) -> list[Walk]:
    """One for each thing that has the number, production first. Each start comes with whether it is a test's."""
    starts = list(starts)
    carriers = {(key.partner, test) for key, test in starts if key.kind == CARRIED_ORDER}

    def precedence(start: tuple[Key, bool]) -> tuple[object, ...]:
        """An order's own partner comes first, since its trace takes in those of its carriers."""
        key, test = start
        return test, key.kind != ORDER or (key.partner, test) in carriers, KINDS.index(key.kind), key.partner

    done: list[Walk] = []
    for key, test in sorted(starts, key=precedence):
        if not any(walk.test == test and key in walk.followed and key not in walk.not_followed for walk in done):
            done.append(Walk(connection, config, [key], test=test).run())
    return done


def _is_own(one: Tied, key: Key) -> bool:
    """Whether this is the number of the document's own order, load or invoice."""
    return one.main and _is_about(one, key.kind)


def _is_about(one: Tied, kind: Kind) -> bool:
    return bool(one.subject and one.subject.startswith(subject_of(kind, "")))
