"""Declares the kind by which a real Heat is asked which of its stacks owns an object."""

from ...clouds import ObjectKind, Rest

ObjectKind("heat.heat_resource", Rest(""))
