"""Opens the binary's reports in headless Chromium. It tests $STOWAGE, else build/stowage."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

BINARY = os.environ.get("STOWAGE", Path(__file__).resolve().parents[2] / "build/stowage")
CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1300,900"
).split()


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"{names[0]} is not on PATH: apt-get install chromium chromium-driver"
    return found


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium-browser", "google-chrome")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    options.ignore_local_proxy_environment_variables()
    for flag in [*CHROMIUM_FLAGS, f"--user-data-dir={tmp_path_factory.mktemp('profile')}"]:
        options.add_argument(flag)
    if os.geteuid() == 0:  # Chromium's sandbox will not start as root.
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(service=Service(program("chromedriver")), options=options) as driver:
        yield driver


@pytest.fixture
def stowage(tmp_path):
    """Runs a command on a list of objects. Each keyword is a flag that takes a file: policy={...}."""

    def run(command, objects, *flags, **documents):
        argv = [BINARY, command, *flags]
        for flag, document in {"filename": {"kind": "List", "items": objects}, **documents}.items():
            (tmp_path / f"{flag}.json").write_text(json.dumps(document))
            argv += [f"--{flag}", tmp_path / f"{flag}.json"]
        return subprocess.run(argv, capture_output=True, text=True, timeout=120)

    return run


@pytest.fixture
def report(browser, stowage, tmp_path):
    """Runs a command, opens its report and returns its JSON. The page must log no error and fetch nothing."""

    def open_report(command, objects, *flags, status=0, **documents):
        result = stowage(command, objects, *flags, "-o", "json", "--report", tmp_path / "report.html", **documents)
        assert result.returncode == status, result.stderr
        browser.get((tmp_path / "report.html").as_uri())
        return json.loads(result.stdout)

    yield open_report
    browser.save_screenshot(str(tmp_path / "report.png"))
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
