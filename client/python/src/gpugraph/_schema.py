"""Makes message classes from the descriptor set that is built into the package."""

from importlib import import_module, resources
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool
from google.protobuf.internal import builder

_FILES = descriptor_pb2.FileDescriptorSet.FromString(
    resources.files("gpugraph").joinpath("schema.binpb").read_bytes()
).file


def load(package: str) -> dict[str, Any]:
    """The messages, enums and enum values of a protobuf package, by name."""
    names: dict[str, Any] = {}
    for file in _FILES:
        if file.package == "google.protobuf":
            # The runtime's own copy may differ from that of the protoc which built the package.
            import_module(file.name.removesuffix(".proto").replace("/", ".") + "_pb2")
        elif file.package == package:
            # These are the calls that protoc's own code makes.
            pool: Any = descriptor_pool.Default()
            builder.BuildTopDescriptorsAndMessages(
                pool.AddSerializedFile(file.SerializeToString()), package, names
            )
    return names


def methods() -> dict[str, tuple[str, bool, bool]]:
    """By its request's full name: a call's path, and whether its requests and replies stream."""
    return {
        method.input_type.lstrip("."): (
            f"/{file.package}.{service.name}/{method.name}",
            method.client_streaming,
            method.server_streaming,
        )
        for file in _FILES
        for service in file.service
        for method in service.method
    }
