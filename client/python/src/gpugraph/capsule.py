"""One launch of a recorded program's graph, with its code and memory."""

import os
import struct
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from gpugraph import _values, v1
from gpugraph._connection import Connection
from gpugraph._values import Time
from gpugraph.graph import Graph, LaunchMode

_FIRST_LINE = b"gpugraph capsule 1\n"
_TAIL = struct.Struct("<QQ8s")
_CHUNK_BYTES = 1 << 20


class Capsule(Graph):
    """A graph that cannot be edited. Its regions of memory are the buffers of its context."""

    def reset(self) -> None:
        """Puts its memory back to what it was before the launch."""
        request = v1.ResetCapsuleRequest(name=self.resource_name, uid=self.uid)
        self._connection.call(request, v1.ResetCapsuleResponse)

    def replay(
        self,
        *,
        find_nan: bool = False,
        twice: bool = False,
        timeout: Time | None = None,
        mode: LaunchMode | None = None,
    ) -> v1.ReplayCapsuleResponse:
        """Resets it, launches it, and compares its memory with the program's."""
        request = v1.ReplayCapsuleRequest(
            name=self.resource_name,
            uid=self.uid,
            find_nan=find_nan,
            twice=twice,
            timeout=_values.duration(timeout),
            mode=mode and _values.enum_name(v1.LaunchMode, mode),
        )
        return self._connection.call(request, v1.ReplayCapsuleResponse)

    def run_to(
        self, node: str, *, before: bool = False, timeout: Time | None = None
    ) -> v1.StepCapsuleResponse:
        """Resets it, and stops after the node's first run, or before, where buffers can be read."""
        request = v1.StepCapsuleRequest(
            name=self.resource_name,
            uid=self.uid,
            node=node,
            before=before,
            timeout=_values.duration(timeout),
        )
        return self._connection.call(request, v1.StepCapsuleResponse)


def _load(connection: Connection, first: v1.LoadCapsuleRequest, file: BinaryIO) -> Capsule:
    data_bytes = _read_index(file, first.capsule)

    def requests() -> Iterator[v1.LoadCapsuleRequest]:
        yield first
        file.seek(len(_FIRST_LINE))
        for sent in range(0, data_bytes, _CHUNK_BYTES):
            yield v1.LoadCapsuleRequest(data=file.read(min(_CHUNK_BYTES, data_bytes - sent)))

    made = connection.send_all(v1.LoadCapsuleRequest, requests(), v1.LoadCapsuleResponse).graph
    return Capsule(connection, made.name, owned=True, revision=made.revision, uid=made.uid)


def _read_index(file: BinaryIO, index: v1.Capsule) -> int:
    """Returns how many bytes lie between the first line and the index."""
    if file.read(len(_FIRST_LINE)) != _FIRST_LINE:
        raise ValueError(f"{file.name} is not a capsule of version 1.")
    between = file.seek(0, os.SEEK_END) - len(_FIRST_LINE) - _TAIL.size
    if between >= 0:
        file.seek(-_TAIL.size, os.SEEK_END)
        size, checksum, mark = _TAIL.unpack(file.read())
        if mark == b"capsule\n" and size <= between:
            file.seek(-_TAIL.size - size, os.SEEK_END)
            if _checksum(stored := file.read(size)) == checksum:
                index.ParseFromString(stored)
                return between - len(stored)
    raise ValueError(f"The capsule {file.name} is cut short or damaged.")


def _checksum(data: bytes) -> int:
    odd = np.uint64(0x9E37_79B9_7F4A_7C15)
    words = np.frombuffer(data + bytes(-len(data) % 8), "<u8")
    terms = words + np.arange(1, words.size + 1, dtype=np.uint64) * odd
    terms = (terms ^ terms >> 32) * odd
    terms = (terms ^ terms >> 29) * odd
    return int((terms ^ terms >> 32).sum())
