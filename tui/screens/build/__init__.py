"""The Build tab, where a template or a manifest is edited beside its graph."""

from .page import BuildPage as BuildPage
