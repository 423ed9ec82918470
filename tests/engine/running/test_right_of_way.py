"""A screen that claims the interpreter may slow an operation, and never stops it."""

from bench import actions, group, hot, probe

from stackview.engine import right_of_way


def test_an_operation_ends_under_a_claim_that_is_never_released(bench):
    template = hot({"workers": group(20, probe())})
    right_of_way.claim()
    try:
        assert bench.apply(template).status == "CREATE_COMPLETE"
        assert actions(bench.preview(template)) == {}
    finally:
        right_of_way.release()
