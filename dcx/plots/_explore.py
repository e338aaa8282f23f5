"""Sliders with two front ends: live widgets under a kernel, frames drawn ahead in a built page."""

import gc
import os
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from html import escape
from io import BytesIO
from itertools import product
from math import prod
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

MAX_FRAMES = 120
SHARP = 260  # dots an inch, for whatever in a drawn-ahead frame is made of pixels
NO_MATHEMATICS = "tex2jax_ignore mathjax_ignore"  # classes that keep a user's $ from MathJax
Options = dict[str, list[Any]]
Places = dict[str, int]  # each slider's position

# Counts the sliders' positions as the digits of one number, which is the frame to show.
SWITCH = """let frame = 0;
for (const slider of this.querySelectorAll('input')) {
  const shown = slider.parentNode.querySelectorAll('output span');
  shown.forEach((value, i) => value.hidden = i != slider.value);
  slider.setAttribute('aria-valuetext', shown[slider.value].textContent);
  frame = frame * shown.length + Number(slider.value);
}
this.querySelectorAll('img').forEach((image, i) => image.style.display = i == frame ? '' : 'none');
"""


def explore(
    draw: Callable[..., Any],
    options: Mapping[str, Sequence[Any]],
    alt: str,
    *,
    start: Mapping[str, Any] | None = None,
) -> Any:
    """Return a figure with a slider for each option; make it a cell's last expression.

    Parameters
    ----------
    draw : callable
        Takes the options by name and draws a new figure, which it may return.
    options : dict
        The values of each slider, from left to right. At most 120 combinations.
    alt : str
        What the figure shows, for a reader who cannot see it.
    start : dict, optional
        The value at which a slider opens, if that is not its first.

    Notes
    -----
    With the environment variable ``DCX_STATIC`` set, as it is while the book builds, every frame
    is drawn ahead and the result is plain HTML, or its opening frame where HTML cannot go.
    """
    if not options or any(
        isinstance(v, str) or not hasattr(v, "__len__") for v in options.values()
    ):
        raise ValueError('options must give each slider a list of values, such as {"n": [20, 40]}.')
    sliders = {name: list(values) for name, values in options.items()}
    frames = prod(map(len, sliders.values()))
    if not 0 < frames <= MAX_FRAMES:
        raise ValueError(f"The sliders make {frames} frames: give 1 to {MAX_FRAMES} in all.")
    if not str(alt).strip():
        raise ValueError("alt is empty: say in a sentence what the figure shows.")
    places = dict.fromkeys(sliders, 0)
    for name, value in (start or {}).items():
        if value not in sliders.get(name, []):
            raise ValueError(f"No slider has {name} = {value!r}: take start from the options.")
        places[name] = sliders[name].index(value)
    return (_Frames if os.environ.get("DCX_STATIC") else _Live)(draw, sliders, alt, places)


def _figure(draw: Callable[..., Any], settings: dict[str, Any]) -> Figure:
    before = set(plt.get_fignums())
    try:
        drawn = draw(**settings)
        if not hasattr(drawn, "savefig") and set(plt.get_fignums()) == before:
            raise ValueError("draw made no figure: start it with dcx.plots.panels().")
        return drawn if hasattr(drawn, "savefig") else plt.gcf()
    finally:
        for number in set(plt.get_fignums()) - before:
            plt.close(number)


def _saved(figure: Figure, kind: str) -> bytes:
    file = BytesIO()
    figure.savefig(file, format=kind, dpi=SHARP)
    return file.getvalue()


def _for_the_screen(figure: Figure) -> bytes:
    """A PNG, without the rehearsal and the hard compression of `savefig`."""
    file = BytesIO()
    FigureCanvasAgg(figure).print_png(file, pil_kwargs={"compress_level": 1})
    return file.getvalue()


@contextmanager
def _uncollected() -> Iterator[None]:
    """Let a figure die young, or now and then a search of all memory would double the wait."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def _labels(values: list[Any]) -> list[str]:
    """Name the values, as fractions if that is shorter: 1/6 and 1/10, not 0.166667 and 0.1."""
    plain = [f"{value:g}" if isinstance(value, float) else str(value) for value in values]
    if all(isinstance(value, float) and abs(value) < 1e6 for value in values):
        near = [Fraction(value).limit_denominator(100) for value in values]
        if list(map(float, near)) == values and max(map(len, plain)) > 6:
            return list(map(str, near))
    return plain


class _Live(ipywidgets.VBox):
    def __init__(self, draw: Callable[..., Any], options: Options, alt: str, start: Places) -> None:
        # The sliders carry the alt text: an Image with a tooltip fails to display.
        image = ipywidgets.Image(format="png", layout={"object_fit": "contain"})
        sliders = {
            name: ipywidgets.SelectionSlider(
                options=list(zip(_labels(values), range(len(values)), strict=True)),
                index=start[name],
                description=name.replace("_", " "),
                tooltip=alt,
                continuous_update=False,
                style={"description_width": "8em"},
                layout={"width": "28em", "max_width": "95%"},
            )
            for name, values in options.items()
        }

        fault = ipywidgets.HTML()

        @_uncollected()
        def redraw() -> None:
            figure = _figure(draw, {name: options[name][s.index] for name, s in sliders.items()})
            image.value = _for_the_screen(figure.figure)  # `draw` may return a wrapper
            image.width = int.from_bytes(image.value[16:20])  # where a PNG states its width

        def move(_: Any) -> None:
            try:
                redraw()
                self.children = (*sliders.values(), image)
            except Exception as error:  # a widget would only log it, and keep the old picture
                words = escape(f"This setting cannot be drawn. {type(error).__name__}: {error}")
                fault.value = f'<p role="alert" class="{NO_MATHEMATICS}">{words}</p>'
                self.children = (*sliders.values(), fault)

        for slider in sliders.values():
            slider.observe(move, "index")
        redraw()
        self._alt = alt
        super().__init__([*sliders.values(), image])

    def __repr__(self) -> str:
        return f"<Sliders: {self._alt}>"


class _Frames:
    def __init__(self, draw: Callable[..., Any], options: Options, alt: str, start: Places) -> None:
        self._options, self._alt, self._start = options, alt, start
        self._frames: list[tuple[bytes, bool]] = []
        for row in product(*(range(len(values)) for values in options.values())):
            places = dict(zip(options, row, strict=True))
            figure = _figure(draw, {name: options[name][i] for name, i in places.items()})
            self._frames.append((_saved(figure, "svg"), places == start))
            if places == start:
                self._opening = figure

    def _repr_png_(self) -> bytes:
        return _saved(self._opening, "png")

    def _repr_pdf_(self) -> bytes:
        return _saved(self._opening, "pdf")

    def _repr_html_(self) -> str:
        labels = {
            escape(name.replace("_", " ")): [escape(label) for label in _labels(values)]
            for name, values in self._options.items()
        }
        parts = []
        for (name, texts), at in zip(labels.items(), self._start.values(), strict=True):
            spans = (f"<span{' hidden' * (i != at)}>{text}</span>" for i, text in enumerate(texts))
            parts.append(
                f'<label><span>{name}</span> <input type="range" min="0" max="{len(texts) - 1}" '
                f'value="{at}" autocomplete="off" aria-label="{name}" '
                f'aria-valuetext="{texts[at]}"> <output>{"".join(spans)}</output></label>'
            )
        for (svg, shown), row in zip(self._frames, product(*labels.values()), strict=True):
            setting = ", ".join(f"{name} = {t}" for name, t in zip(labels, row, strict=True))
            hide = "" if shown else ' style="display: none"'
            source = f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
            parts.append(f'<img{hide} alt="{escape(self._alt)} ({setting})" src="{source}">')
        classes = f"dcx-explore {NO_MATHEMATICS}"
        return f'<div class="{classes}" oninput="{SWITCH}">{"".join(parts)}</div>'

    def __repr__(self) -> str:
        return f"<Sliders: {self._alt}>"
