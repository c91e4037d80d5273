"""A gpugraphd for this process alone."""

import shutil
import signal
import subprocess
import tempfile
import weakref
from collections.abc import Sequence

from gpugraph import _programs, errors

_STOP_SECONDS = 20


class PrivateDaemon:
    """It stops with `stop`, and when this object or its process goes."""

    def __init__(self, flags: Sequence[str] = ()) -> None:
        program = _programs.find("gpugraphd")
        # A socket's path holds 107 bytes, and gRPC gives these characters a meaning in an address.
        parent = tempfile.gettempdir()
        usable = len(parent.encode()) <= 80 and not set(parent) & set("%?#,\n")
        directory = tempfile.mkdtemp(prefix="gpugraph-", dir=parent if usable else "/tmp")
        self.address = f"unix:{directory}/socket"
        process = subprocess.Popen(
            [program, "--listen", self.address, "--exit-with-parent", "--quiet", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C, and a notebook's interrupt, are for Python alone.
        )
        self.stop = weakref.finalize(self, _stop, process, directory)
        if process.stdout is None or not process.stdout.readline().startswith(b"listening on"):
            self.stop()
            message = f"{program} exited with status {process.returncode} before it served."
            raise errors._make("UNAVAILABLE", message)


def _stop(process: "subprocess.Popen[bytes]", directory: str) -> None:
    with process:
        process.send_signal(signal.SIGINT)  # SIGTERM would wait for launches.
        try:
            process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
    shutil.rmtree(directory, ignore_errors=True)
