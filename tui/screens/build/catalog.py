"""Build's use of the catalog: adding a resource or a blueprint, and describing a type."""

from dataclasses import dataclass, replace
from functools import partial

from stackview.engine import Blueprint, TemplateDraft, TemplateEdit, TypeDetail, TypeSummary

from ... import render
from ...actions import Action, declare, shared
from ...wording import clean
from ..dialogs import Notice, Option
from .drafts import Answers, Drafts, EditRequest, MakeEdit
from .form_actions import FormActions
from .pickers import RankedPick

# The types that are listed first, with the words by which a newcomer would look for them.
_COMMON = {
    "OS::Nova::Server": "a virtual machine, or instance",
    "OS::Neutron::Net": "a network",
    "OS::Neutron::Subnet": "a network's range of addresses",
    "OS::Neutron::Port": "a server's place on a network",
    "OS::Neutron::Router": "joins subnets, and leads outside",
    "OS::Neutron::RouterInterface": "joins a subnet to a router",
    "OS::Neutron::SecurityGroup": "a firewall for ports",
    "OS::Neutron::SecurityGroupRule": "lets some traffic in",
    "OS::Neutron::FloatingIP": "a public address",
    "OS::Cinder::Volume": "a disk",
    "OS::Cinder::VolumeAttachment": "attaches a disk to a server",
    "OS::Nova::KeyPair": "a key for SSH",
    "OS::Heat::ResourceGroup": "several of the same",
    "OS::Octavia::LoadBalancer": "spreads traffic over servers",
}


@dataclass(eq=False)
class CatalogActions:
    """Adds resources and blueprints to the text, and describes the selected resource's type."""

    drafts: Drafts
    form: FormActions
    enabled: bool = False

    ACTIONS = declare(
        "build",
        Action("add", "a", "add", "Add a resource from the catalog", 2, "add", "[TYPE]"),
        Action("blueprint", "b", "blueprint", "Add a wired set of resources", 2, "blueprint"),
        shared("describe", "Show what this resource's type takes", footer=31),
    )

    def can_describe(self) -> bool:
        return self.can_add() and self.drafts.workspace.graph.selected is not None

    def action_describe(self) -> None:
        from ..types import type_lines

        def show(detail: TypeDetail) -> None:
            Notice(render.short_file(name), partial(type_lines, detail, ())).open()

        jobs, graph = self.drafts.jobs, self.drafts.workspace.graph
        part, environments = (
            graph.part(str(graph.selected)),
            self.drafts.context.inputs.environments,
        )
        name = part.template or part.type
        jobs.ask(partial(jobs.app.engine.describe_type, name, environments), show)

    def can_add(self) -> bool:
        return self.drafts.context.kind == "template"

    can_blueprint = can_add

    def action_add(self, type_name: str) -> None:
        """Add a resource after the one at the cursor. Without `type_name`, ask for its type."""

        def pick(rows: list[TypeSummary]) -> None:
            places = {name: place for place, name in enumerate(_COMMON)}
            rows = [row for row in rows if row.status not in ("hidden", "removed")]
            rows.sort(key=lambda r: (not r.creatable, r.name.startswith("AWS::"), r.name))
            rows.sort(key=lambda r: places.get(r.name, len(places)))
            options = [
                Option(
                    *(r.name, clean(r.name)),
                    _COMMON.get(r.name, "") if r.creatable else "validates only",
                )
                for r in rows
            ]
            RankedPick("Add a resource", options).open(self.action_add)

        def add(draft: TemplateDraft, answers: Answers) -> TemplateEdit:
            edit = draft.add(type_name, row=row, answers=answers)
            return replace(edit, notes=(f"Added {edit.name}.", *edit.notes))

        jobs, row = self.drafts.jobs, self.drafts.workspace.area.row
        if type_name:
            self._add(f"Add {type_name}", add)
        else:
            environments = self.drafts.context.inputs.environments
            jobs.ask_first(partial(jobs.app.engine.types, environments), pick)

    def action_blueprint(self) -> None:
        def insert(blueprint: Blueprint) -> None:
            title = f"Add {blueprint.name}"
            self._add(title, lambda draft, answers: draft.insert(blueprint, answers=answers))

        def pick(found: list[Blueprint]) -> None:
            options = [
                Option(
                    one, clean(one.name), "yours: " * (not one.built_in) + clean(one.description)
                )
                for one in found
            ]
            RankedPick("Add a blueprint", options).open(insert)

        jobs = self.drafts.jobs
        jobs.ask_first(lambda: jobs.app.engine.editing.blueprints(), pick)

    def _add(self, title: str, make: MakeEdit) -> None:
        def then(edit: TemplateEdit) -> None:
            if missing := next((one for one in edit.missing if one.resource == edit.name), None):
                self.form.open(missing.resource or "", missing.path)
            else:
                self.form.follow_text()

        self.drafts.edit(EditRequest(title, make, then=then))
