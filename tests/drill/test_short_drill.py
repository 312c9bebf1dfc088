import pytest

from drill.run import Drill, run


@pytest.mark.parametrize(("clustered", "kills"), [(False, 2), (True, 8)], ids=["embedded", "clustered"])
async def test_every_promise_holds_when_each_process_is_killed_once(tmp_path, clustered, kills):
    result = await run(Drill(clustered=clustered, documents=120, kills=kills, patience=120, linger=0), tmp_path)

    assert (result.findings, result.crashes) == ([], [])
    assert result.evidence.tenders
    assert any(version > 1 for _, version in result.evidence.ordered)
    assert len(result.kills) == kills
    assert result.failovers == clustered
    assert any(told.done for lines in result.evidence.results for told in lines)
    assert sum(len(file.bills) for file in result.evidence.receipted) >= 120
