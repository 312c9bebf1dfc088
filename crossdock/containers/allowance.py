"""The limits on unpacking, which all the containers of one delivery share."""

from dataclasses import dataclass

from crossdock.errors import CrossdockError

SECONDS_FOR_EACH_PDF = 0.05  # several times what a sound one takes, so that thousands of them pass


class DamagedError(CrossdockError):
    """One container or member cannot be opened. Those beside it are still read."""


class LimitError(CrossdockError):
    """Nothing in the container is read, so a replay under a higher limit starts afresh."""


@dataclass
class Allowance:
    members: int
    size: int
    depth: int
    pdf_seconds: float
    members_used: int = 0
    size_used: int = 0
    pdf_seconds_used: float = 0

    def use_members(self, count: int) -> None:
        self.members_used += count
        if self.members_used > self.members:
            raise LimitError(f"holds more than the limit of {self.members:,} members (limits.container_members)")

    def use_size(self, size: int) -> None:
        self.require_room(size)
        self.size_used += size

    def require_room(self, size: int) -> None:
        if self.size_used + size > self.size:
            raise LimitError(f"inflates past the limit of {self.size:,} bytes (limits.container_bytes)")

    def require_depth(self, depth: int) -> None:
        if depth > self.depth:
            raise LimitError(f"is nested deeper than the limit of {self.depth} containers (limits.container_depth)")

    def out_of_time(self) -> LimitError:
        return LimitError(f"takes longer than the limit of {self.pdf_seconds:g} s for PDFs (limits.pdf_time)")
