"""Opens the pages that build.sh made, from 127.0.0.1, in a Chromium whose WebGPU runs on SwiftShader."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from playwright.sync_api import ConsoleMessage, Page, sync_playwright

ROOT = Path(__file__).parents[2]
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
SITE = TARGET / "site"
PATIENCE_SECONDS = 1200
WEBGPU_ON_SWIFTSHADER = (
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    "--enable-unsafe-swiftshader",
    # SwiftShader can take longer over one pipeline than Chromium allows a GPU.
    "--disable-gpu-watchdog",
    # A canvas reaches the screenshot only if the compositor runs on Vulkan too.
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serve_site() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=str(SITE))) as server:
        Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def find_chromium() -> str:
    name = os.environ.get("CHROMIUM", "chromium")
    path = shutil.which(name)
    if path is None:
        raise FileNotFoundError(f"{name} was not found. Install Chromium, or set CHROMIUM to its path.")
    return path


@contextmanager
def open_page(address: str, has_webgpu: bool = True) -> Iterator[Page]:
    """Starts a browser with empty caches. Fails on any error or warning, which is how WebGPU reports a mistake."""
    flags = WEBGPU_ON_SWIFTSHADER if has_webgpu else ("--disable-gpu",)
    complaints: list[str] = []

    def listen(message: ConsoleMessage) -> None:
        print(message.text, flush=True)
        if has_webgpu and message.type in ("error", "warning"):
            complaints.append(message.text)

    with serve_site() as site, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=[*flags, "--disable-quic"])
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        page.on("console", listen)
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.goto(f"{site}/{address}")
        yield page
        browser.close()
    assert not complaints, "\n".join(complaints)


def run_program(address: str) -> str:
    """Runs a program of the crate in pages/ to its end, and returns its report."""
    with open_page(address) as page:
        report = page.locator("#report[data-verdict]")
        text = report.inner_text()
        assert report.get_attribute("data-verdict") == "passed", text
    return text
