"""Theme files, and the legibility of the built-in themes."""

from itertools import combinations
from math import dist

import pytest
from bench import hot, probe
from screen_support import terminal

from stackview.tui.theming import load_themes

TEXT_ROLES = ("text", "muted", "accent", "ok", "busy", "warn", "bad", "needs", "needed")
# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
SIGHTS = {
    "typical": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "protanopia": ((0.152, 1.053, -0.205), (0.115, 0.786, 0.099), (-0.004, -0.048, 1.052)),
    "deuteranopia": ((0.367, 0.861, -0.228), (0.280, 0.673, 0.047), (-0.012, 0.043, 0.969)),
    "tritanopia": ((1.256, -0.077, -0.179), (-0.078, 0.931, 0.148), (0.005, 0.691, 0.304)),
}
TO_XYZ = ((0.4339, 0.3762, 0.1899), (0.2126, 0.7152, 0.0722), (0.0177, 0.1095, 0.8728))


def times(matrix, vector):
    return [min(max(sum(a * b for a, b in zip(r, vector, strict=True)), 0), 1) for r in matrix]


def linear(colour):
    return [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour.normalized]


def contrast(one, other):
    """Return the contrast ratio of two colours, as WCAG defines it."""
    darker, lighter = sorted(times(TO_XYZ, linear(colour))[1] for colour in (one, other))
    return (lighter + 0.05) / (darker + 0.05)


def lab(colour, sight):
    seen = times(TO_XYZ, times(SIGHTS[sight], linear(colour)))
    x, y, z = (c ** (1 / 3) if c > 0.008856 else 7.787 * c + 16 / 116 for c in seen)
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


@pytest.mark.parametrize(
    ("name", "least"),
    [("dark", 4.5), ("light", 4.5), ("colour-blind-safe", 4.5), ("high-contrast", 7)],
)
def test_every_text_colour_can_be_read_on_every_background(tmp_path, name, least):
    of = load_themes(tmp_path)[0][name].colours
    faint = {
        (ink, surface): round(ratio, 2)
        for ink in TEXT_ROLES
        for surface in ("background", "surface", "selection")
        if (ratio := contrast(of[ink], of[surface])) < least
    }
    assert not faint


@pytest.mark.parametrize("sight", SIGHTS)
def test_the_colour_blind_tell_apart_what_stands_side_by_side(tmp_path, sight):
    of = load_themes(tmp_path)[0]["colour-blind-safe"].colours
    pairs = [*combinations(("ok", "busy", "warn", "bad", "muted"), 2), ("needs", "needed")]
    alike = {
        pair: round(gap)
        for pair in pairs
        if (gap := dist(*(lab(of[role], sight) for role in pair))) < 20
    }
    assert not alike


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_theme_of_ones_own_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "themes").mkdir()
    text = '# Café\r\nbackground: "#ffffff"\r\n\r\nbad: darkred\r\n'
    (tmp_path / "themes" / "mine.yml").write_bytes(text.encode(encoding))
    themes, warnings = load_themes(tmp_path)
    mine = themes["mine"].colours
    assert (warnings, mine["bad"].hex) == ([], "#8B0000")
    assert mine["text"] == themes["light"].colours["text"]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ('ok: red\nacent: "#fff"', "dark.yaml:2: 'acent' is not a role; did you mean 'accent'?"),
        ("ok: red\nbad: [red]", "dark.yaml:2: bad needs a colour in quotes"),
        ("ok: rgb(1,2,x)", "dark.yaml:1: ok needs a colour in quotes"),
        ("", "a theme gives colours to some of background"),
        ("[" * 8000, "dark.yaml"),
        ("#" * 9000, "larger than the limit"),
    ],
    ids=["role", "list", "colour", "empty", "deep", "large"],
)
def test_a_bad_theme_is_named_and_the_built_in_one_stays(bench, tmp_path, text, warning):
    bench.write("own/themes/dark.yaml", text)
    themes, (problem,) = load_themes(tmp_path / "own")
    assert warning in str(problem)
    assert themes == load_themes(tmp_path)[0]


async def test_no_color_leaves_only_greys(bench, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    bench.apply(hot({"only": probe()}))
    async with terminal(bench.engine, (120, 30)) as screen:
        await screen.see("✔ only")
        styles = [s.style for line in screen.app.screen._compositor.render_strips() for s in line]
    colours = {c.get_truecolor() for s in styles if s for c in (s.color, s.bgcolor) if c}
    assert colours and all(len(set(colour)) == 1 for colour in colours)
