"""Every public name in the adapters for Heat's plans overrides one in its contract.

Otherwise a rename in the contract would leave a method that nothing calls.
"""

import pytest

from stackview.engine import ResourceType
from stackview.engine.backends.heat.lenient_cloud import LenientCloud
from stackview.engine.backends.heat.types import HeatTypes, SchemaOnlyHeatType, _RunByHeat
from stackview.engine.clouds import Cloud
from stackview.engine.resources.registry import TypeRegistry


@pytest.mark.parametrize(
    ("adapter", "contract"),
    [
        (LenientCloud, Cloud),
        (_RunByHeat, ResourceType),
        (SchemaOnlyHeatType, ResourceType),
        (HeatTypes, TypeRegistry),
    ],
)
def test_every_public_name_of_an_adapter_overrides_one_of_its_contract(adapter, contract):
    public = {name for name in vars(adapter) if not name.startswith("_")}
    assert public and public <= set(dir(contract))
