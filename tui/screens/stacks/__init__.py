"""The Stacks tab: the stacks, the selected one's resources and events, and actions on them."""

from .page import StacksPage as StacksPage
