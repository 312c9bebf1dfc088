"""The names by which Temporal knows our work. Running workflows depend on them, so they never change."""

from hashlib import sha256

INTAKE_QUEUE = "invoice.intake"
SENDS_QUEUE = "crossdock.sends"

# With the transport and partner, this keeps an ID under the 255 bytes that Temporal's SQL schemas allow.
LONGEST_KEY = 160


def bounded_key(key: str) -> str:
    """A sender's dedup key, or its hash if it is too long or odd to stand in an ID."""
    if len(key) <= LONGEST_KEY and key.isascii() and key.isprintable():
        return key
    return "sha256:" + sha256(key.encode(errors="surrogateescape")).hexdigest()


def delivery_workflow(transport: str, partner: str, key: str) -> str:
    return f"{transport}/{partner}/{bounded_key(key)}"


def review_workflow(subject: str) -> str:
    return f"review/{subject}"


def act_workflow(act: str) -> str:
    return f"act/{act}"


def send_workflow(subject: str, occasion: str) -> str:
    """`subject` is the id of the delivery or outbound document that the sends are about."""
    return f"send/{subject}.{occasion}"


def shared_send_workflow(partner: str, act: str) -> str:
    """For the sends that an act leaves in many of a partner's deliveries."""
    return f"send/{partner}/{act}"


def is_send_workflow(workflow_id: str) -> bool:
    return workflow_id.startswith("send/")


def is_shared(workflow_id: str) -> bool:
    return is_send_workflow(workflow_id) and workflow_id.count("/") > 1


def occasion_of(send_workflow_id: str) -> str:
    """For the sends of an act, its id."""
    return send_workflow_id.rpartition("/" if is_shared(send_workflow_id) else ".")[2]


def subject_of(workflow_id: str) -> str:
    """The delivery, or the document of our own, that a workflow is about. A shared one has many: ask the records."""
    kind, _, rest = workflow_id.partition("/")
    return rest.partition(".")[0] if kind in ("review", "send") else delivery_id(workflow_id)


def partner_of(workflow_id: str) -> str | None:
    """Whose delivery, poll or shared sends it is. The ID of any other workflow names no partner."""
    kind, _, rest = workflow_id.partition("/")
    partner, separator, _ = rest.partition(":" if kind == "poll" else "/")
    return partner if separator else None


def delivery_id(workflow_id: str) -> str:
    """Our own id for a delivery, from which those of its documents derive."""
    return sha256(workflow_id.encode()).hexdigest()[:20]


def log_context(workflow_id: str) -> dict[str, str]:
    """What a workflow's ID says of its work."""
    has_subject = not (workflow_id.startswith(("act/", "poll/")) or is_shared(workflow_id))
    known = {"delivery": subject_of(workflow_id) if has_subject else None, "partner": partner_of(workflow_id)}
    return {"workflow_id": workflow_id} | {name: value for name, value in known.items() if value}
