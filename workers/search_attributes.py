"""The attributes by which an operator finds reviews in Temporal's UI."""

import structlog
from temporalio.api.enums.v1 import IndexedValueType
from temporalio.api.operatorservice.v1 import AddSearchAttributesRequest
from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode

from workflows.review_details import PARTNER, STATE

log = structlog.get_logger()

ATTRIBUTES = {
    PARTNER.name: IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD,
    STATE.name: IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD_LIST,
}


async def register(temporal: Client) -> bool:
    """Whether the namespace has them now. A workflow that set one which it lacks would stop for good."""
    try:
        request = AddSearchAttributesRequest(namespace=temporal.namespace, search_attributes=ATTRIBUTES)
        await temporal.operator_service.add_search_attributes(request)
    except RPCError as error:
        if error.status != RPCStatusCode.ALREADY_EXISTS and not await _are_there(temporal):
            log.warning(
                "reviews cannot be found by partner or state until the namespace has these", attributes=[*ATTRIBUTES]
            )
            return False
    return True


async def _are_there(temporal: Client) -> bool:
    """A hosted service has them added by an administrator, and lets us only use them."""
    try:
        await temporal.count_workflows(" AND ".join(f"{name} = 'x'" for name in ATTRIBUTES))
    except RPCError:
        return False
    return True
