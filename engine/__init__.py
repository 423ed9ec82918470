"""The embedded engine. The names in `__all__` are public; each is imported when first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .capacity import Capacity as Capacity
    from .capacity import CapacityChange as CapacityChange
    from .language.files import decode_file as decode_file
    from .language.files import read_bytes as read_bytes
    from .language.reader import parse_json as parse_json
    from .language.secret_files import holds_secret as holds_secret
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
    from .model.errors import listed as listed
    from .model.inputs import Inputs as Inputs
    from .model.inputs import ManifestInputs as ManifestInputs
    from .model.log import debug_log as debug_log
    from .model.log import log_crash as log_crash
    from .model.plan import Cause as Cause
    from .model.plan import Change as Change
    from .model.plan import Diff as Diff
    from .model.plan import Fit as Fit
    from .model.plan import Observation as Observation
    from .model.plan import Plan as Plan
    from .model.plan import Usage as Usage
    from .model.right_of_way import right_of_way as right_of_way
    from .model.schema import Property as Property
    from .model.schema import Schema as Schema
    from .model.sketch import Sketch as Sketch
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
    from .model.views import Freshness as Freshness
    from .model.views import Graph as Graph
    from .model.views import Resource as Resource
    from .model.views import ResourceDetail as ResourceDetail
    from .model.views import Revision as Revision
    from .model.views import Stack as Stack
    from .model.views import StackSummary as StackSummary
    from .model.views import Validation as Validation
    from .model.writing import write_whole as write_whole
    from .placement import describe_amount as describe_amount
    from .placement.coverage import Detail as Detail
    from .placement.edits import ProviderEdit as ProviderEdit
    from .placement.usage import Gauge as Gauge
    from .placement.usage import ProviderRow as ProviderRow
    from .placement.usage import Tile as Tile
    from .placement.usage import describe_allocation as describe_allocation
    from .placement.view import Answer as Answer
    from .placement.view import FleetView as FleetView
    from .resources.contract import Consequence as Consequence
    from .resources.contract import ResourceType as ResourceType
    from .resources.step import Existing as Existing
    from .resources.step import Step as Step
    from .running.operation import Operation as Operation
    from .service import Engine as Engine
    from .settings import Preferences as Preferences

_PUBLIC = {
    "service": "Engine",
    "running.operation": "Operation",
    "model.errors": (
        "Busy InvalidInput NoFit NotFound Problem Refused ResourceError StackviewError StalePlan"
    ),
    "model.inputs": "Inputs ManifestInputs",
    "model.plan": "Cause Change Diff Fit Observation Plan",
    "model.views": (
        "Event Failure Graph Resource ResourceDetail Revision Stack StackSummary Validation"
    ),
    "model.constraints": "AllowedValues Custom Length Pattern Range",
    "model.schema": "Property Schema",
    "model.values": "Secret Unknown",
    "resources.contract": "Consequence ResourceType",
    "resources.step": "Existing Step",
}
# The screen and the command need these too. They are not in `__all__`, and may change.
_FOR_THE_SCREEN = {
    "capacity": "Capacity CapacityChange",
    "language.files": "decode_file read_bytes",
    "language.reader": "parse_json",
    "language.secret_files": "holds_secret",
    "model.errors": "did_you_mean listed",
    "model.log": "debug_log log_crash",
    "model.plan": "Usage",
    "model.right_of_way": "right_of_way",
    "model.sketch": "Sketch",
    "model.type_views": "Outcome TypeDetail TypeProperty TypeSummary",
    "model.views": "Field Form Freshness",
    "model.writing": "write_whole",
    "placement": "describe_amount",
    "placement.coverage": "Detail",
    "placement.edits": "ProviderEdit",
    "placement.usage": "Gauge ProviderRow Tile describe_allocation",
    "placement.view": "Answer FleetView",
    "settings": "Preferences",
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
