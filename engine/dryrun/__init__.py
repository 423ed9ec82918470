"""Carries a plan out on a throw-away copy of the cloud, and reports what happened.

A step that fails makes the plan `no-fit`, which `--force` overrides because the copy is only a
model. The verdict is `unknown` instead if the step might succeed in the apply: it needs a value of
a resource that the dry run leaves out, it races with another step, or part of the cloud could not
be read. Harm to an object on the side becomes an effect of the change that causes it, or a refusal
if the object is protected, retained, kept or another stack's.
"""
