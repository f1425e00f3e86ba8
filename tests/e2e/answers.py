"""Asks the reading commands, and turns each kind of answer into data that does not depend on its layout."""

import base64
import csv
import gzip
import io
import json
import re
import subprocess
import zlib
from collections import Counter, defaultdict

from harness import HPERF, environment


def page_data(html):
    return json.loads(zlib.decompress(base64.b64decode(re.search(r'<script id="profile"[^>]*>([^<]*)', html)[1])))


def kind_of(arguments):
    if arguments[0] == "export":
        return arguments[arguments.index("-f") + 1]
    return "page" if arguments[0] == "view" or "--html" in arguments else "json" if "--json" in arguments else "text"


def ask(arguments, folder):
    """Of a page only the data is kept."""
    done = subprocess.run([HPERF, *arguments], cwd=folder, env=environment(TZ="UTC", COLUMNS=""), capture_output=True,
                          timeout=120)
    kind = kind_of(arguments) if done.returncode == 0 else None
    output = base64.b64encode(gzip.decompress(done.stdout)).decode() if kind == "pprof" else done.stdout.decode()
    return {"arguments": arguments, "status": done.returncode,
            "output": json.dumps(page_data(output)) if kind == "page" else output}


def unpack_recording(saved, folder):
    """A saved recording finds its program in the current folder of the command that finishes it."""
    folder.mkdir()
    for packed in saved.glob("*.gz"):
        (folder / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    recording, = folder.glob("*.hperf.rec")
    return recording


def varint(stream):
    value = shift = 0
    while (byte := stream.read(1)[0]) & 0x80:
        value, shift = value | (byte & 0x7f) << shift, shift + 7
    return value | byte << shift


def packed(data):
    stream, values = io.BytesIO(data), []
    while stream.tell() < len(data):
        values.append(varint(stream))
    return values


def message(data):
    """A protocol buffer's values, by field number."""
    stream, fields = io.BytesIO(data), defaultdict(list)
    while stream.tell() < len(data):
        field, wire_type = divmod(varint(stream), 8)
        fields[field].append(stream.read(varint(stream)) if wire_type == 2 else varint(stream))
    return fields


def read_pprof(output):
    profile = message(base64.b64decode(output))
    texts = [text.decode() for text in profile[6]]
    functions = {entry[1][0]: f"{texts[entry[2][0]]} {texts[entry[4][0]]}:{entry[5][0]}"
                 for entry in map(message, profile[5])}
    places = {entry[1][0]: [functions[message(line)[1][0]] for line in entry[4]] for entry in map(message, profile[4])}
    metrics = [f"{texts[entry[1][0]]} in {texts[entry[2][0]]}" for entry in map(message, profile[1])]
    weights = {metric: Counter() for metric in metrics}
    for sample in map(message, profile[2]):
        labels = {texts[label[1][0]]: texts[label[2][0]] for label in map(message, sample[3])}
        stack = [name for place in packed(sample[1][0]) for name in places[place]]
        for metric, value in zip(metrics, packed(sample[2][0]), strict=True):
            weights[metric][labels["process"], labels["thread"], *stack] += value
    return {"time": profile[9], "duration": profile[10], "default": texts[profile[14][0]],
            **{metric: sorted((+by_stack).items()) for metric, by_stack in weights.items()}}


def read_callgrind(output):
    head, *blocks = output.split("\n\n")
    header = dict(re.findall(r"^(\w+): (.*)", head, re.M))
    events, names, costs = header["events"].split(), {}, {}
    for block in blocks:
        place = {}
        for line in block.splitlines():
            if named := re.fullmatch(r"(c?f[lin])=\((\d+)\) ?(.*)", line):
                place[named[1]] = names.setdefault((named[1][-1] == "n", named[2]), named[3])
            elif line.startswith("calls="):
                place["calls"] = line
            else:
                costs[" ".join(place.values())] = dict(zip(["line", *events], line.split(), strict=True))
    return {"command": header["cmd"], "summary": dict(zip(events, header["summary"].split())), "costs": costs}


def read_speedscope(output):
    file = json.loads(output)
    frames = [json.dumps([frame.get(key) for key in ("name", "file", "line")]) for frame in file["shared"]["frames"]]
    for profile in file["profiles"]:
        stacks = ([frames[frame] for frame in stack] for stack in profile.pop("samples"))
        profile["weights"] = sorted(zip(stacks, profile["weights"], strict=True))
    return {"command": file["name"], "profiles": file["profiles"]}


READERS = {"json": json.loads, "page": json.loads, "chrome": json.loads, "pprof": read_pprof,
           "callgrind": read_callgrind, "speedscope": read_speedscope,
           "folded": lambda output: sorted(output.splitlines()),
           "csv": lambda output: list(csv.DictReader(io.StringIO(output)))}


def figures_and_names(line, names):
    """All that is not prose: numbers with their units and marks, and the given names."""
    words = re.findall(r"[~<+-]?\d[\d,.]*(?<![,.])(?:%| (?:[num]?s|[KMG]iB|B)\b)?|[A-Za-z_][\w.+]*\w", line)
    return [word for word in words if word in names or re.search(r"\d", word)]
