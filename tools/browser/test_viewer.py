"""Checks what the splat viewer shows, in Chromium and in a native window."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator

import pytest
from chromium import ROOT, TARGET, open_page
from pictures import REFERENCE, is_like_reference, screenshot, share_that_differs, shrink
from PIL import Image, ImageGrab
from playwright.sync_api import Page, expect

OPTIONS = ("splats=100000", "still")
PATIENCE_SECONDS = 180
PICTURES = TARGET / "browser-pictures"


def wait_for(name: str, take: Callable[[], Image.Image], is_wanted: Callable[[Image.Image], bool]) -> Image.Image:
    """A software driver needs seconds for a frame. The last picture stays in PICTURES, for a look after a failure."""
    PICTURES.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        picture = take()
        picture.save(PICTURES / f"{name}.png")
        print(f"{name}: {share_that_differs(picture):.2%} of the pixels differ from the reference")
        if is_wanted(picture):
            return picture
        time.sleep(1)
    pytest.fail(f"{PICTURES / name}.png is not the picture that was expected")


def is_another_picture(picture: Image.Image) -> bool:
    return share_that_differs(picture) > 0.02


def drag(page: Page, start: tuple[int, int], end: tuple[int, int]) -> None:
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end)
    page.mouse.up()


def test_in_chromium() -> None:
    with open_page("vksort-viewer/?" + "&".join(OPTIONS)) as page:

        def see(name: str, is_wanted: Callable[[Image.Image], bool]) -> Image.Image:
            return wait_for(name, lambda: screenshot(page), is_wanted)

        expect(page.locator("#status")).not_to_contain_text("Preparing", timeout=1000 * PATIENCE_SECONDS)
        assert page.locator("#status").inner_text() == ""
        caption = page.locator("canvas[alt*='ms on the GPU']").get_attribute("alt") or ""
        in_view, total, milliseconds = map(float, re.findall(r"\d[\d.]*", caption))
        assert total / 2 < in_view < total
        assert milliseconds > 0
        if os.environ.get("VKSORT_RENEW_PICTURE"):
            shrink(screenshot(page)).save(REFERENCE, optimize=True)
        see("sorted", is_like_reference)

        # This shows that the comparison notices a wrong order.
        page.keyboard.press("s")
        see("unsorted", is_another_picture)
        page.keyboard.press("s")
        see("sorted-again", is_like_reference)

        drag(page, (300, 300), (700, 340))
        see("dragged", is_another_picture)
        drag(page, (700, 340), (300, 300))
        see("dragged-back", is_like_reference)
        page.keyboard.press("Space")
        see("orbiting", is_another_picture)


def test_a_blank_picture_is_not_like_the_reference() -> None:
    assert is_another_picture(Image.new("RGB", (1280, 720)))


@pytest.mark.parametrize(
    ("query", "cause"),
    [("splats=many", '"many" is no count'), ("splats=4000000000", "the scene takes 20000 to"), ("x", "is no option")],
)
def test_the_page_names_a_bad_option(query: str, cause: str) -> None:
    with open_page(f"vksort-viewer/?{query}") as page:
        expect(page.locator("#status")).to_contain_text(cause, timeout=1000 * PATIENCE_SECONDS)


def test_the_page_says_when_there_is_no_webgpu() -> None:
    with open_page("vksort-viewer/", has_webgpu=False) as page:
        expect(page.locator("#status")).to_contain_text("needs WebGPU", timeout=1000 * PATIENCE_SECONDS)


@pytest.fixture
def display() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout is not None
        yield f":{int(server.stdout.readline())}"
        server.terminate()


def test_in_a_native_window(display: str) -> None:
    subprocess.run(["cargo", "build", "--locked", "--quiet", "--package", "vksort-viewer"], cwd=ROOT, check=True)
    environment = {**os.environ, "DISPLAY": display, "WINIT_X11_SCALE_FACTOR": "1"}
    with subprocess.Popen([TARGET / "debug/vksort-viewer", *OPTIONS], env=environment) as viewer:

        def take() -> Image.Image:
            assert viewer.poll() is None, "the viewer has stopped"
            return ImageGrab.grab(xdisplay=display)

        try:
            wait_for("native", take, is_like_reference)
        finally:
            viewer.terminate()
