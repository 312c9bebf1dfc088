from activities.intake import Intake
from crossdock.records.deliveries import Job
from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import ROUTE_210, partner


async def test_an_edit_between_parsing_and_recording_applies_to_the_verdict(unattended):
    intake, delivery = Intake(unattended.site, None), await unattended.admit(interchange([freight_invoice("INV-1")]))
    await intake.parse(delivery)

    unattended.reconfigure(partners={"abcd": partner(routes=[ROUTE_210 | {"action": "review"}])})

    assert await intake.record(Job(delivery, delivery)) == {"review": 1}
