"""Headless Chromium. $CHROMIUM names the program."""

import base64
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Any

from lib.prelude import Json, fail

SECONDS_FOR_A_REPLY = 120


class Browser:
    """One tab, driven by the DevTools protocol over a pair of pipes."""

    def __init__(self, profile: Path) -> None:
        names = [os.environ["CHROMIUM"]] if "CHROMIUM" in os.environ else ["chromium", "chrome"]
        program = next(filter(None, map(shutil.which, names)), None)
        if program is None:
            fail("no Chromium found; install it, or name it in $CHROMIUM")
        signal.signal(signal.SIGALRM, lambda *_: fail("Chromium does not answer"))
        flags = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--hide-scrollbars",
            "--no-first-run",
            "--disable-sync",
            "--disable-background-networking",
            "--disable-component-update",
            "--remote-debugging-pipe",
        ]
        if os.geteuid() == 0:
            # Chromium refuses to start as root without it.
            flags.append("--no-sandbox")
        # Chromium reads commands from descriptor 3 and answers on 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
        self.process = subprocess.Popen(
            [*shell, program, *flags, f"--user-data-dir={profile}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.unread = b""
        self.sent = 0
        self.events: list[Json] = []
        self.session: Json = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def receive(self) -> Json:
        assert self.process.stdout
        signal.alarm(SECONDS_FOR_A_REPLY)
        while b"\0" not in self.unread:
            self.unread += self.process.stdout.read(1 << 20) or fail("Chromium has stopped")
        signal.alarm(0)
        text, _, self.unread = self.unread.partition(b"\0")
        message: Json = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method: str, **params: object) -> Json:
        assert self.process.stdin
        self.sent += 1
        message = {"id": self.sent, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.sent:
            pass
        if "error" in reply:
            fail(f"{method}: {reply['error']}")
        result: Json = reply["result"]
        return result

    def evaluate(self, expression: str) -> list[Any]:
        options = {"returnByValue": True, "awaitPromise": True}
        reply = self.call("Runtime.evaluate", expression=expression, **options)
        if "exceptionDetails" in reply:
            fail(f"{reply['result']['description']}")
        return list(reply["result"].get("value", []))

    def set_screen(self, width: int, scheme: str) -> None:
        screen = {
            "width": width,
            "height": 900,
            "deviceScaleFactor": 1,
            "mobile": False,
        }
        self.call("Emulation.setDeviceMetricsOverride", **screen)
        theme = {"name": "prefers-color-scheme", "value": scheme}
        self.call("Emulation.setEmulatedMedia", features=[theme])

    def load(self, method: str, **params: object) -> None:
        """Calls a method that loads a page, and waits for that."""
        self.events.clear()
        self.call(method, **params)
        while not any(event["method"] == "Page.frameStoppedLoading" for event in self.events):
            self.receive()

    def open(self, address: str) -> None:
        # From the same page, a new fragment would load nothing.
        self.load("Page.navigate", url="about:blank")
        self.load("Page.navigate", url=address)

    def leave_and_go_back(self) -> None:
        self.load("Page.navigate", url="about:blank")
        history = self.call("Page.getNavigationHistory")
        earlier = history["entries"][history["currentIndex"] - 1]
        self.load("Page.navigateToHistoryEntry", entryId=earlier["id"])

    def print_to(self, file: Path) -> None:
        a4_inches = {"paperWidth": 8.27, "paperHeight": 11.69}
        file.write_bytes(base64.b64decode(self.call("Page.printToPDF", **a4_inches)["data"]))

    def photograph(self, file: Path) -> None:
        clip = {**self.call("Page.getLayoutMetrics")["cssContentSize"], "scale": 1}
        shot = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        file.write_bytes(base64.b64decode(shot["data"]))

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()
