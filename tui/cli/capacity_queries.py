"""The commands `stackview capacity candidates` and `stackview capacity explain`."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import click

from stackview.engine import Capacity, FitAnswer, Refused, describe_allocation, describe_amount

from ..wording import format_place
from .capacity_output import (
    fleet_option,
    guest_options,
    open_view,
    print_source,
    with_readable_claim,
    zone_option,
)
from .failures import REFUSED
from .options import combine_options, open_engine
from .output import print_error, print_json, print_line, print_table

_ORDER = "stackview.option_order"
_GROUP_FLAGS = {
    "--group": ("SUFFIX", "Start a request group, to which the flags after it belong."),
    "--resource": ("CLASS=N", "Ask for this amount, such as VCPU=4."),
    "--required": ("TRAIT[,TRAIT]", "Require this trait, or any one of several."),
    "--forbidden": ("TRAIT", "Forbid this trait."),
    "--member-of": ("NAME[,NAME]", "Require this aggregate, or any one of several."),
    "--aggregate-uuid": ("UUID", "Require this aggregate. Repeat it to allow any one of several."),
}


class _OrderedCommand(click.Command):
    """A command that records the order of its options, which `--group` needs and Click loses."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _, _, order = self.make_parser(ctx).parse_args(list(args))
        ctx.meta[_ORDER] = [parameter.name for parameter in order]
        return super().parse_args(ctx, args)


_query_flags = combine_options(
    *(
        click.option(flag, multiple=True, metavar=metavar, help=text)
        for flag, (metavar, text) in _GROUP_FLAGS.items()
    ),
    click.option(
        "--group-policy",
        type=click.Choice(["none", "isolate"]),
        help="Say whether groups may share a provider. By default they may.",
    ),
)


def _query_from_flags(group_policy: str | None, **flags: Sequence[str]) -> list[str]:
    """Translate osc-placement's flags into a Placement query string.

    Return it as a one-item list, or return an empty list if no flag was given.
    """
    values = {name: iter(given) for name, given in flags.items()}
    pairs: list[tuple[str, str]] = []
    resources = defaultdict(list)
    aggregates = defaultdict(list)
    suffix = ""
    for name in click.get_current_context().meta[_ORDER]:
        value = next(values[name]) if name in values else ""
        if name == "group":
            suffix = value
        elif name == "resource":
            resources[f"resources{suffix}"].append(value.replace("=", ":"))
        elif name == "required":
            pairs.append((f"required{suffix}", f"in:{value}" if "," in value else value))
        elif name == "forbidden":
            pairs += [(f"required{suffix}", f"!{trait}") for trait in value.split(",")]
        elif name == "member_of":
            pairs.append((f"member_of{suffix}", f"in:{value}"))
        elif name == "aggregate_uuid":
            aggregates[f"member_of{suffix}"].append(value)
    pairs += [(key, f"in:{','.join(names)}") for key, names in aggregates.items()]
    if not any(flags.values()) and not group_policy:
        return []
    for group in flags["group"] or [""]:
        if f"resources{group}" not in resources:
            raise click.UsageError(f"{f'group {group}' if group else 'a query'} needs a --resource")
    pairs[:0] = [(key, ",".join(items)) for key, items in resources.items()]
    if group_policy or flags["group"]:
        pairs.append(("group_policy", group_policy or "none"))
    return [urlencode(pairs, safe=":,!")]


@click.command(cls=_OrderedCommand)
@click.argument("queries", metavar="[QUERY]...", nargs=-1)
@fleet_option
@click.option(
    "--limit",
    type=click.IntRange(1, 10**18),
    metavar="N",
    help="List at most N candidates for each query.",
)
@_query_flags
def candidates(
    queries: Sequence[str], fleet: Path | None, limit: int | None, as_json: bool, **flags: Any
) -> None:
    """List the ways in which Placement could allocate a request.

    A QUERY is Placement's query string, with names in place of UUIDs. It may have resources,
    required, member_of and in_tree, each with or without a suffix, and group_policy, same_subtree,
    root_required and limit. The flags are those of osc-placement, and make one more query.

    A bad query does not stop the others, but the command then exits 2.

    \b
    stackview capacity candidates 'resources=VCPU:2&required=HW_CPU_X86_AVX2'
    stackview capacity candidates --resource VCPU=2 --resource MEMORY_MB=4096
    """
    asked = [*queries, *_query_from_flags(**flags)]
    if not asked:
        raise click.UsageError("give a QUERY or --resource, as in --resource VCPU=2")
    capacity = open_engine().capacity
    source = capacity.reader() if fleet is None and capacity.is_remote else open_view(fleet)
    refused = False
    for query in asked:
        if len(asked) > 1 and not as_json:
            print_line(query, bold=True)
        try:
            found = source.candidates(query, limit)
            if as_json:
                print_json({"candidates": list(found)})
                continue
            count = 0
            for candidate in found:
                count += 1
                print_line(describe_allocation(candidate))
            if not count:
                _print_answer(source.explain(query))
        except Refused as error:
            refused = True
            if as_json:
                print_json({"error": str(error)})
            else:
                print_error(error)
    if refused:
        click.get_current_context().exit(REFUSED)


@click.command(cls=_OrderedCommand)
@click.argument("subject", metavar="[FLAVOR | QUERY]", required=False)
@fleet_option
@zone_option
@guest_options
@click.option(
    "--nearest",
    type=click.IntRange(0),
    default=5,
    metavar="N",
    help="List this many of the hosts that come nearest. The default is 5.",
)
@_query_flags
def explain(
    subject: str | None,
    fleet: Path | None,
    zone: str | None,
    image: str | None,
    ports: Sequence[str],
    nearest: int,
    as_json: bool,
    **flags: Any,
) -> None:
    """Say why a flavor or a query fits on some hosts and not on others.

    It counts the hosts that each rule removes, and shows what the nearest misses lack in each NUMA
    cell. It exits 2 if Nova would refuse the flavor, as with an image that conflicts with it.

    \b
    stackview capacity explain c8.pinned
    stackview capacity explain vnf.large --image dpdk --port core:direct
    stackview capacity explain resources=PGPU:1
    """
    asked = _query_from_flags(**flags) + ([] if subject is None else [subject])
    if len(asked) != 1:
        raise click.UsageError("give one of a FLAVOR, a QUERY, or --resource and its like")
    view = open_view(fleet, Capacity.detail_for(asked[0]))
    answer = view.explain(asked[0], zone, nearest, image=image, ports=ports)
    if as_json:
        print_json(with_readable_claim(answer))
    else:
        print_source(view)
        _print_answer(answer)


def _print_answer(answer: FitAnswer) -> None:
    explanation = answer.explanation
    doubtful, hosts = sum(explanation.unknown.values()), f"of {explanation.hosts} hosts"
    if explanation.verdict == "unknown":
        print_line(f"unknown: {answer.subject} may fit on {doubtful} {hosts}", bold=True)
    else:
        more = f"; unknown on {doubtful} more" * bool(doubtful)
        print_line(f"{answer.subject} fits on {explanation.fitting} {hosts}{more}", bold=True)
    if answer.example:
        print_line(f"First choice: {describe_allocation(answer.example)}")
    for note in answer.notes:
        if not any(note in reasons for reasons in explanation.unknown):
            print_line(f"Note: {note}")
    for heading, counts in (
        ("UNKNOWN BECAUSE", explanation.unknown),
        ("REMOVED BY", explanation.removed),
    ):
        if counts:
            print_line()
            print_table((heading, "HOSTS"), counts.items())
    if explanation.nearest:
        print_line()
        print_line("NEAREST MISSES", bold=True)
    for miss in explanation.nearest:
        print_line(f"{miss.host}: {miss.reason}")
        for part in miss.shortfalls:
            if part.provider != miss.host:
                needed, free, short = (
                    describe_amount(part.resource_class, amount)
                    for amount in (part.needed, part.free, part.short)
                )
                where = part.provider if part.cell is None else format_place(miss.host, [part.cell])
                print_line(f"  {where}: {free} free of the {needed} needed, short by {short}")
