"""The config's JSON Schema, for editors. `python -m earned.config.schema` prints it."""

import json
from typing import Any

import msgspec

from earned.config.settings import Config


def config_schema() -> dict[str, Any]:
    schema = msgspec.json.schema(Config)
    definitions = schema["$defs"]
    for table in definitions.values():
        table["additionalProperties"] = False
    paths = [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]
    definitions["Config"]["properties"]["extends"] = {"anyOf": paths}
    definitions["Metric"]["required"] = ["name"]  # An override inherits the rest.
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


if __name__ == "__main__":
    print(json.dumps(config_schema(), indent=2))
