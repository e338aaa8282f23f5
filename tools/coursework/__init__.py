"""Student copies of the assignments, and their grading. See chapters/appendix/teaching.md.

`assignments` reads the sources, and `releasing` writes the students' copies. `grading` takes what
is handed in through these steps:

1. `files` lists it, `names` and `roster` tell whose it is, and `submissions` chooses what counts.
2. `handed` reads a notebook, and `cells` puts the student's cells among the source's tests.
3. `running` runs them, and `records` keeps what became of each.
4. `people` gives each student one name, and `scores` joins the tests to the instructor's `marks`.
5. `report` writes the grades, the `gradebook` and the `feedback`.
"""


class CourseError(Exception):
    """A fault that the instructor can mend. The message says how."""
