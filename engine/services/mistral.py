"""What Heat refuses in Mistral's types beyond their schemas."""

from ..resources.rules import each, exactly_one, forbids, needs, refuse, where

RULES = {
    "OS::Mistral::CronTrigger": (needs("pattern", "first_time"),),
    "OS::Mistral::Workflow": (
        where("type", ("reverse",), lambda p: needs("task_name")(p.part("params"))),
        where("type", ("direct",), each("tasks", forbids("requires", even_blank=True))),
        each(
            "tasks",
            exactly_one("action", "workflow"),
            refuse(
                "concurrency",
                "'concurrency' needs 'with_items'",
                lambda task: task.has("concurrency") and not task.has("with_items"),
            ),
        ),
    ),
}

STARTERS = {
    "OS::Mistral::CronTrigger": {"pattern": "0 * * * *"},
    "OS::Mistral::Workflow": {"type": "direct", "tasks": [{"name": "first", "action": "std.noop"}]},
}
