"""The Build tab: a template or a manifest, edited beside its graph."""

from .page import BuildPage as BuildPage
