"""Damages a file's structure or its bytes at random, reproducibly from a seed."""

import copy
import json

import yaml

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
ODD_VALUES = [
    *(None, True, False, 0, -1, 1, 3, 1.5, 10**30, 1e308, float("inf"), float("nan")),
    *(
        "",
        " ",
        "0",
        "-1",
        "x",
        "a/b",
        "a.b",
        "é",
        "²",
        "\0",
        "\n",
        "{}",
        "{0}",
        "%s",
        "*",
        "[",
        "~x",
    ),
    *("x" * 300, "x.yaml", "main.yaml", "10.0.0.0/8", "::/0", "${{", "${{ var }}", "{% if %}"),
    *(
        [],
        {},
        [[]],
        [{}],
        [None],
        [0, "a"],
        {"a": None},
        {"": ""},
        {"type": None},
        {"a": {"b": []}},
    ),
    *({"get_param": "OS::stack_id"}, {"get_attr": ["x"]}, {"if": [False, 0]}, {"Ref": []}),
]
ODD_BYTES = [bytes([byte]) for byte in b"\0\t\n\r \"#%&'*+,-.019:<=>?@[\\]{|}!\xff"] + [
    *(
        b"\xef\xbb\xbf",
        b"\xc2\x85",
        b"\xc2\xb2",
        b"\\ud800",
        b"<<: ",
        b"&a ",
        b"*a",
        b"!!float ",
        b"---\n",
    ),
    *(b"9" * 30, b"1e999", b"%00", b"${{ ", b" }}", b" | "),
]


def _places(value):
    """Yield every container with each of its keys or indexes, at any depth."""
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from _places(value[key])


def parsed(text):
    """Return YAML text as plain JSON data, or None if it is not valid."""
    try:
        return json.loads(json.dumps(yaml.load(text, _LOADER), default=str))
    except (yaml.YAMLError, ValueError, TypeError):
        return None


def restructured(document, random):
    """Return a copy of a document with a few values replaced, removed, wrapped or renamed."""
    document = copy.deepcopy(document)
    for _ in range(random.choice([1, 1, 1, 2, 3])):
        places = list(_places(document))
        if not places:
            break
        (holder, key), (other, its_key) = random.choice(places), random.choice(places)
        way = random.random()
        if way < 0.5:
            holder[key] = copy.deepcopy(random.choice(ODD_VALUES))
        elif way < 0.7:
            holder[key] = copy.deepcopy(other[its_key])
        elif way < 0.8:
            del holder[key]
        elif way < 0.9 or isinstance(holder, list):
            holder[key] = random.choice([[holder[key]], {str(its_key): holder[key]}])
        else:
            holder[random.choice([str(its_key), "", "a/b", "é", "0", "{0}"])] = holder.pop(key)
    return document


def garbled(data, random):
    """Return bytes with a few short runs inserted, removed or replaced."""
    for _ in range(random.choice([1, 1, 2, 4])):
        at, source = random.randint(0, len(data)), random.randint(0, len(data))
        new = random.choice([random.choice(ODD_BYTES), b"", data[source : source + 12]])
        data = data[:at] + new + data[at + random.choice([0, 1, 1, 5]) :]
    return data


def mutated(content, random):
    """Return a file's content as bytes, damaged in its structure or in its bytes."""
    if isinstance(content, bytes):
        return garbled(content, random)
    document = parsed(content) if random.random() < 0.75 else None
    if isinstance(document, dict):
        return json.dumps(restructured(document, random), indent=1).encode()
    return garbled(content.encode(), random)
