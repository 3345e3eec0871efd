"""Compares a picture of the viewer with the one in the manual."""

from io import BytesIO

from chromium import ROOT
from PIL import Image, ImageChops
from playwright.sync_api import Page

REFERENCE = ROOT / "docs/viewer.png"
# The caption's figures change from run to run.
CAPTION = (0, 0, 420, 50)
# Drivers round differently when they blend.
TOLERANCE = 12


def screenshot(page: Page) -> Image.Image:
    return Image.open(BytesIO(page.screenshot()))


def shrink(picture: Image.Image) -> Image.Image:
    return picture.convert("RGB").reduce(2)


def share_that_differs(picture: Image.Image) -> float:
    with Image.open(REFERENCE) as reference:
        assert shrink(picture).size == reference.size
        difference = ImageChops.difference(shrink(picture), reference)
    difference.paste((0, 0, 0), CAPTION)
    red, green, blue = difference.split()
    counts = ImageChops.lighter(red, ImageChops.lighter(green, blue)).histogram()
    return sum(counts[TOLERANCE + 1 :]) / sum(counts)


def is_like_reference(picture: Image.Image) -> bool:
    return share_that_differs(picture) < 0.0005
