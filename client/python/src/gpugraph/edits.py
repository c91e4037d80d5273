"""One function for each change that `Graph.edit` takes."""

from numpy.typing import DTypeLike

from gpugraph import _values, nodes, v1
from gpugraph._values import Number
from gpugraph.buffer import Buffer


def add_nodes(*added: v1.Node, parent: str = "", body: int = 0) -> v1.Edit:
    """Appends to the top level, or to one body of the child or conditional `parent`."""
    return v1.Edit(add_nodes=v1.AddNodes(nodes=added, parent=parent, body_index=body))


def remove_node(name: str) -> v1.Edit:
    return v1.Edit(remove_node=name)


def set_node(node: v1.Node) -> v1.Edit:
    """Gives the node of the same name a new operation. Its place and edges stay."""
    return v1.Edit(set_node=node)


def set_enabled(name: str, enabled: bool) -> v1.Edit:
    return v1.Edit(set_enabled=v1.SetEnabled(node=name, enabled=enabled))


def add_edge(upstream: str, downstream: str) -> v1.Edit:
    return v1.Edit(add_edge=v1.NamedEdge(from_node=upstream, to_node=downstream))


def remove_edge(upstream: str, downstream: str) -> v1.Edit:
    return v1.Edit(remove_edge=v1.NamedEdge(from_node=upstream, to_node=downstream))


def add_variable(name: str, value: Number) -> v1.Edit:
    return v1.Edit(add_variable=v1.Variable(name=name, value=_values.scalar(value)))


def set_variable(name: str, value: Number) -> v1.Edit:
    scalar = _values.scalar(value, keep_type=False)
    return v1.Edit(set_variable=v1.Variable(name=name, value=scalar))


def add_condition(name: str, default: int = 0) -> v1.Edit:
    return v1.Edit(add_condition=v1.Condition(name=name, default_value=default))


def add_graph_memory(name: str, count: int, dtype: DTypeLike) -> v1.Edit:
    return v1.Edit(add_buffer=nodes.graph_memory(name, count, dtype))


def bind(name: str, buffer: Buffer | str) -> v1.Edit:
    """Makes the nodes that name one buffer use another of the same type and size."""
    other = buffer if isinstance(buffer, str) else buffer.name
    return v1.Edit(bind_buffer=v1.BindBuffer(name=name, buffer=other))
