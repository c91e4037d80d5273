"""Saves real programs as capsules, replays them, and holds the reports to what is known of each.

It needs a GPU. The exit status is 1 if a check fails.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from score import Case, marked_lines, names_a_line

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Sample:
    file: str
    name: str
    launch: int = 1
    flags: str = "--find-nan --twice"
    # Of the errors and warnings, in order. The first is at the CAUSE line, if there is one.
    codes: str = ""
    # In the first one's message, or in the recorder's refusal.
    text: str = ""
    matches: bool | None = True
    refused: bool = False
    graph: str = ""

    def __str__(self) -> str:
        return f"{self.name}.{self.launch}"


SAMPLES = [
    Sample("models.py", "llama_1b"),
    Sample("models.py", "gpt_train", flags="--find-nan"),
    Sample("capsules.py", "gpt_train_expandable", 2, "--find-nan"),
    Sample("models.py", "llama_nan", 1, "--find-nan", "first-nan", "root"),
    Sample("models.py", "llama_nan", 9, "--find-nan", "first-nan", "root"),
    Sample("models.py", "jax_loop", graph="graph6"),
    Sample("models.py", "jax_loop", 4, graph="graph6"),
    Sample("capsules.py", "compiled"),
    Sample("capsules.py", "nan_compiled", codes="first-nan"),
    Sample("capsules.py", "resnet50"),
    Sample("capsules.py", "triton_twins"),
    Sample("capsules.py", "cupy_variable", 2),
    Sample("capsules.py", "pinned_and_ballast"),
    Sample("capsules.py", "masks_ok"),
    Sample("capsules.py", "masks_ok", 3),
    Sample("capsules.py", "nan_f32", codes="first-nan", text="f32 values"),
    Sample("capsules.py", "nan_f32", 3, codes="first-nan", text="held no NaN"),
    Sample("capsules.py", "nan_f16", 2),
    Sample("capsules.py", "nan_f16", 3, codes="first-nan", text="already infinite"),
    Sample("capsules.py", "nan_f16", 5, codes="first-nan", text="1 f16 value"),
    Sample("capsules.py", "nan_from_outside", codes="first-nan", text="came from outside"),
    Sample("capsules.py", "nan_then_assert", codes="first-nan fault", matches=False),
    Sample("models.py", "unsteady_sum", codes="diverges", text="of 128 f32", matches=None),
    Sample("programs.py", "bad_index", flags="", codes="fault", text="_1` in", matches=False),
    Sample("mistakes.py", "nccl_teardown_ok", text="NCCL", refused=True),
    Sample("capsules.py", "ipc", text="IPC", refused=True),
    Sample("capsules.cu", "every_memory", 3, codes="pageable-copy"),
    Sample("capsules.cu", "nan_in_loop", codes="first-nan", text="in pass 5"),
    Sample("capsules.cu", "small_numbers"),
    Sample("capsules.cu", "host_node", text="is a host node", refused=True),
    Sample("examples", "jacobi"),
]


def program_of(sample: Sample, gpugraph: Path, folder: Path) -> list[str | Path]:
    share = gpugraph.parent.parent / "share"
    if sample.file == "examples":  # It is a client, so its daemon is recorded with it.
        script = '"$1"d --listen "$2" --quiet & sleep 3; "$3" "$2" "$4"; kill $!; wait'
        words = [f"unix:{folder}/socket", gpugraph.parent / "jacobi"]
        return ["sh", "-c", script, "-", gpugraph, *words, share / "examples/jacobi/jacobi.cu"]
    if sample.file.endswith(".cu"):
        return [share / "native_capsules", sample.name]
    return [sys.executable, HERE / sample.file, sample.name]


def problems_in(report: Any, sample: Sample) -> list[str]:
    found = [one for one in report["findings"] if one["severity"] != "SEVERITY_NOTE"]
    problems = []
    if sample.matches not in (None, report["matches"]):
        problems.append(f"matches is {report['matches']}: {report.get('different_regions')}")
    if [one["code"] for one in found] != sample.codes.split():
        return [*problems, f"findings: {[one['message'] for one in found]}"]
    lines = marked_lines(Case(sample.file, sample.name, frozenset(), frozenset()))
    if found and lines and not names_a_line(found[0], sample.file, lines):
        problems.append(f"it is at line {found[0]['location'].get('line')}, not {lines}")
    if found and sample.text not in found[0]["message"]:
        problems.append(found[0]["message"])
    return problems


def check(sample: Sample, options: argparse.Namespace, folder: Path) -> bool:
    def run(step: str, *words: str | Path) -> subprocess.CompletedProcess[str]:
        command = [options.gpugraph, *words]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        (folder / f"{sample}.{step}.txt").write_text(done.stdout + done.stderr)
        return done

    capsule = folder / f"{sample}.capsule"
    flags = ["--capsule", str(capsule), "--capsule-launch", str(sample.launch), "-o", "/dev/null"]
    if sample.graph:
        flags += ["--capsule-graph", sample.graph]
    said = run("record", "record", *flags, "--", *program_of(sample, options.gpugraph, folder))
    start = time.monotonic()
    if sample.refused or not capsule.exists():
        last = said.stderr.strip().rpartition("\n")[2]
        problems = [] if sample.refused and sample.text in last else [last]
    else:
        report = json.loads(
            run("replay", "replay", capsule, "--json", *sample.flags.split()).stdout
        )
        problems = problems_in(report, sample) if "findings" in report else [str(report)]
    verdict = "FAILED" if problems else "ok    "
    print(verdict, sample, f"{time.monotonic() - start:.1f} s", *problems, flush=True)
    return not problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpugraph", type=lambda text: Path(text).absolute(), required=True)
    parser.add_argument("--only", type=re.compile, default="", metavar="REGEX")
    parser.add_argument("--jobs", type=int, default=4, metavar="N", help="samples at once")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="for the capsules and the output")
    options = parser.parse_args()
    chosen = [sample for sample in SAMPLES if options.only.search(str(sample))]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as threads:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        results = list(threads.map(lambda sample: check(sample, options, folder), chosen))
    return int(not results or not all(results))


if __name__ == "__main__":
    sys.exit(main())
