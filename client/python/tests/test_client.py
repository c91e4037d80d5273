import gc
import os
import pickle
import re
from pathlib import Path

import pytest

import gpugraph as gg
from gpugraph import v1


def test_a_private_daemon_goes_with_its_client():
    with gg.connect() as client:
        worker = client.create_context("cpu").info().worker_pid
    assert not Path(client.address.removeprefix("unix:")).parent.exists()
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_a_private_daemon_lives_as_long_as_a_handle():
    context = gg.connect().create_context("cpu")
    gc.collect()
    assert context.info().state == v1.CONTEXT_STATE_READY


def test_a_daemon_that_cannot_start_says_so():
    with pytest.raises(gg.UnavailableError, match="status 2"):
        gg.connect(daemon_flags=["--no-such-flag"])


def test_a_context_ends_with_the_block_that_made_it(client):
    with client.create_context("cpu", name="demo", lease=30):
        with client.open_context("demo") as opened:
            opened.renew(90)
        assert [context.lease.seconds for context in client.contexts()] == [90]
    assert client.contexts() == []


def test_selection_explains_a_rejection(client):
    reply = client.select(gg.Requirements(min_compute="99.0", features=["clusters"]))
    assert not reply.matches
    missed = [miss.requirement for miss in reply.rejections[-1].missed]
    assert missed == ["min_compute_capability", "features"]


def test_messages_can_be_pickled(client):
    devices = client.devices()
    assert pickle.loads(pickle.dumps(devices)) == devices


def test_the_manuals_examples_run(repository, capsys):
    manual = (repository / "docs/python.md").read_text()
    names = {}
    for example in re.findall(r"```python\n(.*?)```", manual, flags=re.DOTALL):
        if "gpu-1" not in example and "gpus.txt" not in example:
            exec(example, names)
    printed = capsys.readouterr().out
    assert "[ 1.  4.  7. 10.]" in printed
    assert "bad faulted" in printed
