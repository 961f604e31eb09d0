"""What a user can see of rulec. Only the public API is used, so this runs on any release."""

import dataclasses
import hashlib
import inspect
import json
import lzma
import re
from importlib import import_module
from pathlib import Path

import click

import rulec

STORED = Path(__file__).with_name("stored")
_MARGIN = 40  # how far round the window the infinite plane is read


def stored_cases(release):
    """Each has a `name`, a `text`, the `options` of its world, `steps`, `engines` and `frames`."""
    files = sorted((STORED / release).glob("*.jsonl.xz"))
    lines = (line for file in files for line in lzma.decompress(file.read_bytes()).splitlines())
    return [json.loads(line) for line in lines]


def frames(ruleset, options, steps, engine):
    """A line for the start and for each step. The world is edited after every second step."""
    world = ruleset.world(**options, engine=engine)
    width, height = world.size
    seen = [frame(world)]
    for number, generations in enumerate(steps):
        world.step(generations)
        seen.append(frame(world))
        if number % 2:
            world[7 * number % width, 5 * number % height] = number % len(ruleset.states)
    return seen


def frame(world):
    width, height = world.size
    cells = world.cells
    if sum(world.counts().values()) != cells.size:  # only the plane leaves cells uncounted
        cells = world[-_MARGIN : width + _MARGIN, -_MARGIN : height + _MARGIN]
    parts = {"cells": cells.tobytes(), "colours": world.rgb().tobytes()}
    parts["counts"] = json.dumps(world.counts()).encode()
    if world.fields:  # The values are pinned, whatever type of array they come in.
        parts |= {name: world.fields[name].astype("<f8").tobytes() for name in world.fields}
        parts["measures"] = json.dumps(world.measures()).encode()
    hashes = (f"{name} {hashlib.sha256(data).hexdigest()[:10]}" for name, data in parts.items())
    return f"generation {world.generation}: {', '.join(hashes)}"


def interface():
    """One line for each fact about the commands and the Python API."""
    return [*_commands(), *_python()]


def _commands():
    group = import_module("rulec.tools.cli.main").group  # what the `rulec` script runs
    context = click.Context(group)
    yield from _command("rulec", group)
    for name in group.list_commands(context):
        yield from _command(f"rulec {name}", group.get_command(context, name))


def _command(name, command):
    yield name
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for number, argument in enumerate(arguments):
        yield f"{name}: argument {number} takes {argument.nargs}"
        if not argument.required:
            yield f"{name}: argument {number} may be left out"
    for option in command.params:
        if isinstance(option, click.Option):
            for flag in (*option.opts, *option.secondary_opts):
                yield from (f"{name} {flag} {fact}" for fact in _option(option))


def _option(option):
    yield "is a switch" if option.is_flag else f"takes {option.nargs}"
    if option.multiple:
        yield "may be repeated"
    if not option.required:
        yield "may be left out"
    if not option.is_flag and isinstance(option.default, str | int | float):
        yield f"defaults to {option.default!r}"
    yield from (f"accepts {choice}" for choice in getattr(option.type, "choices", ()))


def _python():
    for name in rulec.__all__:
        yield from _described(f"rulec.{name}", getattr(rulec, name))
    ruleset = rulec.loads("state a black\nstate b white\nrule r { [a] -> b }")
    world = ruleset.world(seed=0, engine="reference")
    yield from _described("rule", type(ruleset.rules[0]))
    yield from _described("change", type(ruleset.rules[0].changes[0]))
    yield from _described("proposal", type(world.queue()[0]))


def _described(name, thing):
    yield name
    if inspect.isfunction(thing):
        yield from _parameters(name, thing)
    elif inspect.isclass(thing) and issubclass(thing, Exception):
        bases = (base.__name__ for base in thing.__mro__[1:])
        yield from (f"{name} is a {base}" for base in bases if base in ("Exception", "RulecError"))
    elif dataclasses.is_dataclass(thing):
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(thing))
    elif inspect.isclass(thing):
        for member in dir(thing):
            if not member.startswith("_") or member in ("__getitem__", "__setitem__", "_repr_png_"):
                yield from _described(f"{name}.{member}", getattr(thing, member))


def _parameters(name, function):
    """A parameter that is added must have a default, so the required ones are one fact."""
    parameters = inspect.signature(function).parameters.values()
    yield f"{name} requires ({', '.join(p.name for p in parameters if p.default is p.empty)})"
    for number, parameter in enumerate(parameters):
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        if parameter.kind is not parameter.POSITIONAL_ONLY:
            yield f"{name} takes {parameter.name}{default}"
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{name} takes {parameter.name} in place {number}"


def header(text):
    """One line for each constant, type and function that a library's header declares."""
    text = re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", text)
    yield from re.findall(r"(?m)^#define \w+ \S+", text)
    text = re.sub(r'(?m)^#.*|extern "C" {|^}$', "", text)
    for statement in (" ".join(each.split()) for each in text.split(";")[:-1]):
        if statement.startswith("enum"):
            members = re.findall(r"\w+", statement.partition("{")[2])
            yield from (f"{member} = {number}" for number, member in enumerate(members))
        else:
            yield re.sub(r"(?<=[\w*]) ?\b\w+(?=[,)])", "", statement)  # less the parameters' names


def types(text):
    """One line for each declaration of a module's types, and for each member at any depth."""
    around, statement = [], ""
    for piece in re.split(r"([{};])", re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", text)):
        if piece == "{":
            around.append(statement)
            statement = ""
        elif piece in ("}", ";"):
            if statement.strip():
                yield " ".join(" > ".join([*around, statement]).split())
            is_block = piece == "}" and re.search(r"\b(class|interface)\b", around[-1])
            statement = f"{around.pop()}{{}}" if piece == "}" else ""
            statement = "" if is_block else statement
        else:
            statement += piece
