"""Pictures as files of their own, so that a page need not load them all at once."""

import re
from base64 import b64decode
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

PICTURES = "_pictures"  # the folder's name, both among the results and on the site
EMBEDDED_SVG = r'src="data:image/svg\+xml;base64,([^"]+)"'
PIXELS_PER_INCH = 96
POINTS_PER_INCH = 72


def is_slider(forms: Mapping[str, str]) -> bool:
    """Whether an output, given as its forms by MIME type, is a slider that was drawn ahead."""
    return "application/pdf" in forms and "text/html" in forms


def write_picture(picture: bytes, folder: Path, *, suffix: str) -> Path:
    folder.mkdir(exist_ok=True)
    file = folder / f"{sha256(picture).hexdigest()[:20]}{suffix}"
    file.write_bytes(picture)
    return file


def lazy_image_attributes(svg: bytes, folder: Path) -> str:
    """Write a picture that loads when it comes into view, and has its place kept until then."""
    box = re.search(rb'viewBox="0 0 (\S+) (\S+)"', svg)
    if box is None:
        raise ValueError("The picture has no viewBox, so its size is unknown.")
    width = round(float(box[1]) * PIXELS_PER_INCH / POINTS_PER_INCH)
    height = round(float(box[2]) * PIXELS_PER_INCH / POINTS_PER_INCH)
    file = write_picture(svg, folder, suffix=".svg")
    return f'loading="lazy" width="{width}" height="{height}" src="../{PICTURES}/{file.name}"'


def link_frames(html: str, folder: Path) -> str:
    """A slider's HTML, with its frames moved out to `folder`."""

    def link(frame: re.Match[str]) -> str:
        return lazy_image_attributes(b64decode(frame[1]), folder)

    return re.sub(EMBEDDED_SVG, link, html)
