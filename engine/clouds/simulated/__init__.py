"""The local cloud: a model that boots nothing but keeps real books."""
