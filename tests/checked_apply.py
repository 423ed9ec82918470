"""Applies a template, and verifies that the cloud then matches it."""

from bench import actions


def apply_and_check(world, template):
    """Apply a template, assert that nothing drifts or is left to plan, and return the stack."""
    stack = world.apply(template)
    check = world.run_check()
    assert check.succeeded, check.failure
    assert actions(world.preview(template, refresh=True)) == {}
    return stack
