import subprocess
import sys

import pytest

from mutator.errors import UsageError
from mutator.rewrite.generated import generate
from mutator.rewrite.source import MAX_BYTES, MAX_NESTING, read_source


@pytest.mark.parametrize(
    ("saved", "text"),
    [
        (b"\xef\xbb\xbfa = 1\r\nb = 2\rc = 3", "a = 1\nb = 2\nc = 3"),
        (b"# coding: latin-1\na = '\xe9'", "# coding: latin-1\na = 'é'"),
    ],
)
def test_text_is_what_python_reads(save, saved, text):
    assert save(saved).text == text


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (b"a = 1\ndef f(:\n", "m.py:2: does not parse"),
        (b"a = 1\nreturn a\n", "m.py:2: does not parse: 'return' outside function"),
        (b"a = 1\nb = '\0'\n", "m.py:2: does not parse"),
        (b"a = 1\n\nb = '\xe9'\n", "m.py:3: cannot be decoded: byte 0xe9 is not valid utf-8"),
        (b"# coding: klingon\n", "m.py:1: cannot be decoded.*klingon"),
        pytest.param(b"#" * (MAX_BYTES + 1), "m.py: larger than the limit", id="large"),
        pytest.param(b"a" + b" + a" * MAX_NESTING, "m.py:1: nested deeper", id="sum"),
        pytest.param(b"a" + b" or a" * MAX_NESTING, "m.py:1: nested deeper", id="or"),
        pytest.param(b"import a" + b".a" * MAX_NESTING, "m.py:1: nested deeper", id="import"),
        pytest.param(b"-" * 100_000 + b"a", "m.py: nested deeper", id="beyond the parser"),
    ],
)
def test_a_file_that_cannot_be_mutated_is_named_with_the_cause(save, saved, message):
    with pytest.raises(UsageError, match=message):
        save(saved)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"m\.py: cannot be read"):
        read_source(tmp_path, "m.py")


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("a = 1\n(b): int = 2\n", 2),
        ("class A:\n @d\n def f(self):\n  g()\n  return.5\nb = 1", 5),
        ("if a:\n f()\nelif b:\n g()\nelse:\n h()\n x if a else(lambda:2)", 7),
        ("class A:\n @d(x if a else(lambda:2))\n def f(self):\n  g()", 2),
        ("def f():\n try: g()\n except E: return.5\n", 3),
        ("a = 1; t = {\n 'é': f'{é}',\n 'ü': x if a else(lambda:2),\n}", 3),
        ("a = 1\n\n\\\nb = 2\n", 4),
    ],
)
def test_code_that_only_libcst_refuses_is_named_with_its_line(save, code, line):
    with pytest.raises(
        UsageError, match=rf"m\.py:{line}: Python accepts this, but libcst does not"
    ):
        generate(save(code.encode()))


def test_reading_and_diffing_do_not_load_libcst():
    code = "import sys, mutator.rewrite.diff; print('libcst' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
