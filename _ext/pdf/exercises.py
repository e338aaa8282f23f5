"""Exercises and solutions as running text, each with the page of the other."""

from docutils import nodes
from sphinx_exercise.nodes import is_exercise_node, solution_node

from _ext.pdf.markup import joined


def set_exercise(exercise: nodes.Element, solution: nodes.Element | None) -> None:
    title, *body = exercise.children
    heading, *bracketed_name = title.children  # "Exercise 1.2", then " (", the name and ")"
    name = bracketed_name[1:-1]
    number = heading.astext().split()[-1]
    exercise_label = f"exercise:{exercise['label']}"
    solution_label = ""

    if solution is not None:
        solution_label = f"{solution['docname']}:{solution['label']}"
        start = joined(
            f"\n\\dcxsolution{{{number}}}{{",
            [part.deepcopy() for part in name],
            f"}}{{{solution_label}}}{{{exercise_label}}}\n",
        )
        solution.parent.replace(solution, [start, *solution.children[1:]])

    start = joined(
        "\n\\dcxexercise{",
        [heading],
        "}{",
        name,
        f"}}{{{exercise_label}}}{{{solution_label}}}\n",
        f"\\dcxnumbered{{{number}}}{{{exercise['docname']}:{exercise['label']}}}\n",
    )
    exercise.parent.replace(exercise, [start, *body])


def set_exercises(tree: nodes.document) -> None:
    solutions = {solution["target_label"]: solution for solution in tree.findall(solution_node)}
    for exercise in list(tree.findall(is_exercise_node)):
        set_exercise(exercise, solutions.get(exercise["label"]))
