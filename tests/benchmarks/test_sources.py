import functools
import http.server
import threading
from hashlib import sha256

import pytest

from evenhand.benchmarks.sources import Source
from evenhand.core.errors import InputError


def test_a_download_is_checked_and_made_once(tmp_path):
    (tmp_path / "file.txt").write_text("data")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        for address, words in (
            (f"{url}/file.txt", "wrong checksum"),
            (f"{url}/gone", "can't download"),
        ):
            with pytest.raises(InputError, match=words):
                Source("set/file.txt", address, "0" * 64).fetch()
        source = Source("set/file.txt", f"{url}/file.txt", sha256(b"data").hexdigest())
        assert source.fetch().read_text() == "data"
        server.shutdown()
    assert source.fetch() == tmp_path / "data" / "set" / "file.txt"
