"""Logging: for people on a terminal, and as JSON lines anywhere else."""

import logging
import os
import sys
from contextlib import suppress
from typing import TextIO

import structlog


class _Logger(structlog.WriteLogger):
    """The log may be on a disk that is full. A refusal or an alert must not fail for want of its line."""

    def msg(self, message: str) -> None:
        with suppress(OSError):
            super().msg(message)

    debug = info = warning = error = critical = exception = msg


def configure(stream: TextIO | None = None, level: int = logging.INFO) -> None:
    """Whatever is bound to the context (delivery, partner, workflow id) goes on each line."""
    level = logging.getLevelNamesMapping().get(os.environ.get("CROSSDOCK_LOG_LEVEL", "").upper(), level)
    stream = stream or sys.stderr
    shared: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
    ]
    renderer: structlog.typing.Processor = (
        structlog.dev.ConsoleRenderer(repr_native_str=True, exception_formatter=structlog.dev.plain_traceback)
        if stream.isatty()
        else structlog.processors.JSONRenderer(default=str)
    )
    structlog.configure(
        processors=[*shared, renderer],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: _Logger(stream),
    )
    handler = logging.StreamHandler(stream)
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=shared))
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
