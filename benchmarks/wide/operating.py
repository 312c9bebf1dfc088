"""An operator's work, by the command and by the API."""

import json
from functools import partial

from benchmarks.stack import Up, load
from benchmarks.wide.bench import DISPATCHED, FEW, FILE, HELD, SOME, Bench, Config, command, post, route, trial
from crossdock.credentials.passwords import FIRST_USER, first_operator
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.spec import Circumstances
from crossdock.records import accounts
from crossdock.simulation.documents import interchange
from crossdock.syntax.reader import read


async def reviews(bench: Bench) -> None:
    async with bench.site(partial(route, action="review", on_approve="audit")) as site:
        await command(site.root, "reject", "--partner", "abcd")
        faulty = bench.invoices(FILE).replace(b"*PP*L*2026", b"*PP*L*XXXX")
        await trial(site, f"{FILE:,} faulty invoices held and rejected in a 997", post(site, faulty), FILE, HELD)
        for act, rows in (("replay", "events"), ("reject", "documents WHERE status = 'rejected'")):
            await trial(site, f"`{act}` of those", command(site.root, act, "--partner", "abcd"), FILE, rows)
        for files, each in ((1, FILE), (FEW, 1)):
            await post(site, *(bench.invoices(each) for _ in range(files)))
            await site.drained()
            job = f"`approve` of {files * each:,} from {files:,} deliveries, and their dispatch"
            await trial(site, job, command(site.root, "approve", "--partner", "abcd"), files * each, DISPATCHED)
        for line in ("documents --json", "documents F00000001", "report"):
            job = f"`{line}`, among {site.count('documents'):,} documents"
            await trial(site, job, command(site.root, *line.split()), 0, "documents")


async def repairs(bench: Bench) -> None:
    def once(config: Config) -> None:
        config["destinations"]["audit"] |= {"per": "document", "attempts": 1}

    async with bench.site(once) as site:
        site.audit.statuses["/"] = 500
        failed = "documents WHERE dispatch = 'failed'"
        await trial(site, f"{SOME:,} sends that fail", post(site, bench.invoices(SOME)), SOME, failed)
        site.audit.statuses.clear()
        await trial(site, "`retry` of those", command(site.root, "retry", "--all"), SOME, DISPATCHED)

        routes = site.config["partners"]["abcd"].pop("routes")
        site.reconfigure()
        await post(site, b"".join(bench.invoices(1) for _ in range(SOME)))
        await site.drained()
        site.config["partners"]["abcd"]["routes"] = routes
        site.reconfigure()
        job = f"`replay` of {SOME:,} interchanges that had no route, and their dispatch"
        await trial(site, job, command(site.root, "replay", "--all"), SOME, DISPATCHED)
        await trial(site, "`answer` of those", command(site.root, "answer", "--all"), SOME, "outbound")


class Api:
    def __init__(self, site: Up) -> None:
        first_operator(site.records)
        token = site.records.write_now(accounts.add_token, FIRST_USER, "bench", None, None, FIRST_USER)
        self._http, self._headers = site.http, {"Authorization": f"Bearer {token}"}
        self._url = f"http://{site.config['listen']['console']}/api"

    async def call(self, path: str, body: object = None) -> bytes:
        method = "GET" if body is None else "POST"
        async with self._http.request(method, f"{self._url}/{path}", json=body, headers=self._headers) as answer:
            assert answer.status == 200, await answer.text()
            return await answer.read()

    async def every_page(self, path: str) -> None:
        page = json.loads(await self.call(path))
        while page["next"]:
            page = json.loads(await self.call(f"{path}&after={page['next']}"))


async def api(bench: Bench) -> None:
    async with bench.site(partial(route, action="review", on_approve="audit")) as site:
        calls = Api(site)
        await calls.call("review/reject", {"filter": {}})
        for files, each in ((1, 1), (1, FILE), (FEW, 1)):
            job = f"{files * each:,} from {files:,} deliveries held"
            await trial(site, job, post(site, *(bench.invoices(each) for _ in range(files))), files * each, HELD)
            approval = calls.call("review/approve", {"filter": {}})
            await trial(site, "Those approved by the API, and dispatched", approval, files * each, DISPATCHED)
        tender = _tender()
        for count in (1, SOME):
            orders = [
                {"partner": "abcd", "spec": "x12/204", "data": tender | {"shipmentId": f"{count}-{n}"}}
                for n in range(count)
            ]
            sending = load(partial(calls.call, "send"), orders)
            await trial(site, f"{count:,} load tenders sent by the API", sending, count, "outbound")
        spec = json.loads(await calls.call("specs/x12/210"))["text"]
        draft = {"name": "x12/210", "spec": spec, "payload": bench.invoices(20).decode()}
        await trial(site, "A spec tried on 20 invoices by the API", calls.call("try", draft), 0, "documents")
        among = f"{site.count('documents'):,} documents"
        await trial(site, f"{among} as pages of the API", calls.every_page("documents?limit=1000"), 0, "documents")
        await trial(site, f"{among} as CSV", calls.call("documents.csv"), 0, "documents")


def _tender() -> Config:
    body = ["B2**ABCD**LOAD-1**PP", "B2A*00", "S5*1*LD", "N1*SF*MILL", "S5*2*UL", "N1*ST*DEPOT"]
    [document] = next(read(interchange([body], kind="204"))).documents
    spec = Catalog().get("x12/204")
    return spec.read(spec.open(document, Circumstances()))[0]
