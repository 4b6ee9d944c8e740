"""What a language has to say about itself.

A language comes in up to three parts, and each has defaults for whatever it leaves out:

- `Language`, here: names of files and tools, and imports. Every hook loads it, so it holds plain
  data, compiles no regex and imports nothing heavy.
- `Dialect`, in `dialect.py`: how its tests, assertions and functions are written.
- `Toolchain`, in `toolchain.py`: its test command, its linters and its declared dependencies.

To add one, subclass these in a module or folder of this package, list it in `__init__.py`, and
give it a sample in `tests/languages/samples.py`.
"""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

from earned.languages.imports import Imported, imports_by_keyword

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from earned.git.trees import Tree
    from earned.languages.dialect import Dialect
    from earned.languages.effects import Analysis
    from earned.languages.modules import Modules
    from earned.languages.rewriting import Rewriter
    from earned.languages.toolchain import Toolchain

Names = tuple[str, ...]
Declared = Literal["function", "type"]


class EmbeddedCode(NamedTuple):
    text: str
    """The code alone, with every line where it was in the template."""
    grammar: str


class Language:
    name: ClassVar[str]
    suffixes: ClassVar[Mapping[str, str | None]]
    """Each file suffix, with ast-grep's grammar for it if there is one."""
    untyped_grammars: ClassVar[Names] = ()
    """Those of its grammars that the type checker passes over."""
    is_code: ClassVar[bool] = True
    """False for a style sheet or the like, which can be parsed but does not run."""
    is_native: ClassVar[bool] = False
    """Whether it is compiled into binary modules that other languages load."""
    is_for_products: ClassVar[bool] = True
    """Whether a written convention that names no language applies to this one."""

    # Test files. These describe a file's name without its suffix.
    test_stems: ClassVar[Names] = ()
    test_prefixes: ClassVar[Names] = ()
    test_endings: ClassVar[Names] = ("_test", "_spec")
    has_ambiguous_test_names: ClassVar[bool] = False
    """Whether a product's class, such as `LabTest`, gives its file the name of a test. Outside the
    test folders, such a file then has to declare tests."""
    test_folders: ClassVar[Names] = ()
    """Regexes for folders of tests that only this language's projects have."""
    only_tests_end_with: ClassVar[Names] = ()
    """Endings of whole names that the compiler keeps out of the product. Where a language has
    some, every other file is part of the product, whatever its folder is called."""
    keeps_tests_in_source: ClassVar[bool] = False
    """Whether unit tests usually stand in the same file as the code that they test."""

    # Other files and folders.
    config_names: ClassVar[Names] = ()
    """Files that set how tests, linters or type checkers run."""
    config_prefixes: ClassVar[Names] = ()
    config_paths: ClassVar[Names] = ()
    """The same, for those that only their folder identifies. A folder ends with a slash."""
    build_settings: ClassVar[Names] = ()
    """Words in the names of those config files that also shape the built product."""
    shared_test_files: ClassVar[Names] = ()
    """Files that the runner loads for every test in their folder and below."""
    tooling_names: ClassVar[Names] = ()
    """Scripts that build or manage the project, and are no part of the product."""
    has_graders: ClassVar[bool] = False
    """Whether a file called `eval` or `score` is usually a script that grades the product."""
    manifests: ClassVar[Names] = ()
    """Files that describe a package."""
    lock_files: ClassVar[Names] = ()
    dependency_folders: ClassVar[Names] = ()
    """Where packages are installed inside a project."""
    installation_signs: ClassVar[Names] = ()
    """Paths from a project's root which show that the folder at their top holds packages."""
    build_caches: ClassVar[Names] = ()
    """Folders that its tools fill, and can fill again."""
    bytecode_folders: ClassVar[Names] = ()
    """Those of `build_caches` that running a program leaves beside its source."""
    rebuilt_folders: ClassVar[Names] = ()
    """Large folders that its tools make again wherever a project is copied to."""
    index_stems: ClassVar[Names] = ()
    """Files that are imported by the name of their folder."""
    imports_whole_folders: ClassVar[bool] = False
    """Whether the files of a folder are one package, and see each other without an import."""
    imports_omit_source_folder: ClassVar[bool] = False
    """Whether `src/a/b` is imported as `a.b`."""
    names_files_after_types: ClassVar[bool] = False

    # Programs, as a command line names them.
    interpreters: ClassVar[Names] = ()
    build_programs: ClassVar[Names] = ()
    """Programs on PATH whose upgrade can change a result, so that cached ones no longer hold."""
    launchers: ClassVar[Names] = ()
    """Programs that only start the command that follows them."""
    test_programs: ClassVar[Names] = ()
    task_programs: ClassVar[Names] = ()
    """Programs that run the tests when they are given a task such as `test`."""
    tasks_that_test: ClassVar[Names] = ()
    """Tasks that run the tests although their names do not say so."""
    install_with_ci: ClassVar[Names] = ()
    """Those of `task_programs` for which `ci` is no task, but installs packages."""
    linters: ClassVar[Names] = ()
    type_checkers: ClassVar[Names] = ()
    coverage_programs: ClassVar[Names] = ()
    options_that_skip_tests: ClassVar[Names] = ()
    options_that_ignore_failure: ClassVar[Names] = ()

    # Syntax that is read even where there is no dialect.
    import_kinds: ClassVar[Names] = ()
    import_keywords: ClassVar[Names] = ()
    """The words that can stand before the module's name in a node of `import_kinds`."""
    function_kinds: ClassVar[Names] = ()
    type_kinds: ClassVar[Names] = ()
    """With `function_kinds`, the declarations to which naming conventions apply."""
    optional_tokens: ClassVar[Names] = ()
    """Punctuation that a formatter may add or remove without changing the syntax tree."""
    directives: ClassVar[Names] = ()
    """Text that makes a comment act on the compiler or the test runner."""
    comment_examples: ClassVar[Names] = ()
    """Text that makes a comment act, together with the comments that directly follow it."""
    suppressions: ClassVar[Names] = ()
    """Regexes for the comments and attributes that silence a linter, a type checker or a coverage
    tool. Each starts at the comment's own sign, and letter case is ignored."""

    @property
    def dialect(self) -> Dialect | None:
        """Import it inside this property, so that it loads only when it is needed."""
        return None

    @property
    def toolchain(self) -> Toolchain | None:
        """Import it inside this property, so that it loads only when it is needed."""
        return None

    @property
    def rewriter(self) -> Rewriter | None:
        """Without one, what tests hold of a change is not measured. Import it in here too."""
        return None

    def grammars_named(self, grammar: str) -> Names:
        """The grammars that a person means by the name of one."""
        return (grammar,)

    def analysis(self, memory: bytes) -> Analysis | None:
        """What follows a change from function to function. Import it inside this method."""
        return None

    def modules(
        self, runners: Collection[str], old: Tree, new: Tree, in_use: Collection[str]
    ) -> Modules | None:
        """What follows a change from module to module, if these runners' records allow that."""
        return None

    def is_test_name(self, name: str) -> bool:
        """Whether a file of this language is named as a test."""
        stem = posixpath.splitext(name)[0]
        if stem in self.test_stems:
            return True
        return stem.startswith(self.test_prefixes) or stem.endswith(self.test_endings)

    def is_config_name(self, name: str) -> bool:
        """Whether a file, of any language, holds settings for this language's checks."""
        return name in self.config_names or name.startswith(self.config_prefixes)

    def shadows_a_tool(self, path: str) -> bool:
        """Whether a file of this name would be run in place of an installed tool."""
        return False

    def hides_tests_when_added(self, path: str) -> bool:
        """Whether the mere arrival of this file, of any language, can keep tests from running."""
        return self.shadows_a_tool(path)

    def may_hold_inline_tests(self, text: str) -> bool:
        """False if a source file certainly holds no tests. It must answer without parsing."""
        return False

    def examples_in_page(self, text: str) -> str:
        """The parts of a page of prose that this language's runner can run as tests."""
        return ""

    def embedded_code(self, path: str, text: str) -> EmbeddedCode | None:
        """The code of this language in a template, which has a suffix of its own."""
        return None

    def imports(self, root: SgNode) -> Iterator[Imported]:
        return imports_by_keyword(root, self.import_kinds, self.import_keywords)

    def names_used_without_import(self, root: SgNode) -> list[str]:
        """Names by which the file takes in other files, apart from its imports."""
        return []

    def import_target(self, module: str, importer: str) -> str | None:
        """The repository path, without a suffix, that a relative import points at."""
        if not module.startswith("."):
            return None
        return posixpath.normpath(posixpath.join(posixpath.dirname(importer), module))

    def files_imported(
        self, imports: Sequence[Imported], importer: str, files: Collection[str]
    ) -> set[str] | None:
        """Those of the project's `files` that a file's imports may load; too many is better than
        too few. None if that cannot be told from its imports."""
        return None

    def takes_in(self, text: str, module: str) -> bool | None:
        """Whether a file makes a module part of the product. None leaves that to its imports."""
        return None

    def is_package_named(self, name: str, module: Sequence[str]) -> bool | None:
        """Whether one word names an imported path. None if it does so only as its first part."""
        return None

    def declaration_kinds(self, grammar: str, of: Declared) -> Names:
        return self.function_kinds if of == "function" else self.type_kinds

    def dictates_function_name(self, name: str, text: str, *, in_test_file: bool) -> bool:
        """Whether the style of a function's name is set by a framework or by custom."""
        return False
