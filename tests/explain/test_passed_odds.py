"""`--odds` also measures the cells that passed, so that two generators can be compared."""

CODE = "def fee(n):\n    return 1 + n % 200 // 199\n"
TESTS = """
import fees
from mutator.check import for_all, gen, settings

@settings(runs=10)
@for_all(n=gen.below(10**6).map(lambda n: n * 2))
def test_even(n): assert fees.fee(n) == 1

@settings(runs=10)
@for_all(n=gen.below(10**6).map(lambda n: n * 7919 + 3))
def test_any(n): assert fees.fee(n) == (2 if str(n * 5).endswith("995") else 1)
"""


def passed_odds(ran, mutant):
    names = [prop["id"].partition("::")[2] for prop in ran.matrix["properties"]]
    return {names[int(index)]: odds for index, odds in mutant["passed_odds"].items()}


def test_a_lucky_pass_is_told_from_a_blind_one_also_after_a_retest(project):
    project.write({"fees.py": CODE, "test_fees.py": TESTS})
    project.name_mutants("fees.py", flat=("n % 200 // 199", "0"), other=("1 + n % 200 // 199", "0"))
    ran = project.run_named("--odds", "--effort", 300)
    assert ran.mutant("flat")["status"] == "survived"
    odds = passed_odds(ran, ran.mutant("flat"))
    assert odds["test_even"] == {"tried": 3000, "caught": 0}
    assert 3 < odds["test_any"]["caught"] < 40  # one in 200
    project.write({"test_a.py": "def test_first(): pass\n"})
    again = project.mutator("retest", "other")
    assert passed_odds(again, again.mutant("flat")) == odds


def test_each_pass_on_a_generated_mutant_gets_as_many_examples(project):
    ran = project.write({"fees.py": CODE, "test_fees.py": TESTS}).run("--odds", "--runs", 30)
    measured = [(m["passed"], passed_odds(ran, m)) for m in ran.matrix["mutants"] if m["passed"]]
    assert measured and all(len(passed) == len(odds) for passed, odds in measured)
    assert {each["tried"] for _, odds in measured for each in odds.values()} == {100}
