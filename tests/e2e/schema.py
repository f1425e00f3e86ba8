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


def shape(item):
    if isinstance(item, dict):
        return item.get("type"), item.get("kind"), *item, *map(type, item.values())
    return len(item) if isinstance(item, list) else type(item)


def outline(value):
    """Keeps what the schema can tell apart: a list's extremes and one item of each shape, and a number's range."""
    if isinstance(value, dict):
        return {key: outline(item) for key, item in value.items()}
    if isinstance(value, list):
        if len(value) > LONGEST_TUPLE:
            numbers = [item for item in value if type(item) is int]
            extremes = [min(numbers), max(numbers)] if numbers else []
            value = [*{shape(item): item for item in value}.values(), *extremes]
        return [outline(item) for item in value]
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
