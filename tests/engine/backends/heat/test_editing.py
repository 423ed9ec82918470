"""Edits of the template of a stack that Heat owns."""

from stackview.engine import Inputs

TEXT = "heat_template_version: 2021-04-16\nresources:\n  net: {type: OS::Neutron::Net}\n"


def test_an_edit_that_needs_a_move_warns_that_heat_starts_anew(heat, engine, tmp_path):
    heat.add("shop", TEXT)
    draft = engine.editing.open(Inputs(tmp_path / "shop.yaml", text=TEXT), "shop")
    warning = "Heat cannot record a move, so the next apply deletes net and starts anew."
    for edit in (draft.rename("net", "a"), draft.make_group("net", 2), draft.extract(["net"], "a")):
        assert (edit.moves, edit.breaks) == ((), (warning,))
