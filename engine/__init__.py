"""The embedded engine. The names in `__all__` are public; each is imported when first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .advice.consolidate import plan_consolidation as plan_consolidation
    from .advice.control import DEFAULT_TIME_LIMIT as DEFAULT_TIME_LIMIT
    from .advice.control import SearchControl as SearchControl
    from .advice.control import SearchProgress as SearchProgress
    from .advice.drain import DrainMove as DrainMove
    from .advice.drain import DrainResult as DrainResult
    from .advice.drain import plan_drain as plan_drain
    from .advice.evacuator import server_moves as server_moves
    from .advice.exports import moves_as_csv as moves_as_csv
    from .advice.exports import moves_as_script as moves_as_script
    from .advice.moves import Batch as Batch
    from .advice.moves import Boot as Boot
    from .advice.moves import HostsToAdd as HostsToAdd
    from .advice.moves import Move as Move
    from .advice.moves import MovePlan as MovePlan
    from .advice.places import host_sets as host_sets
    from .advice.pools import ConcentratedPool as ConcentratedPool
    from .advice.resilience import Outage as Outage
    from .advice.resilience import Resilience as Resilience
    from .advice.resilience import check_resilience as check_resilience
    from .advice.rolling import RollingPlan as RollingPlan
    from .advice.rolling import plan_rolling as plan_rolling
    from .advice.room import plan_room as plan_room
    from .advice.room import plan_room_for as plan_room_for
    from .advice.room import view_for_room as view_for_room
    from .building.cloud_choices import CloudChoices as CloudChoices
    from .building.completion import Completer as Completer
    from .building.completion import CursorHelp as CursorHelp
    from .building.draft import TemplateDraft as TemplateDraft
    from .building.forecast import Forecast as Forecast
    from .building.views import Blueprint as Blueprint
    from .building.views import EditQuestion as EditQuestion
    from .building.views import MissingValue as MissingValue
    from .building.views import PropertyField as PropertyField
    from .building.views import ResourceForm as ResourceForm
    from .building.views import TemplateEdit as TemplateEdit
    from .building.views import ValueChoice as ValueChoice
    from .building.views import ValuePath as ValuePath
    from .capacity.coverage import Detail as Detail
    from .capacity.host_map import CellMap as CellMap
    from .capacity.host_map import DeviceGroup as DeviceGroup
    from .capacity.host_map import HostMap as HostMap
    from .capacity.host_map import Unit as Unit
    from .capacity.host_map import describe_claim as describe_claim
    from .capacity.host_map import describe_page_size as describe_page_size
    from .capacity.host_map import planned_key as planned_key
    from .capacity.planned import PlannedChange as PlannedChange
    from .capacity.report import Gauge as Gauge
    from .capacity.report import ProviderRow as ProviderRow
    from .capacity.report import Tile as Tile
    from .capacity.report import describe_allocation as describe_allocation
    from .capacity.service import Capacity as Capacity
    from .capacity.service import CapacityChange as CapacityChange
    from .capacity.view import FitAnswer as FitAnswer
    from .capacity.view import FleetView as FleetView
    from .importing.plan import ImportCandidate as ImportCandidate
    from .importing.plan import ImportCandidates as ImportCandidates
    from .importing.plan import ImportPlan as ImportPlan
    from .inventory.owners import ObjectOwner as ObjectOwner
    from .language.files import decode_file as decode_file
    from .language.files import read_bytes as read_bytes
    from .language.reader import parse_json as parse_json
    from .manifests.secret_detection import holds_secret as holds_secret
    from .model.atomic_write import write_atomically as write_atomically
    from .model.audit_views import ConsoleText as ConsoleText
    from .model.audit_views import SshCommand as SshCommand
    from .model.audit_views import StackComparison as StackComparison
    from .model.changes import Cause as Cause
    from .model.changes import Change as Change
    from .model.changes import Diff as Diff
    from .model.constraints import AllowedValues as AllowedValues
    from .model.constraints import Custom as Custom
    from .model.constraints import Length as Length
    from .model.constraints import Pattern as Pattern
    from .model.constraints import Range as Range
    from .model.errors import Busy as Busy
    from .model.errors import InvalidInput as InvalidInput
    from .model.errors import NoFit as NoFit
    from .model.errors import NotFound as NotFound
    from .model.errors import Problem as Problem
    from .model.errors import Refused as Refused
    from .model.errors import ResourceError as ResourceError
    from .model.errors import StackviewError as StackviewError
    from .model.errors import StalePlan as StalePlan
    from .model.errors import did_you_mean as did_you_mean
    from .model.errors import join_names as join_names
    from .model.fit import Fit as Fit
    from .model.fit import FitReason as FitReason
    from .model.fit import Usage as Usage
    from .model.inputs import Inputs as Inputs
    from .model.inputs import ManifestInputs as ManifestInputs
    from .model.log import debug_log as debug_log
    from .model.log import log_crash as log_crash
    from .model.plan import Plan as Plan
    from .model.plan_inputs import Observation as Observation
    from .model.plurals import counted as counted
    from .model.remedies import Remedy as Remedy
    from .model.schema import Property as Property
    from .model.schema import Schema as Schema
    from .model.sketch import Sketch as Sketch
    from .model.sketch import SketchNode as SketchNode
    from .model.type_views import Outcome as Outcome
    from .model.type_views import TypeDetail as TypeDetail
    from .model.type_views import TypeProperty as TypeProperty
    from .model.type_views import TypeSummary as TypeSummary
    from .model.values import Secret as Secret
    from .model.values import Unknown as Unknown
    from .model.views import Event as Event
    from .model.views import Failure as Failure
    from .model.views import Field as Field
    from .model.views import Form as Form
    from .model.views import Graph as Graph
    from .model.views import HeatReadStatus as HeatReadStatus
    from .model.views import Resource as Resource
    from .model.views import ResourceDetail as ResourceDetail
    from .model.views import Revision as Revision
    from .model.views import Stack as Stack
    from .model.views import StackSummary as StackSummary
    from .model.views import Validation as Validation
    from .placement import describe_amount as describe_amount
    from .placement import describe_amounts as describe_amounts
    from .placement.edits import ProviderEdit as ProviderEdit
    from .placement.topology_file import claim_document as claim_document
    from .placement.trial import Trial as Trial
    from .project.drift import DriftFinding as DriftFinding
    from .project.objects import ProjectObject as ProjectObject
    from .project.snapshot import ProjectSnapshot as ProjectSnapshot
    from .project.uses import Use as Use
    from .resources.contract import Consequence as Consequence
    from .resources.contract import ResourceType as ResourceType
    from .resources.step import Existing as Existing
    from .resources.step import Step as Step
    from .running.operation import Operation as Operation
    from .service import Engine as Engine
    from .services.nova.console_log import ConsoleLog as ConsoleLog
    from .settings import Preferences as Preferences
    from .store.operator_name import current_operator as current_operator
    from .store.saved_plans import is_saved_plan as is_saved_plan

_PUBLIC = {
    "model.changes": "Cause Change Diff",
    "model.constraints": "AllowedValues Custom Length Pattern Range",
    "model.errors": (
        "Busy InvalidInput NoFit NotFound Problem Refused ResourceError StackviewError StalePlan"
    ),
    "model.fit": "Fit FitReason",
    "model.inputs": "Inputs ManifestInputs",
    "model.plan": "Plan",
    "model.plan_inputs": "Observation",
    "model.schema": "Property Schema",
    "model.values": "Secret Unknown",
    "model.views": (
        "Event Failure Graph Resource ResourceDetail Revision Stack StackSummary Validation"
    ),
    "resources.contract": "Consequence ResourceType",
    "resources.step": "Existing Step",
    "running.operation": "Operation",
    "service": "Engine",
}
# The screen and the command need these too. They are not in `__all__`, and may change.
_FOR_THE_SCREEN = {
    "building.cloud_choices": "CloudChoices",
    "building.completion": "Completer CursorHelp",
    "building.draft": "TemplateDraft",
    "building.forecast": "Forecast",
    "building.views": (
        "Blueprint EditQuestion MissingValue PropertyField ResourceForm TemplateEdit ValueChoice "
        "ValuePath"
    ),
    "advice.control": "DEFAULT_TIME_LIMIT SearchControl SearchProgress",
    "advice.exports": "moves_as_csv moves_as_script",
    "advice.moves": "Batch Boot HostsToAdd Move MovePlan",
    "advice.room": "view_for_room plan_room plan_room_for",
    "advice.consolidate": "plan_consolidation",
    "advice.drain": "DrainMove DrainResult plan_drain",
    "advice.evacuator": "server_moves",
    "advice.places": "host_sets",
    "advice.pools": "ConcentratedPool",
    "advice.resilience": "Outage Resilience check_resilience",
    "advice.rolling": "RollingPlan plan_rolling",
    "capacity.coverage": "Detail",
    "capacity.host_map": (
        "CellMap DeviceGroup HostMap Unit describe_claim describe_page_size planned_key"
    ),
    "capacity.planned": "PlannedChange",
    "capacity.report": "Gauge ProviderRow Tile describe_allocation",
    "capacity.service": "Capacity CapacityChange",
    "capacity.view": "FitAnswer FleetView",
    "importing.plan": "ImportCandidate ImportCandidates ImportPlan",
    "inventory.owners": "ObjectOwner",
    "language.files": "decode_file read_bytes",
    "language.reader": "parse_json",
    "manifests.secret_detection": "holds_secret",
    "model.atomic_write": "write_atomically",
    "model.audit_views": "StackComparison ConsoleText SshCommand",
    "model.errors": "did_you_mean join_names",
    "model.fit": "Usage",
    "model.log": "debug_log log_crash",
    "model.plurals": "counted",
    "model.remedies": "Remedy",
    "model.sketch": "Sketch SketchNode",
    "model.type_views": "Outcome TypeDetail TypeProperty TypeSummary",
    "model.views": "Field Form HeatReadStatus",
    "placement": "describe_amount describe_amounts",
    "placement.edits": "ProviderEdit",
    "placement.topology_file": "claim_document",
    "placement.trial": "Trial",
    "services.nova.console_log": "ConsoleLog",
    "project.drift": "DriftFinding",
    "project.objects": "ProjectObject",
    "project.snapshot": "ProjectSnapshot",
    "project.uses": "Use",
    "settings": "Preferences",
    "store.operator_name": "current_operator",
    "store.saved_plans": "is_saved_plan",
}
_MODULE_OF = {
    name: module
    for module, names in (*_PUBLIC.items(), *_FOR_THE_SCREEN.items())
    for name in names.split()
}

if not TYPE_CHECKING:
    __all__ = sorted(" ".join(_PUBLIC.values()).split())

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
