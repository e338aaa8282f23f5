"""How every command behaves at a console: on Ctrl-C, in a narrow encoding, and into a closed pipe.

Ctrl-C is Python's own affair until a command's `main` begins, so its module should import what
is slow only from there on.
"""

import codecs
import errno
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from io import TextIOWrapper
from threading import Timer
from types import FrameType
from typing import TextIO

STDOUT = 1
STDERR = 2
SECONDS_TO_TIDY_UP = 2
CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)  # Windows gives the second
IN_ASCII = {
    "≈": "~",
    "×": "x",
    "±": "+/-",
    "≤": "<=",
    "≥": ">=",
    "−": "-",
    "–": "-",
    "—": "--",
    "…": "...",
    "‘": "'",
    "’": "'",
    "“": '"',
    "”": '"',
}


def command(main: Callable[[list[str]], None]) -> Callable[..., None]:
    """Make `main` a command. Given a list of arguments, it is a plain call within a program."""

    @wraps(main)
    def run(arguments: list[str] | None = None) -> None:
        if arguments is not None:
            main(arguments)
            return
        ctrl_c = _CtrlC()
        try:
            ctrl_c.listen()
            codecs.register_error("dcx-spell-out", _spell_out)
            sys.stdout = _Output(sys.stdout)
            sys.stderr = _Output(sys.stderr)
            main(sys.argv[1:])
        finally:
            if ctrl_c.was_pressed:  # though a library may have turned it into another error
                raise KeyboardInterrupt

    return run


class _CtrlC:
    """Lets the program unwind in silence, after which Python ends it with the usual status."""

    was_pressed = False

    def listen(self) -> None:
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # as it is in a background job
            signal.signal(signal.SIGINT, self._stop)

    def _stop(self, number: int, frame: FrameType | None) -> None:
        self.was_pressed = True
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second one ends the process at once
        with suppress(OSError):  # Ctrl-C ends the other programs of a pipeline too
            os.write(STDERR, b"\nStopped.\n")
        _discard(STDOUT)
        _discard(STDERR)  # threads, destructors and exit hooks all print tracebacks there
        # Numba's compiler can swallow the exception, and a busy thread can hold up the exit.
        deadline = Timer(SECONDS_TO_TIDY_UP, signal.raise_signal, [signal.SIGINT])
        deadline.daemon = True
        deadline.start()
        raise KeyboardInterrupt


class _Output(TextIOWrapper):
    """A stream that takes any text, shows it at once, and outlasts its reader.

    The files that a command writes are still wanted after ``| head`` has seen enough.
    """

    def __init__(self, stream: TextIO | None) -> None:
        stream = stream or open(os.devnull, "w")  # None if it was closed from the start
        super().__init__(stream.buffer, stream.encoding, errors="dcx-spell-out")
        self.original = stream  # which would close the buffer if it were dropped

    def write(self, text: str) -> int:
        try:
            super().write(text)
            self.flush()
        except OSError as error:
            _discard(self.fileno())  # or what is left in the buffer would fail again at the exit
            if error.errno not in CLOSED_PIPE:
                raise
        return len(text)


def _discard(descriptor: int) -> None:
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), descriptor)


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    """Stand in for a character that the console lacks. Escapes keep different names apart."""
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    escape = character.encode("unicode_escape").decode()
    return IN_ASCII.get(character, escape), error.start + 1
