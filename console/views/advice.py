"""What usually clears a held document, by its cause."""

from crossdock.assessment.plan import Cause

ADVICE: dict[str | None, str] = {
    Cause.UNKNOWN_SENDER: "If you know it, add its id to a partner, or use `crossdock partner add`. Then replay.",
    Cause.SENDER_NOT_ALLOWED: "If it came through a VAN, list the sender under the VAN's `carries`. Then replay.",
    Cause.WRONG_RECEIVER: "If that id is yours, add it to `organization.ids`. Then replay.",
    Cause.BAD_ENVELOPE: "Have the partner send it again. Its correction takes the place of this copy.",
    Cause.NO_ROUTE: "Add a route for this type to the partner. Then replay.",
    Cause.SPEC_MISSING: "Name a spec on the route that `crossdock specs` lists. Then replay.",
    Cause.NOT_CONFORMANT: "Wait for the partner's correction. If it always writes so, adapt its spec, and replay.",
    Cause.MAPPING_FAILED: "Adapt the partner's spec, and replay.",
    Cause.SENT_AGAIN: "Reject the one that should not count. If both should, approve this one with force.",
    Cause.REJECTION_SENT: "Wait for the partner's correction or, if your spec was at fault, approve with force.",
    Cause.TEST_TRAFFIC: "Approve or reject it. Neither sends it to a production destination.",
    Cause.ROUTED_TO_REVIEW: "Approve or reject it.",
}
