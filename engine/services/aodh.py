"""Aodh, the alarm service. Its types are only validated."""

STARTERS = {"OS::Aodh::CompositeAlarm": {"composite_rule": {"operator": "or", "rules": [{}, {}]}}}
