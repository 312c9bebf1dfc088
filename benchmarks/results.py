"""What a job measured, and the table of it."""

from typing import NamedTuple


class Row(NamedTuple):
    job: str
    unit: str
    ours: float
    peer_name: str
    peer: float
    target: float
    notes: str = ""


def table(rows: list[Row]) -> str:
    lines = ["| Job | Crossdock | Peer | Ratio | Target | Also |", "|---|---|---|---|---|---|"]
    for row in rows:
        ours, peer = (f"{value:,.{1 if value < 100 else 0}f} {row.unit}" for value in (row.ours, row.peer))
        ratio = row.ours / row.peer
        verdict = f"{row.target:g}x" + ("" if ratio >= row.target else ", missed")
        lines.append(f"| {row.job} | {ours} | {row.peer_name}: {peer} | {ratio:.2f}x | {verdict} | {row.notes} |")
    return "\n".join(lines)
