"""The firmware's tracer, whose rings take the RAM that is left over."""

import zlib
from dataclasses import replace
from typing import Any

from learnling.runtime.session import Session
from learnling.trace.columns import columns_of
from learnling.trace.recorder import recorder_of
from learnling.trace.tracer import PLACES, Tracer

from ...translate import CFunction, Entry
from ...translate.c_names import string
from .compiler import RAM_BYTES, Image

USUAL_STACK_BYTES = 208  # so that a second build, for a deeper stack, is rare
STACK_MARGIN = 24
LEAST_ROWS = 3
_HEAD_BYTES = 2 * (PLACES + 2)  # of trace.h's `Spare`


class AvrTracer(Tracer):
    """It is only ever translated, so its memory and its port are C functions."""

    def __init__(self, session: Session) -> None:
        recorder = recorder_of(session)
        super().__init__(len(recorder.row))
        recorder.tracer = self
        self.columns = columns_of(session.task)
        self.entries = {"robot_keep_trace": Entry(self.keep)}
        self.shared: dict[str, Any] = {"trace_row": recorder.row} | {
            f"trace_{name}": getattr(self, name) for name in ("places", "taken", "line")
        }
        vars(self).update(
            store=CFunction("trace_store", ("uint16_t",), "uint16_t"),
            snapshot=CFunction("trace_snapshot"),
            fetch=CFunction("trace_fetch", ("uint8_t", "uint16_t"), "bool"),
            transmit=CFunction("trace_transmit", ("uint16_t",), "uint16_t"),
        )

    def facts(self, source: bytes, stack_bytes: int) -> dict[str, object]:
        """For trace.h. What other firmware has left in the RAM must not pass for a trace."""
        stamp = zlib.crc32(source + self.columns.encode()) & 0xFFFF
        text = string(self.columns.encode())
        return {"TRACE_STAMP": f"{stamp}U", "STACK_BYTES": stack_bytes, "COLUMNS_TEXT": text}

    def counted_apart(self, image: Image, stack_bytes: int) -> Image:
        """A robot that needs the room is built without, so its arrays are not among the data."""
        arrays = sum(len(bytes(array)) for array in self.shared.values())
        spare = RAM_BYTES - image.data_bytes - stack_bytes - _HEAD_BYTES
        rows = spare // 2 // len(bytes(self.taken))
        return replace(image, data_bytes=image.data_bytes - arrays, trace_rows=rows)
