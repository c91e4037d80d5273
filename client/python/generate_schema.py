"""Writes schema.binpb and v1.pyi into the package, from the repository's .proto files.

protoc's Python code refuses a protobuf that is older than that protoc. A descriptor set loads in
any, so one wheel serves them all.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROTO = HERE.parent.parent / "proto"
PACKAGE = HERE / "src" / "gpugraph"


def find_protoc() -> list[str]:
    # Earlier versions, such as Debian 12's, cannot write type stubs.
    for tools in metadata.distributions(name="grpcio-tools"):
        if tuple(map(int, tools.version.split(".")[:2])) >= (1, 49):
            return [sys.executable, "-m", "grpc_tools.protoc"]
    if shutil.which("protoc") is None:
        sys.exit("Building gpugraph needs grpcio-tools 1.49 or later, or protoc 3.21 or later.")
    return ["protoc"]


def as_one_file(files: list[Path]) -> str:
    """gpugraph.v1 is one module, so its type stub must come from one file."""
    text = "".join(file.read_text(encoding="utf-8") for file in files)
    imports = sorted(set(re.findall(r'^import "google/.*', text, flags=re.MULTILINE)))
    body = re.sub(r"^(syntax|package|import) .*", "", text, flags=re.MULTILINE)
    return "\n".join(['syntax = "proto3";', "package gpugraph.v1;", *imports, body])


def main() -> None:
    protoc = find_protoc()
    api = sorted(PROTO.glob("gpugraph/v1/*.proto"))
    if not api:
        sys.exit(f"Building gpugraph needs the whole repository: {PROTO} has no API.")
    files = [*api, PROTO / "gpugraph/internal/rpc_status.proto"]
    schema = f"--descriptor_set_out={PACKAGE / 'schema.binpb'}"
    subprocess.run([*protoc, f"-I{PROTO}", "--include_imports", schema, *files], check=True)

    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "v1.proto").write_text(as_one_file(api), encoding="utf-8")
        subprocess.run([*protoc, f"-I{scratch}", f"--pyi_out={scratch}", "v1.proto"], check=True)
        stub = Path(scratch, "v1_pb2.pyi").read_text(encoding="utf-8")
    (PACKAGE / "v1.pyi").write_text("# mypy: ignore-errors\n" + stub, encoding="utf-8")


if __name__ == "__main__":
    main()
