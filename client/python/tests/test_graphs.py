from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gpugraph as gg
from gpugraph import edits, v1


def y_of(context):
    return context.buffers()["y"].read().tolist()


def test_variables_hold_from_their_launch_on(context, axpy):
    axpy.launch({"a": np.int64(3)})
    assert y_of(context) == [1, 4, 7, 10]
    assert axpy.launch(repeat=2).repeat == 2
    assert y_of(context) == [1, 10, 19, 28]
    assert axpy.info().launch_count == 3


def test_a_loop_decides_on_the_device(context):
    u = context.create_buffer("u", [0] * 8 + [8], np.float32)
    after, change = context.zeros("after", 9), context.zeros("change", 1)
    body = [
        gg.kernel("step", "smooth", u, after),
        gg.kernel("measure", "max_diff", u, after, change),
        gg.memcpy("keep", after, u),
        gg.kernel("decide", "set_if_greater", change, 1e-4, gg.condition("moving")),
    ]
    loop = gg.while_("relax", "moving", body)
    context.create_graph("heat", [loop], conditions={"moving": 1}).launch()
    assert_allclose(u, np.arange(9), atol=0.01)


def test_every_other_kind_of_node_runs(context):
    out = context.create_buffer("out", [9] * 6, np.int32)
    fill = lambda value, where: gg.kernel(f"fill{value}", "fill", value, where)  # noqa: E731
    nodes = [
        gg.memset("clear", out[0]),
        gg.if_("branch", "no", [fill(1, out[1])], [fill(2, out[1])]),
        gg.switch("pick", "one", [[fill(3, "out[2]")], [fill(4, "out[2:3]")]]),
        gg.child("nested", [fill(5, out[3])]),
        gg.alloc("get", "tmp"),
        gg.kernel("ramp", "iota", "tmp", grid=1, block=(32,)),
        gg.memcpy("copy", "tmp[2:]", out[4:]),
        release := gg.free("release", "tmp"),
        gg.record("signal", "done", after=release),
        gg.wait("await", "done"),
        gg.empty("join", after=["await", "nested"]),
        gg.host("mark", after="join"),
    ]
    scratch = gg.graph_memory("tmp", 4, np.int32)
    graph = context.create_graph("all", nodes, conditions={"no": 0, "one": 1}, buffers=[scratch])
    assert [mark.node for mark in graph.launch().host_marks] == ["mark"]
    assert out.read().tolist() == [0, 2, 4, 5, 2, 3]
    assert {("release", "signal"), ("join", "mark")} <= set(graph.snapshot().edges)


def test_a_stream_launches_in_order(context, axpy):
    with axpy.stream_launches() as stream:
        for a in range(10):
            stream.launch({"a": a})
    assert y_of(context) == [1, 46, 91, 136]
    with pytest.raises(ValueError, match="closed"):
        stream.launch()


def test_a_request_id_runs_once(context, axpy):
    first = axpy.launch(request_id="once")
    assert axpy.launch(request_id="once") == first == context.get_launch("once")
    assert y_of(context) == [1, 3, 5, 7]


def test_threads_share_a_handle(context, axpy):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: axpy.launch(), range(20)))
    assert y_of(context) == [1, 41, 81, 121]


def test_edits_say_what_became_of_the_instance(context, axpy):
    axpy.instantiate()
    other = context.zeros("other", 4)
    update = axpy.edit(edits.set_variable("a", 5), edits.bind("y", other))
    assert update.method == v1.UPDATE_METHOD_IN_PLACE
    update = axpy.edit(
        edits.add_condition("go", 1),
        edits.add_variable("by", 2),
        edits.add_nodes(gg.if_("maybe", "go", [])),
        edits.add_nodes(gg.kernel("twice", "scale", gg.variable("by"), "y"), parent="maybe"),
    )
    assert update.method == v1.UPDATE_METHOD_REINSTANTIATED
    axpy.launch()
    assert other.read().tolist() == [0, 10, 20, 30]


def test_a_clone_differs_after_an_edit(axpy):
    with axpy.clone("copy") as copy:
        assert not axpy.diff(copy).changes
        copy.edit(edits.remove_node("ramp"))
        assert [change.kind for change in axpy.diff(copy).changes] == [v1.CHANGE_KIND_NODE_REMOVED]


def test_a_race_is_found_at_its_line_and_mended(context):
    x, y = context.zeros("x", 4), context.zeros("y", 4)
    nodes = [gg.kernel("write", "iota", x), gg.memcpy("read", x, y)]
    graph = context.create_graph("racy", nodes, edges="explicit")
    (race,) = graph.check().findings
    assert (race.code, sorted(race.nodes)) == ("race", ["read", "write"])
    assert race.location.file == __file__
    graph.edit(edits.add_edge("write", "read"))
    assert not graph.check().findings


def test_a_watch_follows_launches_and_deletions(client, axpy):
    with client.watch(name="axpy", states="ready") as watch:
        assert [graph.name for graph in next(watch).graphs] == [axpy.resource_name]
        axpy.launch()
        assert any(graph.launch_count == 1 for update in watch for graph in update.graphs)
        axpy.delete()
        assert any(axpy.resource_name in update.removed for update in watch)
    assert list(watch) == []


def test_a_users_kernel_runs_on_a_gpu(client):
    if client.devices()[0].kind != v1.DEVICE_KIND_CUDA:
        pytest.skip("It needs a GPU.")
    source = 'extern "C" __global__ void power(float* x) { x[threadIdx.x] *= x[threadIdx.x]; }'
    with client.create_context() as context:
        module = context.create_module("mine", source)
        x = context.create_buffer("x", np.arange(4), np.float32)
        context.create_graph("g", [gg.kernel("k", "power", x, module=module, block=4)]).launch()
        assert x.read().tolist() == [0, 1, 4, 9]
