"""A Prefect server behind a private certificate."""

import shutil
import ssl
import subprocess
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from evenhand.core.errors import InputError
from evenhand.flows.server.connection import lasting_url

SELF_SIGNED = (
    "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -days 1 "
    "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
)


class Healthy(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("content-length", "4")
        self.end_headers()
        self.wfile.write(b"true")


@pytest.fixture
def private_url(tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl on the PATH")
    subprocess.run(SELF_SIGNED.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    with HTTPServer(("127.0.0.1", 0), Healthy) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"https://127.0.0.1:{server.server_port}/api"
        server.shutdown()


def test_the_certificate_is_refused_until_prefects_setting_names_it(private_url, tmp_path):
    from prefect.settings import PREFECT_API_SSL_CERT_FILE, PREFECT_API_URL, temporary_settings

    with temporary_settings({PREFECT_API_URL: private_url}):
        with pytest.raises(InputError, match="isn't trusted"):
            lasting_url()
        with temporary_settings({PREFECT_API_SSL_CERT_FILE: str(tmp_path / "cert.pem")}):
            assert lasting_url() == private_url
