"""Private: the book as readers get it, and the ``dcx-book`` command that writes it out.

- `sources` finds the files that are handed out as they are.
- `book`, `markdown` and `notebooks` derive the reader's copy from them, without running anything.
- `folder` writes files without touching what a reader has changed.
- `command` is ``dcx-book``.
"""
