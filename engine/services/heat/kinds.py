"""The one kind of object that is looked up in a real Heat."""

from ...clouds import ObjectKind, Rest

ObjectKind("heat.heat_resource", Rest(""))
