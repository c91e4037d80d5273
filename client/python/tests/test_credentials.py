import shutil
import subprocess

import pytest

import gpugraph as gg

WRITER, READER = "w" * 32, "r" * 32


@pytest.fixture
def identities(tmp_path):
    file = tmp_path / "identities"
    file.write_text(f"alice write token:{WRITER}\nbob read token:{READER}\nci write cert:ci\n")
    file.chmod(0o600)
    return file


@pytest.fixture
def certify(tmp_path):
    """Makes a self-signed certificate and its key."""
    if shutil.which("openssl") is None:
        pytest.skip("It needs openssl.")

    def certify(name):
        cert, key = tmp_path / f"{name}.crt", tmp_path / f"{name}.key"
        command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes"]
        command += ["-subj", f"/CN={name}", "-addext", f"subjectAltName=DNS:{name}"]
        subprocess.run([*command, "-out", cert, "-keyout", key], check=True, capture_output=True)
        return cert, key

    return certify


def owner(address, **credentials):
    given = gg.Credentials(**credentials) if credentials else None
    with gg.connect(address, credentials=given) as client, client.create_context("cpu") as context:
        return context.info().owner


def test_the_daemons_own_user_needs_no_flag(start_daemon, tmp_path):
    address = start_daemon().address
    assert owner(address) == "local"
    (tmp_path / "tokens").chmod(0o755)  # Others could have put anything there.
    with pytest.raises(gg.AccessError):
        owner(address)


def test_a_token_gives_its_role(start_daemon, identities, tmp_path, monkeypatch):
    address = start_daemon("--identities", identities).address
    (file := tmp_path / "token").write_bytes(b"\xef\xbb\xbf" + WRITER.encode() + b"\r\n\r\n")
    monkeypatch.setenv("GPUGRAPH_TOKEN_FILE", str(file))
    assert owner(address) == "alice"
    for token, code in [(READER, "PERMISSION_DENIED"), ("x" * 32, "UNAUTHENTICATED")]:
        with pytest.raises(gg.AccessError) as caught:
            owner(address, token=token)
        assert caught.value.code == code


def test_tls_checks_both_sides(start_daemon, identities, certify):
    (server, server_key), (ci, ci_key) = certify("localhost"), certify("ci")
    tls = ["--tls-cert", server, "--tls-key", server_key, "--tls-client-ca", ci]
    daemon = start_daemon("--identities", identities, *tls)
    trust = {"tls_ca": server, "tls_server_name": "localhost"}
    assert owner(daemon.address, token=WRITER, **trust) == "alice"
    assert owner(daemon.address, tls_cert=ci, tls_key=ci_key, **trust) == "ci"
    with pytest.raises(gg.UnavailableError):
        owner(daemon.address, token=WRITER, tls_ca=ci, tls_server_name="localhost")

    reader = gg.Credentials(token=READER, tls_ca=server)
    fleet = gg.Fleet([f"dns:localhost:{daemon.port}"], credentials=reader, deadline=60)
    assert {server for server, _ in fleet.devices().found} == {daemon.address}


def test_a_token_stays_secret():
    credentials = gg.Credentials(token=WRITER)
    assert WRITER not in repr(credentials)
    with pytest.raises(ValueError, match="in the clear"):
        credentials._metadata("gpu.test:7411")


def test_switches_are_spelt_as_for_the_command(monkeypatch):
    monkeypatch.setenv("GPUGRAPH_TLS", "True")
    monkeypatch.setenv("GPUGRAPH_INSECURE", "0")
    assert gg.Credentials.from_environment() == gg.Credentials(tls=True)
