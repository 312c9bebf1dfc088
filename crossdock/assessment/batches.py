"""Documents in batches, the unit in which they are spooled, handed to other processes and committed."""

import pickle
from collections.abc import Callable, Iterable, Iterator

from crossdock.assessment.plan import Plan
from crossdock.syntax.envelope import Document

type Stage[T] = Callable[[Plan, Document], T]

MOST_DOCUMENTS = 500
MOST_CHARACTERS = 1_000_000
# Up to here it is a few milliseconds of work, less than it would cost to hand it to another process.
SMALL_BYTES = 32_000


def batched[T](items: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    batch: list[T] = []
    total = 0
    for item in items:
        batch.append(item)
        total += size(item)
        if len(batch) == MOST_DOCUMENTS or total >= MOST_CHARACTERS:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def apply[T](stage: Stage[T], batch: list[tuple[str, Plan, Document]]) -> list[T]:
    return [stage(plan, document) for _, plan, document in batch]


def apply_pickled[T](stage: Stage[T], batch: bytes) -> bytes:
    """For another process. Its parent need not unpickle what it only passes on."""
    return pickle.dumps(apply(stage, pickle.loads(batch)))
