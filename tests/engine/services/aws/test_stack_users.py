"""CloudFormation's user and access key."""

import pytest
from bench import actions, attr, hot, ref, resource

from stackview.engine import InvalidInput

KEYS = hot(
    {
        "user": resource("AWS::IAM::User"),
        "key": resource("AWS::IAM::AccessKey", UserName=ref("user")),
    },
    outputs={
        "user": {"value": [ref("user"), attr("key", "UserName")]},
        "access": {"value": ref("key")},
        "secret": {"value": attr("key", "SecretAccessKey")},
    },
)


def test_a_key_is_secret_and_is_only_for_the_stacks_own_user(local):
    assert local.apply(KEYS).outputs["secret"] == "******"
    outputs, cloud = local.engine.show("s", reveal=True).outputs, local.behind_its_back
    (user,), (key,) = (
        cloud.search("user", name=outputs["user"][0]),
        cloud.search("keystone.credential"),
    )
    assert (key["user_id"], key["access"], user["roles"]) == (user["id"], outputs["access"], [])
    assert outputs["secret"] not in str(key) and not actions(local.preview(KEYS, refresh=True))
    with pytest.raises(InvalidInput, match="of this stack"):
        local.preview(hot({"key": resource("AWS::IAM::AccessKey", UserName="admin")}), name="other")
    local.delete()
    assert not cloud.search("keystone.credential")
