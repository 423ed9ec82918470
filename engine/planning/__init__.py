"""The planner: decides what a stack needs and whether that fits. It writes nothing.

Start reading at `planner.make_plan`. It walks a `StackTree`, asks `decision.decide` about each
resource, and gives the answers to a `PlanBuilder`. `previews` calls it for each command.
"""
