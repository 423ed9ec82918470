"""Declares the object kind for EC2 credentials. Their secret keys are sent, and never read back."""

from ...clouds import ObjectKind, Rest

CREDENTIAL = ObjectKind(
    "keystone.credential",
    Rest("/credentials", update=None, free_ids=True),
    references={"user_id": "user"},
    deleted_with=["user_id"],
).key
