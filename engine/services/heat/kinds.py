"""Declares the object kind for Heat's resources, used to find which Heat stack owns an object."""

from ...clouds import ObjectKind, Rest

ObjectKind("heat.heat_resource", Rest(""))
