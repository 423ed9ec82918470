"""The formatting that the command and the screen share."""

import pytest

from stackview.tui import wording


def test_clean_keeps_text_and_drops_control_characters():
    text = "[web.0] é 日本\x1b[31m\x1b]8;;http://x\x1b\\\x00\r\nnext"
    assert wording.clean(text) == "[web.0] é 日本 next"
    assert wording.clean(text, lines=True) == "[web.0] é 日本\nnext"


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(0.42, "0.4s"), (9.97, "10s"), (59.7, "1m 00s"), (7800, "2h 10m"), (273600, "3d 4h")],
)
def test_durations(seconds, words):
    assert wording.format_duration(seconds) == words


def test_values_keep_their_types_apart():
    value = {"a": ["1", 1, True, None], "b": {"unknown": True}, "c": "******"}
    words = '{a: ["1", 1, true, (none)], b: (known after apply), c: ******}'
    assert wording.format_value(value) == words


def test_every_state_has_a_glyph_of_its_own():
    actions = ("INIT", "CREATE", "SUSPEND", "ROLLBACK", "DELETE")
    states = [*(f"{action}_COMPLETE" for action in actions), "CHECK_FAILED", "UPDATE_IN_PROGRESS"]
    assert len(set(map(wording.state_glyph, states))) == len(states)
