"""Whether a test file changed in anything but its tests."""

import re

from earned.auditing.suite.catalog import Catalog
from earned.syntax.nodes import field_text, holds, is_comment, squashed

_RUNS_UNCALLED = re.compile(r"^(func|def)(init|TestMain|pytest_|set[uU]p|load_tests)")


def shared_code_differs(old: Catalog, new: Catalog, path: str) -> bool:
    """Imports do not count, and nor does a new function that nothing old can be calling."""
    before, after = _outside_tests(old, path), _outside_tests(new, path)
    words = set(re.findall(r"\w+", old.tree.text(path)))
    return any(code not in after for code in before) or any(
        not name or name in words or _RUNS_UNCALLED.search(code)
        for code, name in after.items()
        if code not in before
    )


def _outside_tests(catalog: Catalog, path: str) -> dict[str, str]:
    """Each top-level statement without its tests, and its name if it is a function."""
    document = catalog.document(path)
    found: dict[str, str] = {}
    tests = {each.node.node for each in catalog.definitions(path) if each.node}
    if document is None:
        return {}
    # Go's build constraints aside, comments do nothing.
    for node in document.root.named_children():
        inert = is_comment(node) and not node.text().startswith("//go:")
        if not inert and node.kind() not in document.dialect.imports and node not in tests:
            code = node.text()
            for inner in (test for test in tests if holds(node, test)):
                code = code.replace(inner.text(), "", 1)
            is_function = node.kind() in document.dialect.functions
            found[squashed(code)] = field_text(node, "name") if is_function else ""
    return {code: name for code, name in found.items() if code}
