"""A worker process on one device, which holds buffers, modules and graphs."""

import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from google.protobuf import json_format
from numpy.typing import ArrayLike, DTypeLike

from gpugraph import _arrays, _programs, _values, v1
from gpugraph._connection import Connection
from gpugraph._handle import Handle
from gpugraph._values import Number, Size, Time
from gpugraph.buffer import Buffer
from gpugraph.capsule import Capsule, _load
from gpugraph.graph import Graph
from gpugraph.module import Module

MemoryKind = Literal["device", "host", "array"]

_INLINE_BYTES = 1 << 20


class Context(Handle):
    """It ends with its `with` block, with `delete`, or when its lease runs out."""

    def __init__(self, connection: Connection, context: v1.Context, *, owned: bool) -> None:
        super().__init__(connection, context.name, owned=owned, uid=context.uid)
        self.device: v1.Device = context.device

    def zeros(
        self,
        name: str,
        shape: Size,
        dtype: DTypeLike = np.float32,
        *,
        memory: MemoryKind = "device",
    ) -> Buffer:
        """A new buffer of zeros."""
        sizes = _values.dimensions(shape)
        if any(size < 1 for size in sizes):
            raise ValueError(f"A buffer cannot have the shape {sizes}.")
        kind, parts = _values.stored_as(dtype)
        spec = v1.BufferSpec(
            name=name,
            type=kind,
            count=math.prod(sizes) * parts,
            memory=_values.enum_name(v1.MemoryKind, memory),
        )
        if memory == "array" and sizes:
            spec.shape.extend([sizes[-1] * parts, *reversed(sizes[:-1])])
        request = v1.CreateBufferRequest(
            parent=self.resource_name, parent_uid=self.uid, buffer=spec
        )
        made = self._connection.call(request, v1.CreateBufferResponse).buffer
        return Buffer(self._connection, made, owned=True, shape=sizes, parts=parts)

    def create_buffer(
        self,
        name: str,
        data: ArrayLike,
        dtype: DTypeLike | None = None,
        *,
        memory: MemoryKind = "device",
    ) -> Buffer:
        """A new buffer with a copy of `data`, in its shape and, by default, its type.

        `data` is a list, or any array that offers DLPack or the buffer protocol.
        """
        given = _arrays.as_array(data) if dtype is None else data
        wanted = np.asarray(given).dtype if dtype is None else np.dtype(dtype)
        kind, parts = _values.stored_as(wanted)
        values = _arrays.convert(given, _values.dtype_of(kind) if parts == 1 else wanted)
        buffer = self.zeros(name, values.shape, values.dtype, memory=memory)
        buffer.write(values)
        return buffer

    def buffers(self) -> dict[str, Buffer]:
        """Those that it has, by name."""
        request = v1.ListBuffersRequest(parent=self.resource_name, parent_uid=self.uid)
        pages = self._connection.pages(request, v1.ListBuffersResponse)
        found = (Buffer(self._connection, b, owned=False) for page in pages for b in page.buffers)
        return {buffer.name: buffer for buffer in found}

    def create_module(
        self,
        name: str,
        source: str | None = None,
        *,
        ptx: str | None = None,
        cubin: bytes | None = None,
        options: Sequence[str] = (),
        templates: Sequence[str] = (),
    ) -> Module:
        """Loads CUDA C++, PTX or a cubin. `templates` are those to instantiate."""
        if sum(code is not None for code in (source, ptx, cubin)) != 1:
            raise TypeError("Give exactly one of `source`, `ptx` and `cubin`.")
        spec = v1.ModuleSpec(
            name=name,
            source=source,
            ptx=ptx,
            cubin=cubin,
            options=_texts(options),
            templates=_texts(templates),
        )
        request = v1.CreateModuleRequest(
            parent=self.resource_name, parent_uid=self.uid, module=spec
        )
        made = self._connection.call(request, v1.CreateModuleResponse).module
        return Module(self._connection, made, owned=True)

    def check_module(self, source: str, *, options: Sequence[str] = ()) -> v1.CheckModuleResponse:
        """Compiles without loading. The reply has the whole log, even after an error."""
        spec = v1.ModuleSpec(name="source", source=source, options=_texts(options))
        request = v1.CheckModuleRequest(parent=self.resource_name, parent_uid=self.uid, module=spec)
        return self._connection.call(request, v1.CheckModuleResponse)

    def modules(self) -> dict[str, Module]:
        """Those that it has, by name."""
        request = v1.ListModulesRequest(parent=self.resource_name, parent_uid=self.uid)
        pages = self._connection.pages(request, v1.ListModulesResponse)
        found = (Module(self._connection, m, owned=False) for page in pages for m in page.modules)
        return {module.name: module for module in found}

    def create_graph(
        self,
        name: str,
        nodes: Iterable[v1.Node] = (),
        *,
        variables: Mapping[str, Number] | None = None,
        conditions: Mapping[str, int] | None = None,
        buffers: Iterable[v1.BufferSpec] = (),
        edges: Literal["inferred", "explicit"] = "inferred",
    ) -> Graph:
        """`conditions` maps names to defaults. Nodes may use any buffer of the context."""
        spec = v1.GraphSpec(
            name=name,
            nodes=nodes,
            variables=_values.variables(variables, keep_type=True),
            conditions=[
                v1.Condition(name=condition, default_value=int(default))
                for condition, default in (conditions or {}).items()
            ],
            buffers=buffers,
            edge_mode=_values.enum_name(v1.EdgeMode, edges),
        )
        return self._create_graph(spec)

    def load_graph(self, path: str | os.PathLike[str]) -> Graph:
        """Builds a graph file, as `gpugraph run` does. That program reads it, on this host.

        The file's buffers and modules belong to the context: see `buffers`.
        """
        shown = json.loads(_programs.run_gpugraph("show", "--spec", "--json", Path(path).resolve()))
        spec = json_format.ParseDict(shown["spec"], v1.GraphSpec())
        large = {}
        for buffer in spec.buffers:
            if len(buffer.data) > _INLINE_BYTES:
                large[buffer.name], buffer.data = buffer.data, b""
        graph = self._create_graph(spec)
        for name, data in large.items():
            self.buffers()[name]._send(np.frombuffer(data, np.uint8), 0)
        return graph

    def load_capsule(self, path: str | os.PathLike[str]) -> Capsule:
        """Streams a file from `record --capsule` into this context, which must be empty."""
        first = v1.LoadCapsuleRequest(parent=self.resource_name, parent_uid=self.uid)
        with Path(path).open("rb") as file:
            return _load(self._connection, first, file)

    def _create_graph(self, spec: v1.GraphSpec) -> Graph:
        request = v1.CreateGraphRequest(parent=self.resource_name, parent_uid=self.uid, graph=spec)
        made = self._connection.call(request, v1.CreateGraphResponse).graph
        return Graph(self._connection, made.name, owned=True, revision=made.revision, uid=made.uid)

    def get_launch(self, request_id: str) -> v1.LaunchResult:
        """The result of an earlier launch. It raises that launch's error."""
        request = v1.GetLaunchRequest(
            parent=self.resource_name, parent_uid=self.uid, request_id=request_id
        )
        return self._connection.call(request, v1.GetLaunchResponse).result

    def info(self) -> v1.Context:
        """Its state, and after it has ended, how."""
        request = v1.GetContextRequest(name=self.resource_name, uid=self.uid)
        return self._connection.call(request, v1.GetContextResponse).context

    def usage(self) -> v1.Usage:
        request = v1.GetUsageRequest(name=self.resource_name, uid=self.uid)
        return self._connection.call(request, v1.GetUsageResponse).usage

    def trim_graph_memory(self) -> v1.Usage:
        request = v1.TrimGraphMemoryRequest(name=self.resource_name, uid=self.uid)
        return self._connection.call(request, v1.TrimGraphMemoryResponse).usage

    def renew(self, lease: Time | None = None) -> None:
        request = v1.RenewContextRequest(
            name=self.resource_name, uid=self.uid, lease=_values.duration(lease)
        )
        self._connection.call(request, v1.RenewContextResponse)

    def delete(self, *, discard_post_mortem: bool = False) -> None:
        """Kills its worker. If it had ended already, its post-mortem stays by default."""
        request = v1.DeleteContextRequest(
            name=self.resource_name, uid=self.uid, discard_post_mortem=discard_post_mortem
        )
        self._connection.call(request, v1.DeleteContextResponse)


def _texts(texts: Sequence[str]) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts
