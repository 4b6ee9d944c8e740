"""Which code uses a changed file: the product, the tests, or only what measures them."""

import re
from collections.abc import Callable, Collection
from functools import cached_property
from posixpath import basename, dirname

from earned.config.paths import is_code, is_named_as_test, is_test_path, role_by_name
from earned.git.trees import Tree
from earned.languages import CODE_SUFFIXES, language_of
from earned.languages.imports import segments
from earned.model.text import decode
from earned.syntax.document import Document
from earned.syntax.imports import module_name

_MOST_FILES_READ = 200


class Users:
    """The code that imports a file, or that names it if it is data."""

    def __init__(self, tree: Tree, path: str, harness: Collection[str]) -> None:
        self._tree, self._path, self._harness = tree, path, harness

    @cached_property
    def include_the_product(self) -> bool:
        return self._include(self._is_product)

    @cached_property
    def include_tests(self) -> bool:
        return self._include(is_test_path)

    @cached_property
    def include_its_own_tests(self) -> bool:
        """Whether a test file is named after it, which makes it a subject and no helper."""
        name = re.escape(module_name(self._path))
        named_after = re.compile(rf"(test_{name}|{name}[._-](test|spec))\.")
        return self._include(
            lambda user: is_named_as_test(user) and bool(named_after.match(basename(user)))
        )

    @property
    def only_tests_name_its_folder(self) -> bool:
        return bool(self._of_its_folder) and all(map(is_test_path, self._of_its_folder))

    @property
    def product_names_its_folder(self) -> bool:
        return any(map(self._is_product, self._of_its_folder))

    def _is_product(self, user: str) -> bool:
        return role_by_name(user) is None and user not in self._harness

    def _include(self, is_wanted: Callable[[str], bool]) -> bool:
        candidates = list(filter(is_wanted, self._mention_it))
        if not is_code(self._path):
            return bool(candidates)
        texts = self._tree.read_many(candidates)
        return any(_imports(user, decode(text), self._path) for user, text in texts.items())

    @cached_property
    def _mention_it(self) -> list[str]:
        name = module_name(self._path) if is_code(self._path) else basename(self._path)
        return self._code_that_mentions(name)

    @cached_property
    def _of_its_folder(self) -> list[str]:
        folder = basename(dirname(self._path))
        if not folder:
            return []
        texts = self._tree.read_many(self._code_that_mentions(folder)[:_MOST_FILES_READ])
        return [user for user, text in texts.items() if names_a_folder(decode(text), folder)]

    def _code_that_mentions(self, word: str) -> list[str]:
        found = self._tree.grep(word, endings=CODE_SUFFIXES)
        return [other for other in found if other != self._path]


def names_a_folder(code: str, folder: str) -> bool:
    """Whether a string is the folder's name or ends with it, as in code that lists the folder."""
    return bool(re.search(rf"""["'`/]{re.escape(folder)}(/?["'`]|/[*${{])""", code))


def _imports(user: str, text: str, path: str) -> bool:
    """An import from another folder has to name the file's folder as well as the file."""
    module, folder = module_name(path), basename(dirname(path))
    language = language_of(path)
    if language and (taken_in := language.takes_in(text, module)) is not None:
        return taken_in
    wanted = set(segments(module))
    if dirname(user) != dirname(path) and folder not in ("", "src", "lib", module):
        wanted.update(segments(folder))
    # Parsing is slow, and most files that hold a name hold it only inside a longer one.
    if not all(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text) for word in wanted):
        return False
    imports = Document(user, text).imports
    return any(wanted <= {*segments(each.module), each.name} for each in imports)
