import pytest

from mutator.errors import UsageError
from mutator.rewrite.generated import generate


@pytest.mark.parametrize(
    "code",
    [
        "",
        "# only a comment",
        "'Doc.'\nclass A:\n 'Doc.'\n b: Literal[1]\n 'Doc of b.'",
        "def f(a: Annotated[int, 1 + 2]) -> 'A | None': ...",
        "T = TypeVar('T', bound='A', covariant=True)",
        "Id = typing.NewType('Id', int)",
        "A: TypeAlias = 'B'",
        "Cell = tuple[int, int]",
        "Mode = Literal['r', 'w']",
        "Maybe = Cell | list[int] | None",
        "if TYPE_CHECKING:\n x = 1",
        "if typing.TYPE_CHECKING and a > 1:\n x = 1",
        "if __name__ == '__main__':\n main(1)",
        "if False:\n x = 1",
        "if 0:\n x = 1",
        "if not TYPE_CHECKING: pass\nelse: x = 1",
        "def f(a=1): ...",
        "class A:\n _Cell = tuple[int, int]\n _Maybe = _Cell | None",
        "@overload\ndef f(a=1): return 1",
        "@abstractmethod\ndef f(a=1):\n 'Doc.'\n raise NotImplementedError('f')",
        "@final\nclass A: pass",
        "__all__ = ['a']\n__all__ += ['b']\n__all__.append('c')",
        "logger.info('%d', a + 1)",
        "logging.getLogger('a').warning('b', exc_info=True)",
        "self._log.debug('a')",
        "audit_log.bind(a=1).error('b')",
        "L = logging.getLogger('a')\nL.info('b')",
        "L: Logger = logging.getLogger('a')\nL.info('b')",
        "log.exception('a')",
        "import logging as lg\nlg.info('a')",
        "from logging import warning\nwarning('a')",
        "async def f():\n await log.ainfo('a')",
    ],
)
def test_no_property_could_notice_a_change_here(mutants, code):
    assert mutants(code) == []


@pytest.mark.parametrize(
    "code",
    [
        "math.log(41)",
        "self.error(41)",
        "catalog.info(41)",
        "log.append(41)",
        "from math import log\nlog(41)",
        "a: int = 41",
        "cast('A', 41)",
        "cast(A, f)(41, a)",
        "spell.cast(41, a)",
        "if not a: b = c\nelse: b = 41",
        "MASK = READ | 41",
        "if TYPE_CHECKING: pass\nelse: a = 41",
        "if not TYPE_CHECKING: a = 41",
    ],
)
def test_code_that_only_looks_alike_is_mutated(mutants, code):
    assert mutants(code, "number") == [code.replace("41", "42")]


def test_the_type_in_a_cast_and_code_after_a_return_are_left_alone(mutants):
    assert mutants("def f():\n return cast('A', b)\n g('c')", "string") == []


def test_the_message_of_an_assert_is_left_alone(mutants):
    assert mutants("assert f(41), g(1)", "number") == ["assert f(42), g(1)"]


@pytest.mark.parametrize("always", ["True", "1"])
def test_the_else_of_a_test_that_always_holds_is_left_alone(mutants, always):
    code = f"if {always}: a = 41\nelse: a = 7"
    assert mutants(code, "number") == [code.replace("41", "42")]


def test_an_ignored_call_is_not_dropped_as_a_decorator(mutants):
    code = "@metrics.timed('a')\ndef f(): g()"
    assert mutants(code, "decorator", ignore_calls=["metrics.*"]) == []


def test_ignored_calls_are_neither_changed_nor_dropped(mutants):
    code = "from app import metrics as m\nmetrics.count('a', 1)\nm.time(2)\nf()"
    assert mutants(code, ignore_calls=["metrics.*", "app.metrics.*"]) == [code[:-3] + "pass"]


@pytest.mark.parametrize(
    "code",
    [
        "a = 1  # pragma: no mutate\nb = 41",
        "a = 1  # noqa  # pragma: no cover, no mutate\nb = 41",
        "a = [\n 1,  # pragma: no mutate\n 41,\n]",
        "a = f(1,\n 3,\n 2)  # pragma: no mutate\nb = 41",
        "if (a > 1\n  and b > 2):  # pragma: no mutate\n c = 41",
        "a = '# pragma: no mutate', 41",
        "@a(1)\ndef f(b=2):  # pragma: no mutate block\n return 3\nc = 41",
        "def f(a=41):\n # pragma: no mutate block\n b = 1\n return 2",
        "def f():\n a = 41\n # pragma: no mutate: block\n b = 1\n return 2",
        "def f():\n # pragma: no mutate block\n b = 1\nc = 41",
        "if a + 1:  # pragma: no mutate block\n b = 2\nelse:\n b = 41",
        "try: a = 41\nexcept E:  # pragma: no mutate block\n a = 1",
        "# pragma: no mutate start\na = 1\nb = 2\n# pragma: no mutate end\nc = 41",
    ],
)
def test_a_pragma_protects_its_lines_and_no_others(mutants, code):
    assert mutants(code, "number") == [code.replace("41", "42")]


def test_a_body_mutant_leaves_a_protected_line_in_place(mutants):
    code = "def f():\n g()\n h()  # pragma: no mutate\n"
    assert mutants(code, "body") == [code.replace(" g()", " return None\n g()")]


@pytest.mark.parametrize("form", ["start", "end"])
def test_a_pragma_without_its_partner_is_refused(save, form):
    with pytest.raises(UsageError, match=f"m.py:2: `# pragma: no mutate {form}` has no partner"):
        generate(save(f"a = 1\n# pragma: no mutate {form}\n"))
