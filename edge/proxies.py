"""Who a request is from, when it may have come through proxies."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from aiohttp import web

type Networks = Sequence[IPv4Network | IPv6Network]


def caller_address(request: web.BaseRequest, proxies: Networks) -> str:
    """Each proxy appends the address that it saw, so the list is read from its end, while its writer is trusted."""
    address = request.remote or ""
    for hop in reversed(",".join(request.headers.getall("X-Forwarded-For", ())).split(",")):
        if not is_proxy(address, proxies) or not (earlier := _parsed(hop)):
            break
        address = str(earlier)
    return address


def is_https(request: web.BaseRequest, proxies: Networks) -> bool:
    forwarded = request.headers.get("X-Forwarded-Proto", "").partition(",")[0].strip().lower()
    return request.secure or (forwarded == "https" and is_proxy(request.remote or "", proxies))


def is_proxy(address: str, proxies: Networks) -> bool:
    parsed = _parsed(address) if proxies else None
    return parsed is not None and any(parsed in network for network in proxies)


def _parsed(written: str) -> IPv4Address | IPv6Address | None:
    """Some proxies add the port, as in 192.0.2.1:5000 and [2001:db8::1]:5000."""
    host = written.strip()
    if host.startswith("["):
        host = host[1:].partition("]")[0]
    elif host.count(":") == 1:
        host = host.partition(":")[0]
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
