"""What `package.json` means for the tests that are run."""

import json
from collections.abc import Collection, Iterable
from typing import Any

_DESCRIPTIVE_FIELDS = frozenset(
    """version description keywords author contributors maintainers license homepage repository
    bugs funding files publishConfig""".split()
)
_BUILT_IN = frozenset(
    "assert buffer child_process crypto events fs http https net os path stream url util".split()
)
_FROM_A_REGISTRY = (*"0123456789^~>", "catalog:")


def _fields(text: str) -> dict[str, Any] | None:
    try:
        fields = json.loads(text)
    except ValueError:
        return None
    return fields if isinstance(fields, dict) else None


def only_describes(old_text: str, new_text: str) -> bool:
    """Whether an edit leaves alone all that a package manager, a resolver or a runner acts on."""
    old, new = _fields(old_text), _fields(new_text)
    if old is None or new is None:
        return False
    # The order within `exports` matters, so fields are compared as text.
    acting = {*old, *new} - _DESCRIPTIVE_FIELDS
    return all(json.dumps(old.get(name)) == json.dumps(new.get(name)) for name in acting)


class InstalledPackages:
    """Tells the imports of other people's packages from those that may be the project's aliases."""

    def __init__(self, manifests: Iterable[str], settings: Collection[str]) -> None:
        """Takes the texts of every `package.json`, and of the other files of settings."""
        packages = [fields for fields in map(_fields, manifests) if fields]
        groups = (
            each.get(name) for each in packages for name in ("dependencies", "devDependencies")
        )
        self._declared = {
            name
            for group in groups
            if isinstance(group, dict)
            for name, version in group.items()
            if str(version).startswith(_FROM_A_REGISTRY)
        } - {str(each.get("name")) for each in packages}
        self._settings = "\n".join(
            [*settings, *(json.dumps(each.get("jest")) for each in packages)]
        )

    def has(self, module: str) -> bool:
        name = "/".join(module.split("/")[: 2 if module.startswith("@") else 1])
        is_known = name.startswith("node:") or name in _BUILT_IN or name in self._declared
        return is_known and not self._may_be_an_alias(name)

    def _may_be_an_alias(self, name: str) -> bool:
        keys = (f"{name}{end}:" for end in ("", "'", '"', "$'", '$"', '/*"'))
        return any(key in self._settings for key in keys) or f"find: '{name}" in self._settings
