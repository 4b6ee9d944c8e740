"""Says what a setting must be, in the words of someone who writes the file."""

import re

import msgspec
from msgspec import inspect

_BOUNDS = {"gt": "above", "ge": "at least", "le": "at most"}


def expectation(error: msgspec.ValidationError, model: type) -> tuple[str, str]:
    """Where a value of `model` is wrong, such as `metrics[0].guard`, and a sentence about it."""
    problem, _, location = str(error).partition(" - at `$.")
    location = location.rstrip("`")
    if missing := re.fullmatch(r"Object missing required field (`.*`)", problem):
        return location, f"{f'`{location}`' if location else 'it'} needs {missing[1]}"
    shape = inspect.type_info(model)
    for step in re.findall(r"\w+|\[.*?\]", location):
        shape = _inner(shape, step)
    if isinstance(shape, inspect.AnyType):
        return location, f"`{location}`: {problem}"
    return location, f"`{location}` must be {_either(_forms(shape))}"


def _inner(shape: inspect.Type, step: str) -> inspect.Type:
    """The type of one field or item; any type, if it has none."""
    for option in shape.types if isinstance(shape, inspect.UnionType) else [shape]:
        match option:
            case inspect.CollectionType() if step.startswith("["):
                return option.item_type
            case inspect.DictType():
                return option.value_type
            case inspect.StructType():
                fields = {field.encode_name: field.type for field in option.fields}
                return fields.get(step, inspect.AnyType())
    return inspect.AnyType()


def _forms(shape: inspect.Type) -> list[str]:
    match shape:
        case inspect.UnionType():
            return [form for option in shape.types for form in _forms(option)]
        case inspect.LiteralType():
            return [f'"{value}"' for value in shape.values]
        case inspect.BoolType():
            return ["true", "false"]
        case inspect.IntType() | inspect.FloatType():
            return [_number(shape)]
        case inspect.StrType(pattern=str(pattern)):
            return ['a share such as "2%"' if "%" in pattern else f"text that matches {pattern}"]
        case inspect.StrType():
            return ["text that is not empty" if shape.min_length else "text"]
        case inspect.CollectionType(item_type=inspect.StructType()):
            return ["a list of tables, as [[double brackets]] make"]
        case inspect.CollectionType():
            return ["a list"]
        case inspect.StructType():
            needed = [f"`{field.encode_name}`" for field in shape.fields if field.required]
            return [f"a table with {' and '.join(needed)}" if needed else "a table"]
        case inspect.DictType():
            return ["a table"]
    return []


def _number(shape: inspect.IntType | inspect.FloatType) -> str:
    kind = "a whole number" if isinstance(shape, inspect.IntType) else "a number"
    bounds = [
        f"{words} {getattr(shape, name)}"
        for name, words in _BOUNDS.items()
        if getattr(shape, name) is not None
    ]
    return f"{kind} ({', '.join(bounds)})" if bounds else kind


def _either(forms: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(forms[:-1]), *forms[-1:]]))
