"""A stack that uses secrets in every possible place, and a search for them in any output."""

import re
from base64 import b64encode

from bench import attr, group, hot, ref, resource, server

# Every piece of every secret holds this word, so a piece is found as well as the whole.
WORD = "kanary"
OLD, BAD = "kanary-OLD-1", "kanary BAD"
NEW = 'kanary-"N\\é"-<kanary&2'
PIN = 90210417
KEY = "-----BEGIN kanary-----\nkanary-second-line\n-----END kanary-----\n"
# The template uses this type only through a hidden parameter, so its name is a secret too.
TYPE = "OS::Heat::None"


def param(name):
    return {"get_param": name}


def hidden(kind, default, **more):
    return {"type": kind, "hidden": True, "default": default, **more}


def template(bench, **more):
    """Return the template, with any `more` resources, and write its nested template."""
    password = param("password")
    inner = hot(
        {"copy": resource("Heat::Value", value=param("given"))},
        parameters={"given": {"type": "string"}},
        outputs={"echo": {"value": attr("copy", "value")}},
    )
    bench.write("inner.yaml", inner)
    script = {"str_replace": {"template": "echo PW", "params": {"PW": password}}}
    piece = {"str_split": [":", param("pair"), 1]}
    facts = {"pw": password, "pin": param("pin"), "made": attr("made", "value"), "piece": piece}
    policies = [{"resource_list": param("going")}]
    resources = {
        "made": resource("Heat::RandomString"),
        "key": resource("Nova::KeyPair", name=param("key_name")),
        "net": resource("Neutron::Net", name=param("network")),
        "subnet": resource("Neutron::Subnet", network=ref("net"), cidr="10.7.0.0/24"),
        "port": resource("Neutron::Port", network=ref("net")),
        "web": server(
            user_data=script,
            name=password,
            metadata=facts,
            key_name=ref("key"),
            networks=[{"port": ref("port")}],
        ),
        "site": resource("inner.yaml", given=password),
        "files": resource("Swift::Container", name=param("key_name"), _deletion_policy="Retain"),
        "borrowed": resource("Nova::KeyPair", _external_id=param("their_key")),
        "size": resource("Nova::Flavor", flavorid=param("flavor"), ram=512, vcpus=1),
        "pem": resource("Heat::SoftwareConfig", config=param("certificate")),
        "workers": group(1, {"type": param("kind")}, removal_policies=policies),
        "handle": resource("Heat::WaitConditionHandle"),
        **more,
    }
    shown = {
        "echo": attr("site", "echo"),
        "name": attr("web", "name"),
        "all": attr("web", "show"),
        "key": ref("key"),
        "size": ref("size"),
        "borrowed": [ref("borrowed"), attr("borrowed", "show")],
        "gone": attr("workers", "removed_rsrc_list"),
        "config": attr("pem", "config"),
        "login": {"get_param": ["login", "password"]},
        "joined": {"list_join": [",", [password, "x"]]},
        "upper": {"yaql": {"expression": "$.data.toUpper()", "data": password}},
        "keyed": {"map_replace": [{"a": 1}, {"keys": {"a": password}}]},
        "repeated": {"repeat": {"for_each": {"X": param("going")}, "template": {"X": "X"}}},
        "url": {"make_url": {"host": "h", "password": password, "username": "u"}},
        "broken": attr("web", "addresses", password, "x"),
    }
    parameters = {
        "password": hidden("string", OLD, constraints=[{"allowed_pattern": ".*[0-9]"}]),
        "pin": hidden("number", PIN),
        "certificate": hidden("string", KEY),
        "login": hidden("json", {"password": "kanary-login"}),
        "key_name": hidden("string", "kanary-key"),
        "their_key": hidden("string", "theirs-kanary"),
        "flavor": hidden("string", "kanary-flavor"),
        "pair": hidden("string", "kanary-left:kanary-right"),
        "network": hidden("string", "kanary-net"),
        "kind": hidden("string", TYPE),
        "going": hidden("comma_delimited_list", "kanary-member"),
    }
    outputs = {name: {"value": value} for name, value in shown.items()}
    return hot(resources, parameters=parameters, outputs=outputs)


def leaky_error():
    """Return an error message that quotes the secrets in many encodings, as a cloud might."""
    wrapped = b64encode(f"#!/bin/sh\necho {NEW}\n".encode()).decode()
    spellings = [
        repr(NEW),
        ascii(NEW),
        NEW.upper(),
        OLD.lower(),
        PIN,
        " ".join(KEY.split()),
        wrapped,
    ]
    return f"cannot use {', '.join(map(str, spellings))} or {KEY.splitlines()[1]}"


def cloud(bench, fails=0):
    """Load a cloud on which the first `fails` creations of a server fail with `leaky_error`."""
    fault = {"call": "create", "kind": "server", "times": fails, "message": leaky_error()}
    bench.cloud(faults=[fault])


def create_external_key(bench):
    """Create the key pair that the template refers to by its `external_id`."""
    bench.behind_its_back.create("keypair", {"name": "theirs-kanary"}, "theirs")


def leaks(text, *generated):
    """Return each place in `text` that shows a secret of the template, or a `generated` one."""
    encoded = [b64encode(f"{WORD}-OLD"[n : n + 6].encode()).decode() for n in range(3)]
    pattern = "|".join(map(re.escape, [WORD, str(PIN), TYPE, *encoded, *generated]))
    return re.findall(f".{{0,80}}(?:{pattern}).{{0,20}}", text, re.IGNORECASE)
