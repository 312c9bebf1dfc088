"""Programs of the site's own, which fetch files or take them."""

import shlex
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StringConstraints

from crossdock.config.endpoint import Endpoint
from crossdock.config.values import Secret, Section


def _words(written: Any) -> Any:
    return shlex.split(written) if isinstance(written, str) else written


class Program(Section):
    command: Annotated[
        tuple[str, ...], Field(min_length=1), BeforeValidator(_words, json_schema_input_type=list[str] | str)
    ]
    env: dict[Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")], Secret] = {}


class Script(Endpoint, Program):
    is_safe_to_repeat = False

    type: Literal["script"]
    per: Literal["file", "document"] = "document"
