"""`stackview validate` and `graph`: the commands that inspect a template without a cloud."""

from collections.abc import Iterator

import click

from stackview.engine import (
    Graph,
    Inputs,
    ManifestInputs,
    NotFound,
    Problem,
    Refused,
    Validation,
    counted,
    did_you_mean,
)

from ..wording import clean
from .failures import REFUSED
from .manifests import manifest_options
from .options import has_inputs, input_options, open_engine
from .output import Styled, print_error, print_json, print_line, print_lines, table, warn
from .trees import other_parents_note, tree_rows


@click.command()
@input_options
@manifest_options
def validate(inputs: Inputs, manifest: ManifestInputs | None, as_json: bool) -> None:
    """Check a template or a manifest, and report every error with its file and line.

    No cloud is asked, so a missing image or a lack of room is found only by `stackview preview`. It
    exits 2 if there is an error.

    \b
    stackview validate -t shop.yaml -e production.yaml
    stackview validate -f setup.yaml
    """
    try:
        found = open_engine().validate(manifest or inputs)
    except Refused as error:
        found = Validation([Problem(str(error))], [])
    if as_json:
        print_json({"valid": found.valid, "errors": found.errors, "warnings": found.warnings})
    else:
        warn(found.warnings)
        for problem in found.errors:
            print_error(problem)
        if found.valid:
            file = manifest.file if manifest else inputs.template
            suffix = f", with {counted(len(found.warnings), 'warning')}" * bool(found.warnings)
            print_line([Styled("✔ ", "green"), f"{file} is valid{suffix}"])
    if not found.valid:
        click.get_current_context().exit(REFUSED)


@click.command()
@click.argument("name", required=False)
@input_options
@click.option(
    "--reverse", is_flag=True, help="Reverse every edge, which gives the order of a delete."
)
@click.option(
    "--from", "start", metavar="RESOURCE", help="Show only this resource and all that use it."
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["tree", "dot", "mermaid", "json"]),
    help="Choose the format. The default is a tree.",
)
def graph(
    name: str | None,
    inputs: Inputs,
    reverse: bool,
    start: str | None,
    form: str | None,
    as_json: bool,
) -> None:
    """Show how the resources of the stack NAME, or of a template, depend on each other.

    The tree draws each top-level resource once, below one that it uses, and names the others beside
    it.

    \b
    stackview graph shop --from subnet
    stackview graph -t shop.yaml --format dot | dot -Tsvg > shop.svg
    """
    if has_inputs(inputs) if name else not inputs.template:
        raise click.UsageError("give either a stack's NAME, or -t FILE and its inputs")
    if as_json and form not in (None, "json"):
        raise click.UsageError(f"--json does not go with --format {form}")
    engine = open_engine()
    found = engine.graph(name or inputs)
    if start is not None:
        if name and start not in found.resources:
            start = engine.describe(name, start).resource.path
        found = _subgraph(found, start)
    if reverse:
        flipped = [(required, requirer) for requirer, required in found.edges]
        found = Graph(dict(reversed(list(found.resources.items()))), flipped)
    if as_json or form == "json":
        print_json({"resources": list(found.resources), "edges": found.edges})
    elif form in ("dot", "mermaid"):
        print_lines(_dot_lines(found) if form == "dot" else _mermaid_lines(found))
    else:
        _print_tree(found, "used by" if reverse else "uses")


def _dependencies(graph: Graph) -> dict[str, list[str]]:
    needs: dict[str, list[str]] = {name: [] for name in graph.resources}
    for requirer, required in graph.edges:
        needs[requirer].append(required)
    return needs


def _subgraph(graph: Graph, start: str) -> Graph:
    """Return the part of a graph that has `start` and all that depend on it."""
    if start not in graph.resources:
        hint = did_you_mean(start, graph.resources)
        raise NotFound(f"the graph has no top-level resource '{start}'{hint}")
    kept = {start}
    for name, needs in _dependencies(graph).items():
        if not kept.isdisjoint(needs):
            kept.add(name)
    return Graph(
        {name: kind for name, kind in graph.resources.items() if name in kept},
        [edge for edge in graph.edges if kept.issuperset(edge)],
    )


def _print_tree(graph: Graph, relation: str) -> None:
    parents = _dependencies(graph)
    rows = [
        (
            [Styled(guides, "dim"), name],
            Styled(graph.resources[name], "dim"),
            other_parents_note(relation, others, parents[name]),
        )
        for name, guides, others in tree_rows(parents)
    ]
    print_lines(table(rows) or ["There are no resources."])


def _dot_lines(graph: Graph) -> Iterator[str]:
    def escaped(text: str) -> str:
        return clean(text).replace("\\", "\\\\").replace('"', '\\"')

    yield "digraph stack {"
    yield "  node [shape=box];"
    for name, kind in graph.resources.items():
        # Graphviz reads HTML entities in a label.
        label = f"{escaped(name)}\\n{escaped(kind)}".replace("&", "&amp;")
        yield f'  "{escaped(name)}" [label="{label}"];'
    for tail, head in graph.edges:
        yield f'  "{escaped(tail)}" -> "{escaped(head)}";'
    yield "}"


def _mermaid_lines(graph: Graph) -> Iterator[str]:
    def escaped(text: str) -> str:
        return "".join(c if c.isalnum() or c in " _-.:/" else f"#{ord(c)};" for c in clean(text))

    # Names cannot be ids: `end`, for one, is a keyword.
    ids = {name: f"n{number}" for number, name in enumerate(graph.resources)}
    yield "flowchart TD"
    for name, kind in graph.resources.items():
        yield f'  {ids[name]}["{escaped(name)}<br>{escaped(kind)}"]'
    for tail, head in graph.edges:
        yield f"  {ids[tail]} --> {ids[head]}"
