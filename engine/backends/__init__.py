"""One interface to a stack, whether it is from a template, from a manifest or owned by Heat."""
