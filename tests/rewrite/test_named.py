import json

import pytest

from mutator.errors import UsageError
from mutator.mutation import Position, apply_edits
from mutator.rewrite.named import load_named
from mutator.rewrite.operators.base import became

RULES = '''\
def advance(state, head):
    """Doc."""
    if not inside(state, head) or head in state.body:  # ouch
        return "over"
    state.score += 1
    state.head = head
    return state

class Game:
    def tick(self):
        return self.score + 1
class Clock:
    def tick(self):
        return 1
'''
HEAD = '[[mutant]]\nname = "bug"\nfile = "m.py"\n'


def keys(**values):
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())


@pytest.fixture
def load(save, tmp_path):
    def load(toml, code=RULES):
        save(code)
        (tmp_path / "bugs.toml").write_bytes(toml if isinstance(toml, bytes) else toml.encode())
        return load_named(tmp_path, ["bugs.toml"])

    return load


@pytest.fixture
def rewrite(load):
    def rewrite(code, **values):
        [mutation] = load(HEAD + keys(**values), code)
        return apply_edits(code, mutation.edits)

    return rewrite


def test_a_mutant_has_its_name_its_function_and_the_matched_node_as_site(load):
    [bug] = load(HEAD + keys(about="Why.", find="head in state.body", replace="False"))
    assert (bug.id, bug.named, bug.about, bug.function) == ("bug", True, "Why.", "advance")
    [edit] = bug.edits
    assert (edit.file, edit.site, edit.site_end) == ("m.py", Position(3, 34), Position(3, 52))


@pytest.mark.parametrize(
    ("code", "find"),
    [
        ("x = f(a, 'b',)", 'f( (a), "b" )'),
        ("x = (a  # why\n  + b)", "a+b"),
        ("x = a or b", "\n    a\n    or b\n"),
        ("x = 'ab'", "'a' \"b\""),
        ("x = f'{a} b'", 'f"{a} b"'),
        ("x = 0x10", "16"),
        ("x = a.b + f(b=b.c)", "b"),
        ("x = a[1,] + a[1]", "a[1]"),
        ("x = 1.0 + 1 + True", "1"),
        ("x = f(a for a in b)", "a for a in b"),
        ("x = {a: 1}", "a"),
        ("def a(): return a", "a"),
        ("x = u'a'", "'a'"),
        ("if a:\n\tf()", "if a:\n  f()"),
        ("if a: f()\nif a: f(); g()", "if a: f()"),
        ("if a: f()", "# why\n  \n  if a:\n    f()"),
    ],
)
def test_find_goes_by_structure(rewrite, code, find):
    assert rewrite(code, find=find, replace="found").count("found") == 1


@pytest.mark.parametrize(
    ("code", "find", "replace", "expected"),
    [
        ("x = a * 2", "a", "b + c", "x = (b + c) * 2"),
        ("x = 2 - a", "a", "b - c", "x = 2 - (b - c)"),
        ("x = a - 2", "a", "b - c", "x = b - c - 2"),
        ("x = (a + b) * 2", "a + b", "a - b", "x = (a - b) * 2"),
        ("x = not a", "a", "b or c", "x = not (b or c)"),
        ("x = a.real", "a", "1", "x = (1).real"),
        ("x = a ** 2", "a", "-b", "x = (-b) ** 2"),
        ("x = a", "a", "b := 1", "x = (b := 1)"),
        ("f(a)", "a", "b, c", "f((b, c))"),
        ("x = (a, b)", "a, b", "(b, a)", "x = (b, a)"),
        ("x = [a for a in b]", "b", "c if d else e", "x = [a for a in (c if d else e)]"),
        ("x = a if b else c", "a", "d if e else f", "x = (d if e else f) if b else c"),
        ("x = a if b else c", "c", "d if e else f", "x = a if b else d if e else f"),
        ("x = [a]if b else c", "[a]", "d_", "x = d_ if b else c"),
        ("x = a + 1", "a", "b  # why", "x = b + 1"),
        ("if[a]: f()", "[a]", "b", "if b: f()"),
    ],
)
def test_an_expression_keeps_its_meaning_in_its_new_place(rewrite, code, find, replace, expected):
    assert rewrite(code, find=find, replace=replace) == expected


@pytest.mark.parametrize(
    ("code", "find", "replace", "expected"),
    [
        ("a = 1\n# why\nb = 2\nc = 3", "a = 1; b = 2", "d = 4", "d = 4\nc = 3"),
        ("if a:\n  f()  # why\n", "f()", "", "if a:\n  pass  # why\n"),
        ("if a:\n  f()\n", "f()", "b = 1\nc = 2", "if a:\n  b = 1\n  c = 2\n"),
        ("if a:\n\tf()\n", "f()", "if b:\n    g()\n", "if a:\n\tif b:\n\t\tg()\n"),
        ("if a: f(); g()\n", "f()", "b = 1\nc = 2", "if a: b = 1; c = 2; g()\n"),
        ("if a: f(); g()\nif a:\n  h()", "f()", "if b: c", "if a:\n  if b: c\n  g()\nif a:\n  h()"),
        ("f(); g()\n", "g()", "h()\nif b: c", "f()\nh()\nif b: c\n"),
        ("if a:\n  f(); g()\n", "f()", "if b:\n    c", "if a:\n  if b:\n    c\n  g()\n"),
        ("if a:\n  if b: f()\n", "f()", "if c:\n d", "if a:\n  if b:\n    if c:\n      d\n"),
        ("f(); g()\n", "g()", "if b: c", "f()\nif b: c\n"),
        ("if a:\n  f()\ng()", "    if a: f()\n", "f()", "f()\ng()"),
        ("a = 1\nb = 2", "a = 1\n    b = 2", "c = 3", "c = 3"),
        ("if a:\n  f()\n", "f()", "b = '''x\n y'''", "if a:\n  b = '''x\n y'''\n"),
    ],
)
def test_statements_are_fitted_into_their_block(rewrite, code, find, replace, expected):
    assert rewrite(code, find=find, replace=replace) == expected


def test_without_find_the_body_is_replaced_and_the_docstring_stays(rewrite):
    mutated = rewrite(RULES, function="advance", replace="head = None\nreturn state")
    assert '"""Doc."""\n    head = None\n    return state\n\nclass Game' in mutated


def test_a_name_may_be_any_one_line(load):
    name = "größe\N{NO-BREAK SPACE}👨\N{ZERO WIDTH JOINER}🔬"
    [bug] = load(HEAD.replace("bug", name) + keys(find='"over"', replace="None"))
    assert bug.id == name


def test_function_narrows_the_search(rewrite):
    assert rewrite(RULES, function="Clock.tick", find="1", replace="2").endswith("return 2\n")


def test_a_method_needs_no_class_if_only_one_has_its_name(rewrite):
    code = "class A:\n def f(self): g()\n"
    assert rewrite(code, function="f", replace="h()") == code.replace("g()", "h()")


def test_overloads_do_not_count_as_definitions(rewrite):
    code = "@overload\ndef f(a: int): ...\ndef f(a): g()\n"
    assert rewrite(code, function="f", replace="h()") == code.replace("g()", "h()")


@pytest.mark.parametrize(
    ("code", "function"), [("def f():\n def g(): pass", "f"), ("def g(): pass", "g")]
)
def test_a_replaced_definition_belongs_to_the_function_around_it_if_any(load, code, function):
    [bug] = load(HEAD + keys(find="def g(): pass", replace="g = None"), code)
    assert bug.function == function


@pytest.mark.parametrize(
    ("replace", "about"), [("g()", "`f()` became `g()`"), ("", "`f()` was dropped")]
)
def test_without_about_a_mutant_describes_its_edit(load, replace, about):
    [bug] = load(HEAD + keys(find="f()", replace=replace), "f()\n")
    assert bug.about == about


def test_long_code_is_described_where_it_differs_in_more_than_layout():
    old = "state._replace(\n    dir='up',\n    snake=snake, apple=apple, status=OVER,\n)"
    new = 'state._replace(dir="up", snake=snake, apple=apple, status=PAUSED)'
    assert became(old, new) == "`...ple, status=OVER, )` became `...ple, status=PAUSED)`"


def test_each_edit_is_matched_against_the_original_and_may_name_its_own_file(load, save):
    save("LIMIT = 1\n", "pkg/other.py")
    edits = [
        keys(find="state.score += 1", replace="state.head = head"),
        keys(find="state.head = head", replace="state.score += 1"),
        keys(file="./pkg/other.py", find="1", replace="2"),
    ]
    [bug] = load("[[mutant.edit]]\n".join([HEAD + keys(function="advance"), *edits]))
    assert bug.files == ["m.py", "pkg/other.py"]
    assert "state.head = head\n    state.score += 1" in apply_edits(RULES, bug.edits[:2])


def test_a_file_saved_on_windows_gives_the_same_mutants(load):
    toml = HEAD + "find = '''\n  state.score += 1\n  state.head = head\n'''\nreplace = ''\n"
    assert load(toml.replace("\n", "\r\n").encode("utf-8-sig")) == load(toml) != []


GOOD = keys(find='"over"', replace="None")


def test_a_path_may_have_backslashes(load, save):
    save(RULES, "pkg/m.py")
    [bug] = load(HEAD.replace('"m.py"', r"'pkg\m.py'") + GOOD)
    assert bug.files == ["pkg/m.py"]


def test_a_file_given_without_its_folder_is_suggested(load, save):
    save(RULES, "src/pkg/rules.py")
    save(RULES, "src/rule.py")
    with pytest.raises(UsageError, match=r"Did you mean `src/pkg/rules\.py`"):
        load(HEAD.replace("m.py", "rules.py") + GOOD)


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[[mutant]\n", "cannot be read as TOML.*line 1.*goes between"),
        (b"# \xe9\n", "line 1 is not UTF-8"),
        (b"\n# \xe9\n", "line 2 is not UTF-8"),
        pytest.param("a = " + "[" * 5000, "cannot be read as TOML", id="nested"),
        ("[[mutants]]\n", "unknown key `mutants`. Did you mean `mutant`"),
        ("[mutant]\n", r"Begin each with \[\[mutant\]\]"),
        ("[[mutant]]\n" + GOOD, "mutant 1: it needs a `name`"),
        (HEAD + GOOD + "fucntion = 'f'", "'bug': unknown key `fucntion`. Did you mean `function`"),
        (HEAD + GOOD + "xyz = 'f'", "unknown key `xyz`.\n"),
        (HEAD.replace("bug", r"a\nb") + GOOD, "`name` on one line"),
        (HEAD.replace("bug", "bug ") + GOOD, "`name` on one line"),
        (HEAD + "[mutant.edit]\n", r"'bug': `edit` must be a list.*\[\[mutant.edit\]\]"),
        (HEAD + "[[mutant.edit]]\nname = 'a'", "'bug': unknown key `name`"),
        (HEAD + "find = 1", "`find` must be a string"),
        (HEAD + keys(find="a"), "`replace` is missing"),
        (HEAD + keys(replace="a"), "neither `find` nor `function`"),
        (HEAD + GOOD + "[[mutant.edit]]\n" + GOOD, "both its own"),
        (HEAD + keys(find="a") + "[[mutant.edit]]\n" + GOOD, "both its own"),
        (HEAD + "[[mutant.edit]]\n".join(["", GOOD, keys(find="", replace="")]), "edit 2: `find`"),
        (HEAD.replace("m.py", r"pkg\new.py") + GOOD, "forward slashes"),
        (HEAD + GOOD + HEAD + GOOD, "bugs.toml already has that name"),
        (HEAD.replace("m.py", "mm.py") + GOOD, "no file mm.py. Did you mean `m.py`"),
        (HEAD.replace("m.py", "../m.py") + GOOD, "outside the project"),
        (HEAD + GOOD + keys(function="advnce"), "no function advnce. Did you mean `advance`"),
        (HEAD + GOOD + keys(function="tick"), "one of: Clock.tick, Game.tick"),
        (HEAD + GOOD + keys(function="Game.tick"), "It matches at m.py:4, in advance"),
        (HEAD + keys(function="Game", replace="a"), "Game is not a function"),
        (
            HEAD + keys(function="advance", find="head in state.snake", replace="a"),
            r"matches nothing in advance\(\).\n  Closest, at m.py:3:  head in state.body\n",
        ),
        (HEAD + keys(find="zzzz.qqqq", replace="a"), "matches nothing in m.py.\n  Copy"),
        (HEAD + keys(find="1", replace="2"), "3 times in m.py, at m.py:5, 11, 14.*`function`"),
        (HEAD + keys(find="", replace="2"), "`find` is empty"),
        (HEAD + keys(find="if a:", replace="2"), "`find` does not parse"),
        (HEAD + keys(find="  a\nelse:\n c", replace=""), "indented less than the first"),
        (HEAD + keys(find="(b): int = 2", replace=""), "`find` does not parse.*libcst"),
        (HEAD + keys(find='"over"', replace="a +"), "`replace` does not parse"),
        (HEAD + keys(find='"over"', replace=""), "`replace` is not an expression"),
        (HEAD + keys(find="return state", replace="break"), "does not compile: 'break' outside"),
        (HEAD + keys(find='"over"', replace="('ov'\n 'er')"), "changes nothing"),
        (HEAD + 2 * ("[[mutant.edit]]\n" + GOOD), "two edits overlap at m.py:4"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_cause(load, toml, message):
    with pytest.raises(UsageError, match=f"(?s)^bugs.toml:.*{message}"):
        load(toml)


def test_a_missing_file_of_mutants_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"bugs\.toml: cannot be read"):
        load_named(tmp_path, ["bugs.toml"])


def test_a_replacement_must_fit_the_encoding_of_its_file(load):
    with pytest.raises(UsageError, match="cannot hold in its encoding"):
        load(HEAD + keys(find="1", replace="'蛇'"), "# coding: latin-1\nx = 1\n")
