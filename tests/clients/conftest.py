"""A corrobora of its own for each test, and a small synthetic web whose facts are invented."""

import html
import json
import os
import socket
import subprocess
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from town import SERVICES, Town

BINARY = os.environ.get("CORROBORA_BINARY", str(Path(__file__).parents[2] / "target/debug/corrobora"))
QUESTION = "How long is the Varde Bridge?"
MARKUP = "<img src=x onerror=window.hacked=1>"
PAGES = {
    "/register": (MARKUP, "Æbleø lies by the café. The Varde Bridge is 1,149 m long and opened in 1987."),
    "/guide": (
        "Guide",
        "Walkers love it. At 1,149 m long, the Varde Bridge takes a quarter of an hour to cross.",
    ),
    "/old": ("Old notes", "The Varde Bridge is 1,420 m long, says a leaflet of the tourist office."),
}


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.split("?")[0]
        if path == "/search":
            self.reply(
                "application/json", json.dumps({"results": [{"url": self.server.url + p} for p in PAGES]})
            )
        elif path in PAGES:
            self.server.open.wait()
            title, text = PAGES[path]
            self.reply(
                "text/html; charset=utf-8", f"<title>{html.escape(html.escape(title))}</title><p>{text}</p>"
            )
        else:
            self.send_error(404)

    def do_POST(self):
        """A model that puts markup into whatever it is asked for."""

        def filled(schema, name=""):
            match schema.get("type"):
                case "object":
                    return {name: filled(member, name) for name, member in schema["properties"].items()}
                case "array":
                    return [filled(schema["items"], name)]
                case "boolean":
                    return False
                case "integer":
                    return 0
            text = f"The Varde Bridge is long {MARKUP.replace('=1', '=true')}"
            return f"{text} [E1]." if name == "markdown" else text

        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message = {"content": json.dumps(filled(asked["response_format"]["json_schema"]["schema"]))}
        self.reply(
            "application/json", json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]})
        )

    def reply(self, kind, body):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def web():
    """Its pages wait while `web.open` is clear."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.url, server.open = f"http://127.0.0.1:{server.server_port}", threading.Event()
        server.handle_error = lambda *_: None
        server.open.set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.open.set()
        server.shutdown()


class Corrobora:
    def __init__(self, folder, web):
        self.env = {
            "CORROBORA_HOME": str(folder / "home"),
            "CORROBORA_TIMEOUT": "120s",
            "PATH": os.environ["PATH"],
        }
        self.flags = (
            f"--offline --no-models --allow-private --search searxng --searx-instance {web.url}".split()
        )
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.address = f"127.0.0.1:{probe.getsockname()[1]}"
        self.url, self.process = f"http://{self.address}", None

    def serve(self, *flags):
        self.kill()
        command = [BINARY, "serve", "--listen", self.address, *self.flags, *flags]
        self.process = subprocess.Popen(command, env=self.env, stderr=subprocess.PIPE, text=True)
        assert "Listening" in self.process.stderr.readline()
        return self.url

    def start(self, **request):
        with urllib.request.urlopen(f"{self.url}/api/missions", json.dumps(request).encode()) as reply:
            return json.load(reply)["id"]

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None


@pytest.fixture
def corrobora(tmp_path, web):
    own = Corrobora(tmp_path, web)
    yield own
    own.kill()


@pytest.fixture
def town(corrobora):
    """Points the server at the travel services, and gives their address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Town) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        corrobora.env |= {f"CORROBORA_{name}_URL": url for name in SERVICES}
        corrobora.env["SERPAPI_API_KEY"] = "some-long-key"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield url
        server.shutdown()
