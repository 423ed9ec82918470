"""Builds a three-tier stack in Build by keys, for the tests that use its file."""

import re

# The words are typed, and what is in angle brackets is one key.
THREE_TIERS = {
    "a network with a router": "bnet<enter>",
    "a load-balanced web group, of the flavor that is offered": "bload<enter><enter>",
    "a security group for the other tiers": "asec<enter>",
    "with a rule": "arule<enter><enter>",
    "an application server, made a group of three": "aserver<enter><enter>rapp<enter>*3<enter>",
    "a database server": "aserver<enter><enter>rdb<enter>",
    "of a larger flavor": "mj<enter>large<enter><escape>",
    "with a volume, which is offered": "aattach<enter><enter>",
    "a floating IP for the load balancer": "afloat<enter>bal<enter>",
    "saved": "<ctrl+s>",
}


async def keys(screen, script):
    """Press the keys of a script, without waiting for the screen, and return their number."""
    found = [name or letter for name, letter in re.findall(r"<(.+?)>|(.)", script)]
    for key in found:
        screen.send(key)
    await screen.pilot.pause(0)
    return len(found)


async def build_three_tiers(screen):
    pressed = await keys(screen, "".join(THREE_TIERS.values()))
    await screen.see("─ shop.yaml ─", "floating_ip", "✔ valid")
    return pressed
