"""One name for each student, however their files and the instructor's marks have named them."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from . import CourseError
from .names import Sender, identity
from .records import Record
from .roster import Roster


class People:
    def __init__(self, records: list[Record], roster: Roster | None) -> None:
        self.roster = roster
        self.why_unmatched: dict[str, str] = {}  # for each name that is not the roster's
        self._by_alias: dict[str, str] = {}
        self._by_record: dict[Path, str] = {}
        namesakes = _moodle_namesakes(records)
        first_spellings: dict[str, str] = {}
        for record in records:
            sender = record.sender
            label = _lasting_label(sender, namesakes)
            if roster:
                name = self._match(sender, roster)
            else:
                name = first_spellings.setdefault(identity(label), label)
            for alias in label, sender.label, record.student:
                self._by_alias.setdefault(identity(alias), name)
            self._by_alias[identity(name)] = name
            self._by_record[record.path] = name

    def owner(self, record: Record) -> str:
        return self._by_record[record.path]

    def named(self, name: str) -> str:
        """The student meant by a name that was typed, or made from a file's."""
        if identity(name) in self._by_alias:
            return self._by_alias[identity(name)]
        if self.roster:
            with suppress(CourseError):
                return self.roster.owner([Sender(name)]).student
        return name

    def _match(self, sender: Sender, roster: Roster) -> str:
        try:
            return roster.owner([sender]).student
        except CourseError as error:
            name = f"{sender.label}, unmatched"
            self.why_unmatched[name] = str(error)
            return name


def _lasting_label(sender: Sender, namesakes: set[str]) -> str:
    # Moodle numbers a student anew for each assignment, so its numbers only part namesakes.
    if sender.platform == "Moodle" and sender.name not in namesakes:
        return sender.name
    return sender.label


def _moodle_namesakes(records: list[Record]) -> set[str]:
    """The names that Moodle has given with several numbers in one assignment."""
    participants = {
        (record.assignment, record.sender.name, record.sender.number)
        for record in records
        if record.sender.platform == "Moodle"
    }
    counts = Counter((assignment, name) for assignment, name, _ in participants)
    return {name for (_, name), count in counts.items() if count > 1}
