"""The pages and dialogs of the screen."""
