from mutator.reports.escaping import printable


def test_unprintable_characters_become_escapes_and_the_rest_stay():
    assert printable("é蛇\x1b\n\u202e\ud800") == r"é蛇\x1b\n\u202e\ud800"
