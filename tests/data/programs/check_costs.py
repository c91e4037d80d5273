"""Holds `profile`, `memory` and `diff` against PyTorch's own figures, and against a known slowdown.

It needs a GPU that nothing else is using. The exit status is 1 if a check fails.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
LAUNCHES = 20
MIB = 1 << 20


def print_torch_figures(profile: bool) -> None:
    """`llama_1b`, which then says what PyTorch makes of it. CUPTI serves only one profiler."""
    import models
    import torch

    graph, _ = models.capture(models.llama_step()[0])
    models.replay(graph)
    segments = torch.cuda.memory_snapshot()
    pool = sum(one["total_size"] for one in segments if tuple(one["segment_pool_id"]) != (0, 0))
    runs: dict[str, list[float]] = {}
    if profile:
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as traced:
            for _ in range(LAUNCHES):
                graph.replay()
                torch.cuda.synchronize()
        for event in sorted(traced.events(), key=lambda event: event.time_range.start):
            if event.device_type == torch.autograd.DeviceType.CUDA:
                runs.setdefault(family(event.name), []).append(event.time_range.elapsed_us() * 1000)
    # The median launch, as ours is.
    nanos = {
        name: float(torch.tensor(times).view(LAUNCHES, -1).sum(1).median())
        for name, times in runs.items()
    }
    print(json.dumps({"pool_bytes": pool, "nanos": nanos}))


def family(kernel: str) -> str:
    """Its bare name, as the two tools spell namespaces and template arguments differently."""
    bare = re.split(r"[<(]", kernel.replace("(anonymous namespace)", ""))[0].split("::")[-1]
    return bare.removeprefix("void ").split()[0].lower()


class Checks:
    def __init__(self, gpugraph: str, folder: Path) -> None:
        self.gpugraph, self.folder, self.failed = gpugraph, folder, False

    def expect(self, holds: bool, text: str) -> None:
        print("ok    " if holds else "FAILED", text, flush=True)
        self.failed |= not holds

    def ask(self, *words: str | Path) -> tuple[int, Any]:
        done = subprocess.run([self.gpugraph, *words, "--json"], capture_output=True, check=False)
        return done.returncode, json.loads(done.stdout)

    def record(self, name: str, *script: str | Path) -> tuple[Path, str]:
        path = self.folder / f"{name}.jsonl"
        flags = ["--profile", str(LAUNCHES), "--profile-skip", "5", "-o", str(path), "--"]
        return path, run_python([self.gpugraph, "record", *flags], *script)

    def agreement(self) -> None:
        path, out = self.record("llama_1b", __file__, "--torch", "memory")
        theirs = json.loads(out.splitlines()[-1])["pool_bytes"]
        ours = sum(pool["reserved_bytes"] for pool in self.ask("memory", path)[1]["pools"])
        self.expect(abs(ours - theirs) <= 2 * MIB, f"pools: {ours:,} B, PyTorch's {theirs:,} B")

        profiled = json.loads(run_python([], __file__, "--torch", "profile").splitlines()[-1])
        nanos: Counter[str] = Counter()
        for group in self.ask("profile", path, "--by", "kernel")[1]["groups"]:
            nanos[family(group["name"]) if group["node_count"] else ""] += group["run_nanos"]
        for kernel, want in Counter(profiled["nanos"]).most_common():
            text = f"{kernel}: {nanos[kernel]:,} ns, torch.profiler's {want:,.0f} ns"
            # One short run varies by more than that with what came before it.
            self.expect(abs(nanos[kernel] - want) <= max(0.05 * want, 250), text)

    def gate(self, repeats: int) -> None:
        base, _ = self.record("base", HERE / "models.py", "llama_buckets")
        slower, _ = self.record("slower", HERE / "models.py", "llama_buckets_slower")
        status, diff = self.ask("diff", base, slower, "--fail-if-slower", "5%")
        first = diff["groups"][0]
        pair = next(one for one in diff["graphs"] if one["after"] == first["graph"])
        row, launch = (one["after_nanos"] - one["before_nanos"] for one in (first, pair))
        source = (HERE / "models.py").read_text().splitlines()
        is_cause = "CAUSE" in source[int(first["name"].rpartition(":")[2]) - 1]
        self.expect(status == 1, "the gate fails for the slower program")
        self.expect(is_cause and pair["label"] == "size 8", f"{first['name']}, {pair['label']}")
        self.expect(abs(row - launch) <= 0.2 * launch, f"{row:,} ns of {launch:,} ns")
        for repeat in range(repeats):
            again, _ = self.record("again", HERE / "models.py", "llama_buckets")
            gated = self.ask("diff", base, again, "--fail-if-slower", "5%")[0]
            self.expect(
                gated == self.ask("diff", base, again)[0] == 0, f"run {repeat + 2} is alike"
            )


def run_python(before: list[str], *script: str | Path) -> str:
    command = [*before, sys.executable, "-B", *script]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpugraph", default="gpugraph")
    parser.add_argument("--repeat", type=int, default=10, help="runs to compare with the first")
    parser.add_argument("--torch", choices=["memory", "profile"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.torch:
        print_torch_figures(options.torch == "profile")
        return 0
    with tempfile.TemporaryDirectory() as folder:
        checks = Checks(options.gpugraph, Path(folder))
        checks.agreement()
        checks.gate(options.repeat)
    return int(checks.failed)


if __name__ == "__main__":
    sys.exit(main())
