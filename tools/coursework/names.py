"""What a file's path says about who sent it, and when."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

# What browsers, Jupyter, course platforms and students add to a name.
CLUTTER = (
    r"\(\d+\)|-copy\d+|^copy of |^untitled\d*|_assignsubmission_\w*"
    r"|(?<![^\W_])(?:assignment|homework|hw)[ _-]?\d+(?![^\W_])"
)
EXTENSION = r"\.ipynb.*|\.[a-z]{1,4}$"
DOWNLOAD = r"submissions[\d _()-]*|gradebook_.*"  # as Canvas and Blackboard name the class's zip
CANVAS = (
    r"(?P<name>.*?)(?P<late>(?:^|_)late)?(?:^|_)(?P<id>\d+|anon_[^\W_]+)_"
    r"(?:(?P<upload>\d{3,})_.*?(?:-(?P<again>\d+))?(?:\.\w+)*|(?:text|link)\.html)"
)
BLACKBOARD = r"(?P<title_and_user>.+_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5}).*"
MOODLE = r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_.*"


class Sender(NamedTuple):
    """Who a file came from. Records store it as a list, so its fields must keep their order."""

    label: str  # what the student is called in marks.csv
    platform: Literal["", "Blackboard", "Canvas", "Moodle"] = ""
    name: str = ""  # as the platform spells it in the file's name
    number: str = ""  # the platform's own
    attempt: Sequence[int] = ()  # later attempts compare as greater
    late: bool = False

    def is_after(self, other: "Sender") -> bool:
        return self.platform == other.platform and list(self.attempt) > list(other.attempt)


def identity(student: str) -> str:
    """A name as it is compared: a spreadsheet drops leading zeros, and people vary the rest."""
    folded = unicodedata.normalize("NFC", student).casefold()
    hyphenated = re.sub(r"[\s_-]+", "-", folded)
    trimmed = hyphenated.strip("'-").lstrip("0")
    return trimmed or folded


def title_pattern(titles: Iterable[str]) -> str:
    """A pattern for any of the assignments' titles, however their hyphens are typed."""
    longest_first = sorted(titles, key=len, reverse=True)
    return "|".join(re.escape(title).replace(r"\-", "[ _-]") for title in longest_first)


def mentions(file: str, title: str) -> bool:
    return bool(re.search(title_pattern([title]), file, flags=re.IGNORECASE))


def shared_folders(paths: Iterable[PurePosixPath], any_title: str) -> set[PurePosixPath]:
    """The folders and zips in which a platform has put several people's work."""
    names_in = defaultdict(set)
    for path in paths:
        for part in _outermost_first(path):
            sender = _from_platform(part.name, any_title)
            if sender:
                for folder in part.parents:
                    names_in[folder].add(sender.name)
    return {folder for folder, names in names_in.items() if len(names) > 1}


def senders(path: PurePosixPath, any_title: str, shared: set[PurePosixPath]) -> list[Sender]:
    """Who the parts of a path may name, outermost first. `shared` folders are nobody's."""
    found: list[Sender] = []
    for part in _outermost_first(path):
        sender = _from_platform(part.name, any_title)
        # In a student's own folder, work_2026_1001_final.ipynb is no name from Canvas.
        if sender and (sender.platform != "Canvas" or not found):
            return [sender]
        label = _label(part.name, any_title, is_file=part == path)
        if label and part not in shared:
            found.append(Sender(label))
    return found


def _outermost_first(path: PurePosixPath) -> list[PurePosixPath]:
    """For a/b/c: a, a/b and a/b/c."""
    return [*reversed(path.parents[:-1]), path]


def _label(name: str, any_title: str, *, is_file: bool) -> str:
    """What is left of a file's or folder's name that could be a student's, if anything."""
    if is_file:
        name = re.sub(EXTENSION, "", name, flags=re.IGNORECASE)
    label = re.sub(f"{any_title}|{CLUTTER}", "", name, flags=re.IGNORECASE).strip(" _-.")
    if re.fullmatch(DOWNLOAD, label, flags=re.IGNORECASE):
        return ""
    return label


def _from_platform(name: str, any_title: str) -> Sender | None:
    if match := re.fullmatch(MOODLE, name):
        return _from_moodle(match)
    if match := re.fullmatch(BLACKBOARD, name):
        return _from_blackboard(match, any_title)
    if match := re.fullmatch(CANVAS, name, flags=re.IGNORECASE):
        return _from_canvas(match)
    return None


def _from_moodle(match: re.Match[str]) -> Sender:
    return Sender(
        label=f"{match['name']}_{match['id']}",
        platform="Moodle",
        name=match["name"],
        number=match["id"],
    )


def _from_blackboard(match: re.Match[str], any_title: str) -> Sender:
    # The title and the username may both hold underscores. A roster can settle any doubt.
    title = rf"^(?:.*(?:{any_title})|.*?[ _]\d\d?|[^_]*)_(?=.)"
    return Sender(
        label=re.sub(title, "", match["title_and_user"], flags=re.IGNORECASE),
        platform="Blackboard",
        name=match["title_and_user"],
        attempt=tuple(int(part) for part in match["time"].split("-")),
    )


def _from_canvas(match: re.Match[str]) -> Sender:
    late = bool(match["late"])
    upload = int(match["upload"] or 0)
    resubmission = int(match["again"] or 0)
    return Sender(
        label=f"{match['name']}_{match['id']}".lstrip("_"),
        platform="Canvas",
        name=match["name"],
        number=match["id"],
        attempt=(upload, int(late), resubmission),
        late=late,
    )
