"""A TMS that drops load tenders in an outbox, drops some again, and corrects those that fail."""

import asyncio
import json
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

from drill.evidence import Evidence

SECOND_DROPS, BAD_FILES = 0.25, 0.15
BAD_WEIGHT = "heavy"


class Tms:
    def __init__(self, evidence: Evidence, folder: Path, seed: int) -> None:
        self._evidence, self._folder, self._random = evidence, folder, Random(seed)
        self._loads, self._files = count(1), count(1)
        self._dropped: list[list[dict[str, Any]]] = []
        folder.mkdir(exist_ok=True)

    def drop(self) -> None:
        """A new file, and perhaps an earlier one again."""
        tenders = [tender_for(f"LOAD-{next(self._loads)}") for _ in range(self._random.choice((1, 1, 2, 5, 20)))]
        self._evidence.tendered += [tender["shipmentId"] for tender in tenders]
        if self._random.random() < BAD_FILES:
            self._random.choice(tenders)["weight"] = BAD_WEIGHT
        self._dropped.append(tenders)
        self._write(json.dumps(tenders))
        if self._random.random() < SECOND_DROPS:
            self._write(json.dumps(self._random.choice(self._dropped)))

    async def correct(self) -> None:
        """Without end. It drops the whole of each failed file again."""
        while True:
            for file in sorted(self._folder.glob("failed/*.json")):
                with suppress(FileNotFoundError):
                    self._write(file.read_text().replace(BAD_WEIGHT, "1000"))
                    file.unlink()
            found = self._folder.rglob("*.json")
            self._evidence.left_in_outbox = [path.name for path in found if path.parent.name != "sent"]
            await asyncio.sleep(0.5)

    def _write(self, text: str) -> None:
        """Under one name whenever that is free, as many a system does."""
        draft, usual = self._folder / "draft.tmp", self._folder / "tenders.json"
        draft.write_text(text)
        draft.rename(usual.with_stem(f"tenders-{next(self._files)}") if usual.exists() else usual)


def tender_for(load: str) -> dict[str, Any]:
    stops = [{"number": 1, "reason": "LD"}, {"number": 2, "reason": "UL"}]
    return {"shipmentId": load, "purpose": "00", "paymentMethod": "prepaid", "weight": "1000", "stops": stops}
