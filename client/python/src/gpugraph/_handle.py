"""What contexts, buffers, modules and graphs share: a name, and deletion at the end of `with`."""

from abc import ABC, abstractmethod
from types import TracebackType
from typing import TypeVar

from gpugraph import errors
from gpugraph._connection import Connection

Self = TypeVar("Self", bound="Handle")


class Handle(ABC):
    def __init__(self, connection: Connection, resource_name: str, *, owned: bool) -> None:
        self._connection = connection
        self._owned = owned
        self.resource_name = resource_name

    @property
    def name(self) -> str:
        """The last part of `resource_name`."""
        return self.resource_name.rpartition("/")[2]

    @abstractmethod
    def delete(self) -> None: ...

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        try:
            if self._owned:
                self.delete()
        except (errors.NotFoundError, errors.ContextEndedError):
            pass  # It is gone already.
        except errors.Error:
            if error is None:  # Otherwise this would hide the first failure.
                raise

    def __repr__(self) -> str:
        return f"<gpugraph.{type(self).__name__} {self.resource_name}>"
