"""Turns objects that exist already into the resources of a stack, without changing them."""
