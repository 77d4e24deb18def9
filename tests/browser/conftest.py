import io
import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver.common.by import By

PROGRAM = os.environ.get("CAROM", str(Path(__file__).parents[2] / "build" / "carom"))


class Page:
    """A tab of headless Chromium."""

    def __init__(self, driver):
        self.driver = driver
        self.run = driver.execute_script

    def open(self, place, width=1280, height=800, scheme="light"):
        """Pages start paused for those who prefer less motion."""
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        features = {"prefers-color-scheme": scheme, "prefers-reduced-motion": "reduce"}
        send = self.driver.execute_cdp_cmd
        send("Emulation.setDeviceMetricsOverride", metrics)
        send("Emulation.setEmulatedMedia", {"features": [{"name": key, "value": features[key]} for key in features]})
        send("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(Path.cwd())})
        self.driver.get(place if place.startswith("http:") else Path(place).resolve().as_uri())
        self.settle()

    def settle(self):
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def __getitem__(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def set(self, selector, value, event="input"):
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event(arguments[2]))"
        self.run(script, self[selector], str(value), event)
        self.settle()

    def press(self, *keys):
        self["body"].send_keys(*keys)
        self.settle()

    @staticmethod
    def until(condition):
        deadline = time.monotonic() + 30
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never came about"
            time.sleep(0.03)
        return found

    @property
    def time(self):
        return float(self.until(lambda: self["#clock"].text).removeprefix("t = ").replace(",", ""))

    def pixels(self, selector="#stage"):
        """As red, green, blue and opacity."""
        script = "arguments[0].toBlob((png) => png.arrayBuffer().then((b) => arguments[1]([...new Uint8Array(b)])))"
        return np.asarray(Image.open(io.BytesIO(bytes(self.driver.execute_async_script(script, self[selector])))))

    def centre_of(self, colour):
        """Of the box around all pixels of this colour on the stage, and that box's width."""
        rows, columns = np.nonzero((self.pixels() == (*colour, 255)).all(axis=2))
        return np.array([columns.min() + columns.max() + 1, rows.min() + rows.max() + 1]) / 2, np.ptp(columns) + 1

    def curves(self, title):
        """The points of each curve in the plot with this title."""
        script = """const canvas = [...document.querySelectorAll("canvas")].find((c) => c.ariaLabel === arguments[0]);
            return canvas.curves.map(({points}) => points.map(({x, y}) => [x, y]));"""
        return [np.array(points, dtype=float) for points in self.run(script, title)]

    def problems(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]


@pytest.fixture(scope="session")
def _chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    # Its sandbox does not start for root, and the second pair keeps it off the network.
    flags = ["--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--disable-gpu"]
    for flag in [*flags, "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def page(_chromium):
    """Fails the test if the console shows an error or a warning."""
    opened = Page(_chromium)
    yield opened
    problems = opened.problems()
    _chromium.get("about:blank")
    opened.problems()
    assert problems == []


@pytest.fixture
def carom(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*arguments, status=0, **settings):
        done = subprocess.run(command_with(arguments, settings), capture_output=True, text=True, timeout=300)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done

    return call


def command_with(arguments, settings):
    return [PROGRAM, *map(str, arguments), *(part for key in settings for part in ("--set", f"{key}={settings[key]}"))]


@contextmanager
def serving(*arguments, **settings):
    with subprocess.Popen(command_with(["live", *arguments], settings), stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
            server.send_signal(signal.SIGINT)
            assert server.wait(timeout=10) == 0
        finally:
            server.kill()


@pytest.fixture
def live(carom):
    """Gives the address of `carom live`, and checks at the end that Ctrl-C stops it cleanly."""
    return serving
