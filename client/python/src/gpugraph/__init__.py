"""Builds, runs and explains CUDA graphs on a gpugraph daemon. Start with `connect`."""

from gpugraph import edits, v1
from gpugraph.arguments import struct
from gpugraph.buffer import Buffer, Range
from gpugraph.capsule import Capsule
from gpugraph.client import Client, Watch, connect
from gpugraph.context import Context
from gpugraph.credentials import Credentials
from gpugraph.errors import (
    AccessError,
    AlreadyExistsError,
    CompileError,
    ContextEndedError,
    DeadlineExceededError,
    Error,
    FailedPreconditionError,
    InvalidArgumentError,
    KernelFaultError,
    LaunchTimeoutError,
    NotFoundError,
    ResourceExhaustedError,
    RevisionMismatchError,
    UnavailableError,
)
from gpugraph.fleet import Answers, Fleet
from gpugraph.graph import Graph, LaunchStream
from gpugraph.module import Module
from gpugraph.nodes import (
    alloc,
    child,
    condition,
    empty,
    free,
    graph_memory,
    host,
    if_,
    kernel,
    memcpy,
    memset,
    record,
    switch,
    variable,
    wait,
    while_,
)
from gpugraph.program import Program
from gpugraph.recording import Recording
from gpugraph.requirements import Requirements
from gpugraph.snapshot import Snapshot

__all__ = [
    "AccessError",
    "AlreadyExistsError",
    "Answers",
    "Buffer",
    "Capsule",
    "Client",
    "CompileError",
    "Context",
    "ContextEndedError",
    "Credentials",
    "DeadlineExceededError",
    "Error",
    "FailedPreconditionError",
    "Fleet",
    "Graph",
    "InvalidArgumentError",
    "KernelFaultError",
    "LaunchStream",
    "LaunchTimeoutError",
    "Module",
    "NotFoundError",
    "Program",
    "Range",
    "Recording",
    "Requirements",
    "ResourceExhaustedError",
    "RevisionMismatchError",
    "Snapshot",
    "UnavailableError",
    "Watch",
    "alloc",
    "child",
    "condition",
    "connect",
    "edits",
    "empty",
    "free",
    "graph_memory",
    "host",
    "if_",
    "kernel",
    "memcpy",
    "memset",
    "record",
    "struct",
    "switch",
    "v1",
    "variable",
    "wait",
    "while_",
]
