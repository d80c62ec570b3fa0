"""Chromium and Firefox behind the same few calls: open, run a script, click and press keys."""

import json
import re
import shutil
import subprocess
import time
from contextlib import contextmanager

# The keys that WebDriver spells as private characters.
WEBDRIVER_KEYS = {
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Shift": "\ue008",
    "Control": "\ue009",
    "Escape": "\ue00c",
    "Space": " ",
    "Backspace": "\ue003",
    "Home": "\ue011",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"These tests need `{names[0]}` on PATH: apt-get install {names[0]}"
    return found


@contextmanager
def launched_chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


class Chromium:
    def __init__(self, browser):
        self.browser, self.page, self.errors = browser, None, []

    def open(self, url, width, height):
        if self.page:
            self.page.context.close()
        self.page = self.browser.new_page(viewport={"width": width, "height": height})
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.goto(url)

    def reload(self):
        self.page.reload()

    def run(self, expression):
        return self.page.evaluate(expression)

    def click(self, x, y, times):
        self.page.mouse.click(x, y, click_count=times)

    def press(self, keys):
        self.page.keyboard.press(keys)


class Firefox:
    """Speaks WebDriver BiDi, since Playwright drives only its own build of Firefox."""

    def __init__(self, socket):
        self.socket, self.tab, self.errors, self.sent = socket, None, [], 0
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])

    def send(self, method, **params):
        self.sent += 1
        self.socket.send(json.dumps({"id": self.sent, "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(timeout=120))).get("id") != self.sent:
            if reply["params"]["level"] == "error":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, url, width, height):
        if self.tab:
            self.send("browsingContext.close", context=self.tab)
        # A user context of its own, so that the tab starts with empty storage.
        user = self.send("browser.createUserContext")["userContext"]
        self.tab = self.send("browsingContext.create", type="tab", userContext=user)["context"]
        viewport = {"width": width, "height": height}
        self.send("browsingContext.setViewport", context=self.tab, viewport=viewport)
        self.send("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def reload(self):
        self.send("browsingContext.reload", context=self.tab, wait="complete")

    def run(self, expression):
        reply = self.send(
            "script.evaluate",
            expression=f"(async () => JSON.stringify((await ({expression})) ?? null))()",
            target={"context": self.tab},
            awaitPromise=True,
        )
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return json.loads(reply["result"]["value"])

    def click(self, x, y, times):
        once = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self._perform("pointer", [{"type": "pointerMove", "x": x, "y": y}, *once * times])
        # Or a later click on the same spot would count as the second of a double click.
        self.send("input.releaseActions", context=self.tab)

    def press(self, keys):
        values = [WEBDRIVER_KEYS.get(key, key) for key in keys.split("+")]
        down = [{"type": "keyDown", "value": value} for value in values]
        self._perform("key", down + [{"type": "keyUp", "value": value} for value in values[::-1]])

    def _perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", context=self.tab, actions=[source])


@contextmanager
def launched_firefox(profile):
    from websockets.sync.client import connect

    log = profile / "output.txt"
    options = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with log.open("w") as output:
        command = [program("firefox-esr", "firefox"), *options]
        process = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        while not (found := re.search(r"BiDi listening on (ws://\S+)\n", log.read_text())):
            assert process.poll() is None, log.read_text()
            time.sleep(0.1)
        with connect(f"{found[1]}/session", max_size=None, proxy=None) as socket:
            yield Firefox(socket)
    finally:
        process.terminate()
        process.wait()
