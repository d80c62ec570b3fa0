import subprocess
import time

import pytest

from mutator.mutation import Edit, Mutation, Position, apply_edits
from mutator.rewrite.diff import mutated_bytes, unified_diff
from mutator.rewrite.generated import generate
from mutator.rewrite.source import read_source

CODE = b"@d\ndef f(a):\n    g(b=1)\n\n    return a"
LATIN = b"# coding: latin-1\n"


def mutation(*changes):
    """From triples of a source, a text in it, and its replacement."""
    nowhere = Position(1, 0)
    edits = [
        Edit(source.path, at := source.text.index(old), at + len(old), new, nowhere, nowhere)
        for source, old, new in changes
    ]
    return Mutation("m", "named", "", "f", tuple(edits))


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(CODE + b"\n", id="plain"),
        pytest.param(CODE, id="no final newline"),
        pytest.param(CODE.replace(b"\n", b"\r\n") + b"\r\n", id="CRLF"),
        pytest.param(CODE.replace(b"\n", b"\r") + b"\r\r", id="CR"),
        pytest.param(CODE.replace(b":\n", b":\r\n").replace(b"d\n", b"d\r"), id="mixed"),
        pytest.param(b"\xef\xbb\xbf" + CODE, id="BOM"),
        pytest.param(CODE.replace(b"    ", b"\t").replace(b"\n\n", b"\n\f\n"), id="tab, form feed"),
        pytest.param(CODE.replace(b"1", "'é\u2028\x85'".encode()), id="other line separators"),
        pytest.param(LATIN + CODE.replace(b"1", b"'\xe9'"), id="latin-1"),
        pytest.param(b"# coding: sjis\r\n" + CODE.replace(b"1", b"'\x95\\'"), id="shift-jis"),
    ],
)
def test_git_turns_the_saved_file_into_each_mutant(save, git_apply, tmp_path, saved):
    mutations = generate(save(saved))
    assert len(mutations) > 4
    for each in mutations:
        source = save(saved)
        git_apply(unified_diff({"m.py": source}, each), source.encoding)
        assert (tmp_path / "m.py").read_bytes() == mutated_bytes(source, each.edits)
        assert read_source(tmp_path, "m.py").text == apply_edits(source.text, each.edits)


def test_a_diff_has_three_lines_of_context(save):
    source = save("".join(f"{name}\n" for name in "abcdefghi"))
    assert unified_diff({"m.py": source}, mutation((source, "e", "x"))) == (
        "--- a/m.py\n+++ b/m.py\n@@ -2,7 +2,7 @@\n b\n c\n d\n-e\n+x\n f\n g\n h\n"
    )


def test_other_bytes_stay_and_new_lines_end_like_the_one_they_replace(save, git_apply, tmp_path):
    source = save(b"\xef\xbb\xbfa\r\nb\nc\r\nd")
    git_apply(unified_diff({"m.py": source}, mutation((source, "a", "x\ny"), (source, "d", "z"))))
    assert (tmp_path / "m.py").read_bytes() == b"\xef\xbb\xbfx\r\ny\r\nb\nc\r\nz"


@pytest.mark.parametrize(
    "path", ["my dir/my file.py", "größe/蛇.py", "no\xa0break.py", 'a"\tb\\n.py']
)
def test_any_path_will_do(save, git_apply, tmp_path, path):
    source = save("x = 1\n", path)
    git_apply(unified_diff({path: source}, mutation((source, "= 1", "= 2"))))
    assert (tmp_path / path).read_bytes() == b"x = 2\n"


def test_edits_near_and_far_and_in_several_files_make_one_diff(save, git_apply, tmp_path):
    one = save("".join(f"v{n:02} = w{n:02}\n" for n in range(30)), "one.py")
    two = save("x = 'é'\n" + "#" * 300 + "\ny = 1\n", "two.py")
    three = save("z = 1\n", "three.py")
    change = mutation(
        *[(one, "v25", "a"), (one, "v02", "b\nc"), (one, "w02", "d"), (one, "v05 = w05\n", "")],
        *[(two, "x", "e" * 200), (two, "y", "f"), (three, "z", "g")],
    )
    sources = {each.path: each for each in (one, two, three)}
    diff = unified_diff(sources, change)
    assert diff.count("\n@@ ") == 4
    git_apply(diff)
    for path, source in sources.items():
        edits = [edit for edit in change.edits if edit.file == path]
        assert read_source(tmp_path, path).text == apply_edits(source.text, edits)


def test_a_change_among_equal_lines_keeps_its_context(save, git_apply, tmp_path):
    source = save("a\n" * 10 + "b\n" + "a\n" * 10)
    git_apply(unified_diff({"m.py": source}, mutation((source, "b", "a"))))
    assert (tmp_path / "m.py").read_bytes() == b"a\n" * 21


def test_edits_at_both_ends_of_a_long_file_are_diffed_quickly(save):
    source = save("first\n" + "".join(f"v{n % 200}\n" for n in range(50_000)) + "last\n")
    change = mutation((source, "first", "a"), (source, "last", "b"))
    began = time.process_time()
    diffs = {unified_diff({"m.py": source}, change) for _ in range(200)}
    assert time.process_time() - began < 2
    assert diffs.pop().endswith("@@ -49999,4 +49999,4 @@\n v197\n v198\n v199\n-last\n+b\n")


def test_a_file_that_its_edit_leaves_the_same_has_no_diff(save):
    source = save("x = 1\n")
    assert unified_diff({"m.py": source}, mutation((source, "x", "x"))) == ""


def test_the_diff_of_a_file_that_is_not_utf8_reads_as_its_text(save):
    source = save(LATIN + b"x = '\xe9'\n")
    diff = unified_diff({"m.py": source}, mutation((source, "x", "z")))
    assert diff.endswith("@@ -1,2 +1,2 @@\n # coding: latin-1\n-x = 'é'\n+z = 'é'\n")


def test_a_project_may_lie_below_the_top_of_its_repository(save, tmp_path):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    save("x = 1\n", "project/m.py")
    source = read_source(tmp_path / "project", "m.py")
    diff = unified_diff({"m.py": source}, mutation((source, "1", "2")))
    subprocess.run(["git", "apply"], input=diff.encode(), cwd=tmp_path / "project", check=True)
    assert read_source(tmp_path / "project", "m.py").text == "x = 2\n"
