"""What usually clears a held document, by its cause."""

from crossdock.assessment.plan import Cause

_LOOK_ALIKE = (
    "Reject it if it repeats the other. Replace the other if this corrects it. Count both only if both are owed."
)

ADVICE: dict[str | None, str] = {
    Cause.UNKNOWN_SENDER: "If you know it, an admin adds it as a partner, or adds its id to one. Then replay.",
    Cause.SENDER_NOT_ALLOWED: "If it came through a VAN, list the sender under the VAN's `carries`. Then replay.",
    Cause.WRONG_RECEIVER: "If that id is yours, add it to `organization.ids`. Then replay.",
    Cause.BAD_ENVELOPE: "Have the partner send it again. Its correction takes the place of this copy.",
    Cause.DOUBTFUL_TABLE: "Look at the file. Approve it if it is owed as it was read. If not, reject it.",
    Cause.NO_ROUTE: "Add a route for this type to the partner. Then replay.",
    Cause.SPEC_MISSING: "Name a spec on the route that `crossdock specs` lists. Then replay.",
    Cause.NOT_CONFORMANT: "Wait for the partner's correction. If it always writes so, adapt its spec, and replay.",
    Cause.MAPPING_FAILED: "Adapt the partner's spec, and replay.",
    Cause.UNKNOWN_CODE: "Add the rows to the table in `lookups`. Then replay them all.",
    Cause.TRANSFORM_FAILED: "Put the transform right, trying it with `crossdock check --destination`. Then replay.",
    Cause.SENT_AGAIN: _LOOK_ALIKE,
    Cause.SUSPECTED_DUPLICATE: _LOOK_ALIKE,
    Cause.ADJUSTS_EARLIER: "Approve it if the change is right. If not, or if it is only a reminder, reject it.",
    Cause.NOT_PAYABLE: "Reject it. If it is the only bill that you will get, approve it with force.",
    Cause.UNBALANCED: "Approve it if its total is right. If not, reject it, and ask the partner for another.",
    Cause.NOT_ORDERED: "If the tender or order has been sent since, replay. If not, approve or reject it.",
    Cause.OVER_AGREED: "Approve it if the amount is owed. If not, reject it, and ask the partner for another.",
    Cause.NOT_SHIPPED: "Replay it once the ship notice has come. Approve it if you know that the goods were shipped.",
    Cause.ABOVE_LIMIT: "Approve it if it is owed. It goes once a second person has approved it too.",
    Cause.REPEATS_EARLIER: "Approve it if the partner has gone back to this. Reject it if it was only sent again.",
    Cause.REJECTION_SENT: "Wait for the partner's correction or, if your spec was at fault, approve with force.",
    Cause.TEST_TRAFFIC: "Approve or reject it. Neither sends it to a production destination.",
    Cause.ROUTED_TO_REVIEW: "Approve or reject it.",
}
