"""A cluster and a browser, each of which lasts for one `with`."""

import base64
import contextlib
import json
import os
import secrets
import socket
import subprocess
import time
import urllib.error
import urllib.request

PATIENCE_S = 90
WEBP_QUALITY = 72
CHROMIUM_FLAGS = [
    "--headless",
    # The sandbox cannot start as root or in most containers.
    "--no-sandbox",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--hide-scrollbars",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
FIND = """const [selector, words] = arguments;
const found = [...document.querySelectorAll(selector)]
  .find((it) => it.checkVisibility() && it.textContent.includes(words) && !it.disabled);"""
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Refused(Exception):
    pass


def request(method, url, body=None, token=None):
    """Sends bytes as they are, and anything else as JSON."""
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    if body is not None and not isinstance(body, bytes):
        body, headers["Content-Type"] = json.dumps(body).encode(), "application/json"
    try:
        with OPENER.open(urllib.request.Request(url, body, headers, method=method), timeout=PATIENCE_S) as reply:
            return json.load(reply) if "json" in reply.headers.get_content_type() else reply.read()
    except urllib.error.HTTPError as error:
        raise Refused(f"{method} {url}: {error.read().decode()}") from None


def eventually(what, look):
    deadline, last_error = time.monotonic() + PATIENCE_S, None
    while time.monotonic() < deadline:
        try:
            if found := look():
                return found
        except (OSError, Refused) as error:
            last_error = error
        time.sleep(0.1)
    raise TimeoutError(f"waited in vain for {what}") from last_error


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def running(command, environment):
    process = subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL)
    try:
        yield
    finally:
        process.terminate()
        process.wait()


class Cluster:
    def __init__(self, origin, token):
        self.origin, self.token = origin, token

    def ask(self, method, path, body=None, token=None):
        return request(method, f"{self.origin}/v1{path}", body, token or self.token)

    def act(self, path, action, **fields):
        return self.ask("POST", f"{path}/actions", {"id": secrets.token_hex(8), "action": action, **fields})


@contextlib.contextmanager
def cluster(binary, data, *flags):
    address, token = os.environ.get("GAVEL_LISTEN") or f"127.0.0.1:{free_port()}", secrets.token_hex(16)
    command = [binary, "up", "--data", data, "--listen", address, "--shards=1", "--gateways=1", "--workers=1"]
    with running([*command, "--pages", "web/pages", *flags], {"GAVEL_ADMIN_TOKEN": token, "GAVEL_LOG": "error"}):
        started = Cluster(f"http://{address}", token)
        eventually("the cluster", lambda: request("GET", f"{started.origin}/readyz") is not None)
        yield started


class Browser:
    def __init__(self, session):
        self.session = session

    def send(self, path, body):
        return request("POST", self.session + path, body)["value"]

    def devtools(self, command, **parameters):
        return self.send("/goog/cdp/execute", {"cmd": command, "params": parameters})

    def run(self, script, *arguments):
        return self.send("/execute/sync", {"script": script, "args": arguments})

    def visit(self, url, size):
        # A change of the fragment alone would not load the page afresh.
        self.send("/url", {"url": "about:blank"})
        screen = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        self.devtools("Emulation.setDeviceMetricsOverride", **screen)
        self.send("/url", {"url": url})

    def wait(self, selector, words="", then=""):
        """Waits for an element that shows these words, and runs `then`, in which it is `found`."""
        script = f"{FIND} if (found) {{ {then} }} return Boolean(found);"
        eventually(f"{words!r} in {selector}", lambda: self.run(script, selector, words))

    def click(self, selector, words=""):
        self.wait(selector, words, "found.click();")

    def fill(self, selector, text):
        events = "for (const type of ['input', 'change']) found.dispatchEvent(new Event(type, { bubbles: true }));"
        # React takes no notice of a value that is set through the element's own property.
        setter = "Object.getOwnPropertyDescriptor(Object.getPrototypeOf(found), 'value').set"
        self.wait(selector, then=f"found.focus(); {setter}.call(found, {json.dumps(text)}); {events}")

    def fill_in(self, label, text):
        """Fills the field with this label, in the dialog if one is open."""
        script = """const place = document.querySelector('dialog[open]') ?? document;
            return [...place.querySelectorAll('label')].find((it) => it.textContent === arguments[0])?.htmlFor;"""
        field = eventually(f"the field {label!r}", lambda: self.run(script, label))
        self.fill(f"[id='{field}']", text)

    def scroll_to(self, selector, words=""):
        self.wait(selector, words, "scrollBy(0, found.getBoundingClientRect().top - 70);")

    def choose_file(self, selector, path):
        (element,) = self.send("/element", {"using": "css selector", "value": selector}).values()
        self.send(f"/element/{element}/value", {"text": str(path)})

    def picture(self):
        """What is on the screen, as WebP, once its pictures have come and it has stopped moving."""
        is_still = """return !document.querySelector('.loading') && [...document.images].every((it) => it.complete || !it.checkVisibility() ||
            it.getBoundingClientRect().top > innerHeight) &&
            document.getAnimations().every((it) => it.playState !== 'running' || it.effect.getTiming().iterations > 9);"""
        self.run("return new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));")
        eventually("the page to be still", lambda: self.run(is_still))
        return base64.b64decode(self.devtools("Page.captureScreenshot", format="webp", quality=WEBP_QUALITY)["data"])


@contextlib.contextmanager
def browser(home):
    port = free_port()
    driver = f"http://127.0.0.1:{port}"
    with running(["chromedriver", f"--port={port}"], {"HOME": str(home), "TMPDIR": str(home)}):
        eventually("chromedriver", lambda: request("GET", f"{driver}/status"))
        wanted = {"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": CHROMIUM_FLAGS}}}}
        session = f"{driver}/session/{request('POST', f'{driver}/session', wanted)['value']['sessionId']}"
        try:
            started = Browser(session)
            started.devtools("Emulation.setLocaleOverride", locale="en-GB")
            started.devtools("Emulation.setTimezoneOverride", timezoneId="Europe/London")
            yield started
        finally:
            request("DELETE", session)
