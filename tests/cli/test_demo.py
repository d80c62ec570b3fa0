"""`mutator demo`, and the matrix of Snake's six bugs that it prints."""

import ast
import shlex
import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def snake(module_project):
    return module_project.mutator("demo", "lesson", out="lesson/mutator-report")


def killers(ran, mutant):
    return {name for name, outcome in ran.outcomes(mutant).items() if outcome == "killed"}


@pytest.mark.parametrize(
    ("mutant", "invariant", "actions"),
    [
        ("wrong-turn-check", "turn-not-reversed", 2),
        ("no-walls", "snake-in-bounds", 10),
        ("forgotten-queue", "queued-not-reversed", 4),
        ("queue-accepts-reversal", "queued-not-reversed", 2),
    ],
)
def test_an_invariant_kills_the_bug_with_the_shortest_game(snake, mutant, invariant, actions):
    cell = snake.cell(mutant, f"test_invariant[{invariant}]")
    assert cell["outcome"] == "killed"
    assert len(ast.parse(cell["counterexample"]["actions"], mode="eval").body.elts) == actions


def test_two_bugs_need_more_than_an_invariant(snake):
    assert "test_steps_are_even" in killers(snake, "tempting-frame-rule")
    collision = killers(snake, "old-snake-collision")
    assert {"test_advance_matches_spec", "test_tail_chase_is_survivable"} <= collision
    assert not any(name.startswith("test_invariant") for name in collision)


def test_all_six_are_killed_and_none_by_the_replay_law(snake):
    assert (snake.status, [m["status"] for m in snake.matrix["mutants"]]) == (0, ["killed"] * 6)
    assert snake.prop("test_replay_law")["verdict"] == "never_failed"


def test_the_demo_fits_50_lines_of_100_columns_and_tells_who_kills_each_bug(snake):
    told = [
        line for line in snake.err.splitlines() if not line.startswith(("Recording", "Judging"))
    ]
    lines = [*snake.out.splitlines(), *told]
    assert len(lines) <= 46  # a terminal shows progress in place, and a log in four more lines
    assert max(map(len, lines)) <= 100
    flowed = " ".join(snake.out.split())
    assert "(18 that catch nothing) . . . . . ." in flowed
    assert "no-walls test_invariant[snake-in-bounds] +2 actions=[TICK] * 10" in flowed


def test_the_command_that_the_demo_suggests_works(snake, module_project, project):
    change, first = (
        shlex.split(line, True) for line in snake.out.split("Next:\n")[1].split("\n")[:2]
    )
    assert change == ["cd", "lesson"]
    project.root = module_project.root / "lesson"
    assert "wrong-turn-check" in project.mutator(*first[1:]).out


@pytest.mark.ci
def test_the_snake_exercise_catches_nothing_until_its_tasks_are_done(project):
    ran = project.mutator("demo", "--exercise", "here", out="here/mutator-report")
    assert (ran.status, [m["status"] for m in ran.matrix["mutants"]]) == (0, ["survived"] * 6), ran
    assert not any(prop["unusable"] for prop in ran.matrix["properties"])
    project.root /= "here"
    assert "snake_in_bounds" in (project.root / "TASKS.md").read_text()
    for solved in ("invariants.py", "oracle.py", "test_2_advance.py"):
        shutil.copy(Path(__file__).parents[2] / "properties" / solved, project.root / "properties")
    marked = project.run_named("--property", "test_advance_matches_spec")
    assert killers(marked, "no-walls") == {"test_advance_matches_spec"}
    assert marked.mutant("old-snake-collision")["status"] == "survived"  # until task 4


def test_the_lists_exercise_leaves_seven_bugs_to_catch(project):
    ran = project.mutator("demo", "--exercise", "--lesson", "lists", ".")
    assert (ran.status, ran.out.splitlines()[-1]) == (0, "Score: 30.0% (3 of 10)"), ran
    assert not any(prop["unusable"] for prop in ran.matrix["properties"])
    assert not (project.root / "README.md").exists()  # it has the answers


def test_the_lists_lesson_runs_again_but_is_never_overwritten(project):
    def demo():
        return project.mutator("demo", "--lesson", "lists", out="mutator-lists/mutator-report")

    first = demo()
    assert (first.status, first.matrix["complete"]) == (0, True), first
    assert demo().matrix == first.matrix
    project.write({"mutator-lists/sequences.py": "# Mine."})
    (project.root / "mutator-lists/trees.py").unlink()
    assert demo().status == 2
    assert (project.root / "mutator-lists/sequences.py").read_text() == "# Mine."
    assert not (project.root / "mutator-lists/trees.py").exists()


@pytest.mark.parametrize("mine", ["pyproject.toml", "game", "mutator-report/matrix.json"])
def test_a_folder_with_something_in_the_way_is_left_alone(project, mine):
    ran = project.write({f"here/{mine}": "mine"}).mutator("demo", "here")
    files = [path for path in project.root.rglob("*") if path.is_file()]
    assert (ran.status, [path.read_text() for path in files]) == (2, ["mine"])
