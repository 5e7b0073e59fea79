"""Headless Chromium, driven through its DevTools protocol on a pipe."""

import base64
import json
import os
import shutil
import subprocess

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe"
)
KEYS = {"Tab": (9, ""), "Enter": (13, "\r"), "ArrowRight": (39, "")}


class Browser:
    """One tab. `events` holds what has happened in it since the last page was opened."""

    def __init__(self, profile):
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        # Chromium reads its commands from descriptor 3, and answers on 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1 </dev/null', "sh"]
        command = [*shell, CHROMIUM, *FLAGS.split(), *as_root, f"--user-data-dir={profile}", "about:blank"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._unread, self._count, self._session, self.events = bytearray(), 0, {}, []
        tab = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", **tab, flatten=True)
        for domain in ("Page", "Network", "Runtime"):
            self.send(f"{domain}.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        self._process.communicate(timeout=60)  # It ends when its pipe does.

    def send(self, method, **params):
        self._count += 1
        message = {"id": self._count, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (reply := self._read()).get("id") != self._count:
            self.events.append(reply)
        assert "error" not in reply, reply
        return reply["result"]

    def _read(self):
        searched = 0
        while (end := self._unread.find(0, searched)) < 0:
            searched, chunk = len(self._unread), os.read(self._process.stdout.fileno(), 1 << 20)
            assert chunk, "Chromium has stopped"
            self._unread += chunk
        message, self._unread = self._unread[:end], self._unread[end + 1 :]
        return json.loads(message)

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def wait(self, method, condition=lambda _: True):
        while not any(map(condition, self.seen(method))):
            self.events.append(self._read())

    def open(self, page, width=1280, height=800, dark=False, script=True, fragment=""):
        self._go("about:blank")
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.send("Emulation.setEmulatedMedia", media="", features=[scheme])
        self.send("Emulation.setScriptExecutionDisabled", value=not script)
        self._go(page.as_uri() + fragment)
        return self

    def _go(self, url):
        self.events = []
        self.send("Page.navigate", url=url)
        self.wait("Page.loadEventFired")

    def ask(self, expression):
        """The value of JavaScript, which runs even if the page's own may not. `all(selector)` is a list."""
        helpers = "const all = (selector) => [...document.querySelectorAll(selector)];"
        code = f"{{ {helpers} {expression} }}"
        reply = self.send("Runtime.evaluate", expression=code, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def visible(self, selector, what="id"):
        return self.ask(f"all({selector!r}).filter(each => each.checkVisibility()).map(each => each.{what})")

    def click(self, selector):
        """With the mouse, on the first match that shows."""
        x, y = self.ask(
            f"const target = all({selector!r}).find(each => each.checkVisibility());"
            "target.scrollIntoView({block: 'center'}); const box = target.getClientRects()[0];"
            "[box.x + box.width / 2, box.y + box.height / 2]"
        )
        for kind in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.settle()

    def press(self, key):
        code, text = KEYS[key]
        for kind in ("keyDown", "keyUp"):
            self.send("Input.dispatchKeyEvent", type=kind, key=key, code=key, windowsVirtualKeyCode=code, text=text)

    def settle(self):
        """A screenshot waits for the next frame, and so for what a click has set off."""
        self.send("Page.captureScreenshot", clip={"x": 0, "y": 0, "width": 1, "height": 1, "scale": 1})

    def pdf(self):
        return base64.b64decode(self.send("Page.printToPDF")["data"])
