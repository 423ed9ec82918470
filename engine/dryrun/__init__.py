"""Carries a plan out on a throw-away copy of the cloud, and reports what happened."""
