"""MyST's roles and directives as plain Markdown and LaTeX, which every notebook editor shows."""

import posixpath
import re
from textwrap import indent

from pybtex.backends.plaintext import Backend
from pybtex.richtext import Text
from pybtex.style.formatting.plain import Style

from dcx._publish.book import EQUATION, EXERCISE, HEADING, Book, Page

STYLE = Style()  # the same as the site's bibliography
ROLE = r"\{([a-z:]+)\}`([^`]+)`"
OPTIONS = r"(?::\w+:.*\n)*"
BODY = r"\n((?s:.*?))^:::$"


class PlainText:
    """Converts the text of one notebook, and keeps the works and pages that it refers to."""

    def __init__(self, book: Book, page: Page, name: str) -> None:
        self.book, self.page, self.name = book, page, name
        self.cited: set[str] = set()
        self.linked: set[str] = set()

    def __call__(self, text: str) -> str:
        for pattern, replacement in (
            (HEADING, self._heading),
            (r"\n?" + EQUATION, lambda m: f"\n\\tag{{{self.book.targets[m[1]].number}}}\n$$"),
            (ROLE, lambda m: self._role(m[1], " ".join(m[2].split()))),
            (EXERCISE + BODY, lambda m: f"### {self._exercise(m[2])}\n\n{m[3]}"),
            (rf"^:::\{{admonition\}} (.+)\n{OPTIONS}((?s:.*?))^:::$", _quotation),
            (rf"^:::\{{solution(?:-start)?\}} (\S+)\n{OPTIONS}", self._solution),
            (r"^:::(\{solution-end\})?$", ""),
            (r"^(.+)\n: (.*(?:\n+  .*)*)", _definition),
            (r"\n{3,}", "\n\n"),
        ):
            text = re.sub(pattern, replacement, text, flags=re.M)
        return text.strip()

    def link(self, words: str, name: str) -> str:
        self.linked.add(name)
        if name == self.name:
            return words
        return f"[{words}]({posixpath.relpath(name, posixpath.dirname(self.name) or '.')}.ipynb)"

    def references(self) -> str:
        entries = STYLE.format_entries([self.book.works[key] for key in sorted(self.cited)])
        return "\n".join(f"- {entry.text.render(Backend())}" for entry in entries)

    def _heading(self, found: re.Match[str]) -> str:
        number = self.book.targets[f"{self.page.name}: {found[0]}"].number
        return " ".join(filter(None, [found["depth"], number and f"{number}.", found["title"]]))

    def _exercise(self, label: str) -> str:
        target = self.book.targets[label]
        return f"Exercise {target.number} ({target.title})"

    def _solution(self, found: re.Match[str]) -> str:
        """The question again, since the solutions are read apart from their chapter."""
        asked = re.finditer(EXERCISE + BODY, self.page.prose, re.M)
        question = self(next(exercise[3] for exercise in asked if exercise[2] == found[1]))
        return f"## {self._exercise(found[1])}\n\n{_quoted(question)}\n\n"

    def _role(self, role: str, content: str) -> str:
        if role in ("cite:t", "cite:p"):
            return self._citation(role, [key.strip() for key in content.split(",")])
        words, _, label = content.removesuffix(">").rpartition(" <")
        if role not in ("eq", "numref", "ref") or label not in self.book.targets:
            raise ValueError(
                f"{self.page.name} has {{{role}}}`{content}`, which the reader's copy cannot show. "
                "Use eq, numref or ref with one of the book's labels, or cite:t or cite:p."
            )
        target = self.book.targets[label]
        if role == "eq":
            words = f"({target.number})"
        elif role == "ref" and target.kind == "Section":
            words = words or target.title
        else:
            words = (words or f"{target.kind} %s").replace("%s", target.number)
        return self.link(words, target.page)

    def _citation(self, role: str, keys: list[str]) -> str:
        self.cited.update(keys)
        cited = []
        for work in (self.book.works[key] for key in keys):
            names = [str(Text.from_latex(" ".join(p.last_names))) for p in work.persons["author"]]
            who = " and ".join(names) if len(names) < 3 else f"{names[0]} *et al.*"
            year = work.fields["year"]
            cited.append(f"{who} ({year})" if role == "cite:t" else f"{who}, {year}")
        return ", ".join(cited) if role == "cite:t" else f"({'; '.join(cited)})"


def _quoted(text: str) -> str:
    # JupyterLab would take the > of a formula's second line for part of the formula.
    text = re.sub(r"\$\$.+?\$\$|\$.+?\$", lambda m: m[0].replace("\n", " "), text, flags=re.S)
    return indent(text.strip(), "> ", lambda line: True)


def _quotation(found: re.Match[str]) -> str:
    return _quoted(f"**{found[1]}**\n\n{found[2]}")


def _definition(found: re.Match[str]) -> str:
    return f"**{found[1]}.** " + found[2].replace("\n  ", "\n")
