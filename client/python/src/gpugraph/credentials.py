"""How a client proves who it is, and checks whom it calls."""

import ipaddress
import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import grpc

File = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Credentials:
    """The client flags of `gpugraph`, by the same names. None applies to a unix: address."""

    token: str | None = field(default=None, repr=False)
    token_file: File | None = None
    tls: bool = False
    """Each `tls_` field implies it."""
    tls_ca: File | None = None
    tls_cert: File | None = None
    tls_key: File | None = None
    tls_server_name: str | None = None
    insecure: bool = False
    """Allows sending a token beyond loopback without TLS."""

    def __post_init__(self) -> None:
        if (self.tls_cert is None) != (self.tls_key is None):
            raise ValueError("A client certificate needs both `tls_cert` and `tls_key`.")
        if self.token is not None and self.token_file is not None:
            raise ValueError("Give `token` or `token_file`, not both.")

    @classmethod
    def from_environment(cls) -> "Credentials":
        """From GPUGRAPH_TOKEN_FILE, GPUGRAPH_TLS_CA and so on. It is the default."""

        def text(name: str) -> str | None:
            return os.environ.get(f"GPUGRAPH_{name}") or None

        def switch(name: str) -> bool:
            return (text(name) or "").lower() in ("1", "t", "true", "y", "yes")

        return cls(
            token_file=text("TOKEN_FILE"),
            tls=switch("TLS"),
            tls_ca=text("TLS_CA"),
            tls_cert=text("TLS_CERT"),
            tls_key=text("TLS_KEY"),
            tls_server_name=text("TLS_SERVER_NAME"),
            insecure=switch("INSECURE"),
        )

    def _uses_tls(self) -> bool:
        return bool(self.tls or self.tls_ca or self.tls_cert or self.tls_server_name)

    def _for_name(self, name: str) -> "Credentials":
        """For the addresses of dns:NAME:PORT, whose certificates have NAME."""
        if not self._uses_tls():
            return self
        return replace(self, tls_server_name=self.tls_server_name or name)

    def _channel(self, address: str, options: Sequence[tuple[str, object]]) -> grpc.Channel:
        if address.startswith("unix:"):
            return grpc.insecure_channel(address, options)
        # Without a scheme, a host that is called "dns" or "xds" would be taken for one.
        target = f"dns:///{address}"
        if not self._uses_tls():
            return grpc.insecure_channel(target, options)
        if self.tls_server_name:
            options = [*options, ("grpc.ssl_target_name_override", self.tls_server_name)]
        files = (self.tls_ca, self.tls_key, self.tls_cert)
        pems = [None if file is None else Path(file).read_bytes() for file in files]
        return grpc.secure_channel(target, grpc.ssl_channel_credentials(*pems), options)

    def _metadata(self, address: str) -> list[tuple[str, str]]:
        if address.startswith("unix:"):
            return []
        host, _, port = address.rpartition(":")
        token = self.token if self.token_file is None else _read_token(Path(self.token_file))
        if token is None and self.tls_cert is None and _is_loopback(host):
            token = _local_token(int(port))
        if token is None:
            return []
        if not (token and all("!" <= character <= "~" for character in token)):
            raise ValueError("A token is one word of printable ASCII.")
        if not (self._uses_tls() or self.insecure or _is_loopback(host)):
            raise ValueError(
                f"The token would travel to {address} in the clear. Set `tls`, or else `insecure`."
            )
        return [("authorization", f"Bearer {token}")]


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    return host.lower() == "localhost"


def _read_token(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="replace").strip()


def _local_token(port: int) -> str | None:
    """What a daemon of the same user keeps for that port."""
    if not hasattr(os, "geteuid"):
        return None
    directory = Path(os.environ.get("GPUGRAPH_TOKEN_DIR") or f"/tmp/gpugraph-{os.geteuid()}")
    with suppress(OSError):
        # Anyone may make a name in /tmp, and could point it at a secret of ours.
        facts = directory.lstat()
        private = facts.st_uid == os.geteuid() and not facts.st_mode & 0o077
        if stat.S_ISDIR(facts.st_mode) and private:
            return _read_token(directory / f"{port}.token") or None
    return None
