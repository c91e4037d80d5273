import json
import subprocess
from xml.etree import ElementTree

import pytest

import gpugraph as gg


def texts_of(svg):
    return " ".join(ElementTree.fromstring(svg).itertext())


def test_a_notebook_gets_a_picture(axpy):
    texts = texts_of(axpy.snapshot()._repr_svg_())
    assert "ramp" in texts and "combine" in texts


def test_without_the_program_a_notebook_is_told_why(axpy, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.warns(UserWarning, match="not on PATH"):
        assert axpy.snapshot()._repr_svg_() is None


def test_pages_are_merged(context):
    names = [f"{number:0200}" for number in range(12_000)]  # over 2 MiB
    snapshot = context.create_graph("wide", map(gg.empty, names)).snapshot()
    assert list(snapshot.nodes) == names


def test_a_saved_snapshot_keeps_its_timings_for_the_program(axpy, tmp_path):
    assert axpy.snapshot().timeline is None
    assert [node.name for node in axpy.profile(3).nodes] == ["ramp", "combine"]
    axpy.snapshot().save(file := tmp_path / "axpy.json")
    report = json.loads(subprocess.check_output(["gpugraph", "profile", file, "--json"]))
    assert report["profile"]["launches"] == 3


def test_a_file_from_windows_loads_the_same(axpy, tmp_path):
    axpy.snapshot().save(file := tmp_path / "axpy.json")
    file.write_bytes(b"\xef\xbb\xbf\r\n" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert gg.Snapshot.load(file).message == axpy.snapshot().message


def test_a_newer_or_broken_file_is_refused(tmp_path):
    (file := tmp_path / "g.json").write_text('{"gpugraph_snapshot_version": 2, "novelty": 1}')
    with pytest.raises(ValueError, match="version 2"):
        gg.Snapshot.load(file)
    file.write_text('{"gpugraph_snapshot_version": 1, "snap')
    with pytest.raises(ValueError, match="not a whole"):
        gg.Snapshot.load(file)
    file.write_text("nodez: []")
    with pytest.raises(gg.InvalidArgumentError, match="nodez"):
        gg.Snapshot.load(file)


def test_a_graph_file_is_loaded_uploaded_and_checked(client, repository):
    snapshot = gg.Snapshot.load(repository / "examples/graphs/race.yaml")
    with client.upload(snapshot, "mine") as stored:
        assert [graph.name for graph in client.graphs("archive")] == ["archive/mine"]
        assert stored.snapshot().edges == snapshot.edges
        assert stored.check().findings[0].code == "race"
    assert client.graphs("archive") == []
