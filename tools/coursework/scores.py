"""What each question earned, from the tests and from the instructor."""

from collections.abc import Iterable
from dataclasses import dataclass

from .assignments import MARKED_BY_HAND, Assignment
from .marks import Mark, MarkSheet, version_of
from .records import Record
from .running import Outcome

DECIMALS = 6  # enough for any mark, and too few for the rounding errors of a sum


@dataclass
class Score:
    question: str
    out_of: float
    points: float | None = None  # None if it has never been marked
    remark: str = ""
    answer: str = ""  # what the instructor must see, if the mark is theirs to give
    is_waiting: bool = False  # for the instructor


@dataclass
class Grade:
    """What one student earned in one assignment."""

    student: str
    assignment: Assignment
    record: Record
    scores: list[Score]

    @property
    def total(self) -> float:
        return _sum(self.scores)

    @property
    def written(self) -> float:
        by_hand = self.assignment.points(MARKED_BY_HAND)
        return _sum(score for score in self.scores if score.question in by_hand)

    @property
    def automatic(self) -> float:
        return round(self.total - self.written, DECIMALS)

    @property
    def to_mark(self) -> int:
        return sum(score.is_waiting for score in self.scores)


def grade_of(student: str, assignment: Assignment, record: Record, sheet: MarkSheet) -> Grade:
    outcomes = {cell.name: cell for cell in record.cells if cell.role != "code"}
    scores = []
    for question, out_of in assignment.questions.items():
        if question not in outcomes:
            scores.append(
                Score(question, out_of, points=0, remark="Added since this work was run.")
            )
            continue
        outcome = outcomes[question]
        answer = _answer_to_mark(outcome, out_of)
        mark = sheet.mark(student, assignment.name, question, version_of(answer))
        scores.append(_score(outcome, out_of, answer, mark))
    return Grade(student=student, assignment=assignment, record=record, scores=scores)


def _answer_to_mark(outcome: Outcome, out_of: float) -> str:
    """What the instructor must see. It is empty for a blank answer, and for most tests."""
    if outcome.role == "task":
        return outcome.source or "Nothing was added under this task. See the feedback page."
    if outcome.credit is not None and not outcome.error and not 0 <= outcome.credit <= out_of:
        return f"The test returned {outcome.credit:g}, which is not a mark from 0 to {out_of:g}."
    return outcome.source


def _score(outcome: Outcome, out_of: float, answer: str, mark: Mark | None) -> Score:
    score = Score(outcome.name, out_of, answer=answer)
    if mark and mark.applies_to(version_of(answer)):
        score.points = mark.points
        score.remark = mark.comment
    elif mark:
        score.points = mark.points
        score.remark = f"Marked on an earlier answer. {mark.comment}"
        score.is_waiting = bool(answer)
    elif answer:
        score.remark = "Not marked yet."
        score.is_waiting = True
    elif outcome.role != "test":
        score.points = 0
        score.remark = "No answer."
    elif outcome.error:
        score.points = 0
        score.remark = outcome.error
    elif outcome.credit is not None:
        score.points = outcome.credit
    else:
        score.points = out_of
    return score


def _sum(scores: Iterable[Score]) -> float:
    return round(sum(score.points for score in scores if score.points), DECIMALS)
