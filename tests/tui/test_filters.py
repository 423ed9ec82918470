"""A filter that matches nothing selects nothing, and clearing it brings the selection back."""

from bench import hot, probe
from screen_support import terminal

NO_MATCH = "No match."


async def test_a_filter_without_a_match_shows_no_details_and_acts_on_nothing(bench):
    for name in ("alpha", "beta", "gamma"):
        bench.apply(hot({"first": probe(), "second": probe(), "third": probe()}), name=name)
    async with terminal(bench.engine) as screen:

        async def filter_by(text, within):
            await screen.type(f"/{text}")
            await screen.press("enter")
            await screen.see(NO_MATCH, within=within)

        await screen.see("alpha · CREATE_COMPLETE")
        await screen.press("j")
        await screen.see("beta · CREATE_COMPLETE")
        # On its way to no match, the filter passes over gamma.
        await filter_by("gx", "#stacks")
        await screen.gone("CREATE_COMPLETE")
        await screen.press("D", "p", "T", "c", "escape")
        await screen.see("beta · CREATE_COMPLETE", "Stacks 3")

        await screen.press("enter", "j")
        await screen.see("─ second ─", within="#detail")
        await filter_by("thx", "#tree")
        await screen.gone("CREATE_COMPLETE", within="#detail")
        await screen.command("forget")
        await screen.until(lambda: "'forget' does not apply" in "".join(screen.app._warned))
        await screen.press("escape", "T", "D", "c", "escape")
        await screen.see("─ second ─", within="#detail")
        assert not screen.app.clipboard

        # A match that was chosen with enter stays selected.
        await screen.type("/third")
        await screen.press("enter", "escape")
        await screen.see("first", "─ third ─")

        await screen.press("n", "j")
        await screen.see("─ pinned-workers ─", "Parameters", within="#about")
        await filter_by("zzz", "#sources")
        await screen.gone("Parameters", within="#about")
        await screen.press("enter", "escape")
        await screen.see("─ pinned-workers ─", within="#about")

        await screen.press("escape", "4")
        await screen.see("can be created")
        await screen.press("j", "j")
        selected = screen.app.screen.query_one("#types").selected
        await filter_by("zzz", "#types")
        await screen.press("a", "escape")
        await screen.see(f"─ {selected} ─", within="#type")
