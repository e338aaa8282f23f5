"""The page that goes back to a student. Everything on it is escaped."""

from html import escape

from .running import Outcome
from .scores import Grade, Score

HEAD = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 1rem/1.5 sans-serif; max-width: 50rem; margin: 2rem auto; padding: 0 1rem }
body { overflow-wrap: break-word } img { max-width: 100% } table { border-collapse: collapse }
th, td { text-align: left; padding: .3rem .6rem; border-bottom: 1px solid #ccc }
pre { white-space: pre-wrap; background: #f4f4f4; padding: .6rem }
.output { background: none; border-left: 3px solid #ccc } .error { color: #a01010 }
</style>"""


def feedback_page(grade: Grade) -> str:
    record = grade.record
    title = escape(f"{record.assignment}: {grade.student}")
    parts = [HEAD, f"<title>{title}</title><h1>{title}</h1><p><b>{escape(_total(grade))}</b></p>"]
    parts += [f"<p>{escape(note)}</p>" for note in record.notes]
    parts.append("<table><tr><th>Question<th>Mark<th>Remark")
    parts += [_table_row(score) for score in grade.scores]
    parts.append("</table><h2>Your work, as it ran</h2>")
    for cell in _cells_to_show(record.cells):
        parts += _cell_section(cell)
    return "\n".join(parts) + "\n</html>\n"


def _total(grade: Grade) -> str:
    total = f"{grade.total:g} of {grade.assignment.out_of:g}"
    if grade.to_mark:
        return f"{total}, with {grade.to_mark} answer(s) still to mark"
    return total


def _table_row(score: Score) -> str:
    mark = "–" if score.points is None else f"{score.points:g}"
    return f"<tr><td>{escape(score.question)}<td>{mark}/{score.out_of:g}<td>{escape(score.remark)}"


def _cells_to_show(cells: list[Outcome]) -> list[Outcome]:
    """All but the tests. Code that is marked by hand is shown once, with its output."""
    programs = {(cell.name, cell.source.strip()) for cell in cells if cell.role == "code"}

    def repeats_a_program(cell: Outcome) -> bool:
        return cell.role == "written" and (cell.name, cell.source) in programs

    return [cell for cell in cells if cell.role != "test" and not repeats_a_program(cell)]


def _cell_section(cell: Outcome) -> list[str]:
    """A heading, the cell's source and its outputs; or nothing, if it has none of them."""
    texts = {"source": cell.source, "output": cell.text, "error": cell.error}
    parts = [f'<pre class="{style}">{escape(text)}</pre>' for style, text in texts.items() if text]
    parts += [
        f'<img alt="A figure drawn by this cell" src="data:image/png;base64,{escape(figure)}">'
        for figure in cell.figures
    ]
    if not parts:
        return []
    heading = cell.name or "A cell that you added"
    return [f"<h3>{escape(heading)}</h3>", *parts]
