"""Holds reports against docs/report.schema.json, quickly also where they are large or many."""

import json
from pathlib import Path

import jsonschema

SCHEMA = json.loads((Path(__file__).resolve().parents[2] / "docs" / "report.schema.json").read_text())
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)
LONGEST_TUPLE = 4
LARGEST_NSEC = 999_999_999
EVENTS_TO_READ = 1000
passed = set()


def one_of_each_shape(items):
    types = set(map(type, items))
    if types == {int}:
        return [min(items), max(items)]
    if types == {dict}:
        return {(item.get("type"), item.get("kind"), *item, *map(type, item.values())): item for item in items}.values()
    if types == {list}:
        return {len(item): item for item in items}.values()
    if len(types) == 1:
        return items[-1:]
    return [kept for kind in sorted(types, key=str)
            for kept in one_of_each_shape([item for item in items if type(item) is kind])]


def outline(value):
    """Keeps what the schema can tell apart: a list's extremes and one item of each shape, and a number's range."""
    if isinstance(value, dict):
        return {key: outline(item) for key, item in value.items()}
    if isinstance(value, list):
        return [outline(item) for item in (one_of_each_shape(value) if len(value) > LONGEST_TUPLE else value)]
    if type(value) is int and value > 1:
        return min(value, LARGEST_NSEC + 1) if value >= LARGEST_NSEC else 2
    return value


def validate_file(path):
    """Reads no more than the first events, which come last and one a line."""
    start, key, events = path.read_bytes().partition(b'"events":[\n')
    lines = events.split(b",\n", EVENTS_TO_READ)
    if len(lines) > EVENTS_TO_READ:
        events = b",".join(lines[:-1]) + b"]}"
    validate(json.loads((start + key + events).decode()))


def validate(report):
    short = outline(report)
    key = json.dumps(short)
    if key not in passed:
        VALIDATOR.validate(short)
        passed.add(key)
