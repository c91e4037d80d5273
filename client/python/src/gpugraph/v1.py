"""The API's messages and enum values, such as `v1.Summary` and `v1.LAUNCH_MODE_TRAIL`."""

from typing import TYPE_CHECKING

from gpugraph import _schema

globals().update(_schema.load("gpugraph.v1"))

if TYPE_CHECKING:
    # For a checkout that has not been built. In the package, v1.pyi has the real types.
    def __getattr__(name): ...  # type: ignore[no-untyped-def]
