import pytest

from crossdock.runtime import workflow_ids


@pytest.mark.parametrize(
    ("name", "partner", "subject"),
    [
        ("webhook/abcd/a/b:c", "abcd", workflow_ids.delivery_id("webhook/abcd/a/b:c")),
        ("poll/abcd:nightly-2027-01-10T12:00:00Z", "abcd", None),
        (workflow_ids.shared_send_workflow("abcd", "a1"), "abcd", None),
        (workflow_ids.send_workflow("d1", "a1"), None, "d1"),
        (workflow_ids.review_workflow("d1"), None, "d1"),
        (workflow_ids.act_workflow("a1"), None, None),
    ],
)
def test_an_id_says_whose_work_it_is_and_what_it_is_about(name, partner, subject):
    context = workflow_ids.log_context(name)

    assert (workflow_ids.partner_of(name), context.get("partner"), context.get("delivery")) == (
        partner,
        partner,
        subject,
    )
