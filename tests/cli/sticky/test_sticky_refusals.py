"""Wells, bonds and swaps that have no meaning get status 2, with the place and the cause."""

import pytest

PAIR = "t_end = 1\nbox.size = [9, 9]\nspecies.positions = [[1, 1], [2, 1], [5, 5]]\n"
BOND = "bond = [{ pairs = [[0, 1]], length = [0.9, 1.1] }]\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("collisions.well.range = 4.6", "half the box's shortest periodic side"),
        ("pair = [{ species = [0, 0], steps = [[5, -1], [2, 1]] }]", "half the box's shortest periodic side"),
        ("collisions.steps = [[1.2, -1], [1.5, -2]]", "from the outermost inwards"),
        ("collisions.steps = [[1.5]]", "a range and the energy"),
        ("collisions.well.range = 1", "collisions.well.range"),
        ("bond = [{ pairs = [[0, 2]], length = [0.9, 1.1] }]", "particles 0 and 2 is 5.65"),
        ("bond = [{ pairs = [[0, 1]], length = [1, 1] }]", "needs some play"),
        ("bond = [{ pairs = [[0, 1]], length = [1, 5] }]", "half the box's shortest periodic side"),
        ("bond = [{ pairs = [[0, 3]], length = [0.9, 1.1] }]", "from 0 to 2"),
        ("bond = [{ pairs = [[0, 1]], length = [0.9, 1.1] }, { pairs = [[1, 0]], length = [1, 2] }]", "a bond already"),
        ("species.chain.length = 2", "multiple of the length"),
        ("swap = {}", "all the balls are alike"),
    ],
)
def test_a_bad_line_is_refused_with_its_number(carom, line, cause):
    message = carom("run", carom.write(PAIR + line), status=2).stderr
    assert "case.toml:4" in message
    assert cause in message


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("collisions = { well = {}, sleep = true }", "a sleeper passes no force on"),
        (BOND + 'box.boundary = "walls"\nwall = [{ side = "x+", absorbs = true }]', "a bond cannot break"),
        (BOND + "analysis.contacts = {}", "analysis.contacts"),
        ("analysis.chains = {}", "needs bonds"),
    ],
)
def test_a_combination_without_meaning_is_refused(carom, lines, cause):
    assert cause in carom("run", carom.write(PAIR + lines), status=2).stderr


@pytest.mark.parametrize(
    ("key", "text", "cause"),
    [
        ("bond = { length = [0.9, 1.1], file = 'list.csv' }", "0,1\n1,2\n", "particles 1 and 2 is 5 long"),
        ("bond = { length = [0.9, 1.1], file = 'list.csv' }", "0,1\n1.5,2\n", "a whole number"),
        ("species.radius.file = 'list.csv'", "0.5\n-1\n0.5\n", "a positive number"),
        ("species.radius.file = 'list.csv'", "id,radius\nTotal,1.5\n", "sums up the others"),
    ],
)
def test_a_bad_row_of_a_list_is_refused_with_its_line(carom, key, text, cause):
    carom.write(text, "list.csv")
    message = carom("run", carom.write(PAIR + key), status=2).stderr
    assert "list.csv:2" in message
    assert cause in message
