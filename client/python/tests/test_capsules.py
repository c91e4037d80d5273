import numpy as np
import pytest

import gpugraph as gg


@pytest.fixture
def path(repository):
    return repository / "tests/data/formats/capsule_v1/nan.capsule"


def test_a_capsule_is_replayed_searched_and_read(context, path):
    capsule = context.load_capsule(path)
    replay = capsule.replay(find_nan=True, twice=True)
    assert replay.matches
    assert [(one.code, one.nodes[0]) for one in replay.report.findings] == [("first-nan", "bad")]
    loss = context.buffers()["loss"]
    assert np.isnan(loss.read()).all()
    capsule.reset()
    assert loss.read() == [0]
    changed = [one.buffer for one in capsule.run_to("bad").operands if one.changed]
    assert changed == ["mixed"]
    assert np.isnan(context.buffers()["mixed"].read()).sum() == 2
    assert loss.read() == [0]


def test_a_damaged_capsule_is_refused_and_leaves_nothing(context, path, tmp_path):
    whole = path.read_bytes()
    copy = tmp_path / "copy"
    for at in range(0, len(whole), 29):
        for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]:
            copy.write_bytes(damaged)
            with pytest.raises(ValueError, match="capsule"):
                context.load_capsule(copy)
    assert isinstance(context.load_capsule(path), gg.Graph)
