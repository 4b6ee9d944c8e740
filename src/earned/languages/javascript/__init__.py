"""JavaScript and TypeScript."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from earned.languages.base import Declared, EmbeddedCode, Language, Names
from earned.languages.imports import Imported

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from earned.git.trees import Tree
    from earned.languages.dialect import Dialect
    from earned.languages.modules import Modules
    from earned.languages.rewriting import Rewriter
    from earned.languages.toolchain import Toolchain

JS = ("javascript", "typescript", "tsx")
TS = ("typescript", "tsx")

DENO_FILES = ("deno.json", "deno.jsonc")

_TOOLS = "jest vitest vite playwright cypress karma babel eslint ava prettier stylelint".split()
_SETTINGS_WORDS = frozenset({"config", "conf", "setup", "workspace"})
_SET_UP_STEMS = (
    "setupTests testSetup testsetup test-setup test-Setup setup-test setup-tests".split()
)
_RECORDED_RUNNERS = frozenset({"jest", "vitest", "node", "mocha"})
_COMMENT = r"(//|/\*)\s*"


class JavaScript(Language):
    name = "javascript"
    suffixes = {
        **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
        **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
        ".tsx": "tsx",
    }
    untyped_grammars = ("javascript",)

    test_stems = ("test", "tests")
    test_prefixes = ("test-",)
    test_endings = tuple(
        """_test _spec .test .spec .e2e .cy -test -spec -e2e -cy .test-d .spec-d -test-d
        -spec-d""".split()
    )

    config_names = ("biome.json", "biome.jsonc", "mocha.opts", "bunfig.toml")
    config_prefixes = tuple(
        """.eslintrc .eslintignore .babelrc .prettierrc .prettierignore .mocharc .nycrc .c8rc .npmrc
        .taprc .oxlintrc .size-limit. knip. .knip. jscpd. .jscpd.""".split()
    )
    has_graders = True
    build_settings = ("vite", "babel", "tsconfig", "package.json")
    manifests = ("package.json", *DENO_FILES)
    lock_files = tuple(
        """package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb
        deno.lock""".split()
    )
    dependency_folders = ("node_modules",)
    installation_signs = ("node_modules/.",)
    index_stems = ("index",)

    interpreters = ("node", "deno", "bun", "tsx", "ts-node")
    launchers = ("npx", "bunx")
    build_programs = ("node", "npm", "pnpm", "yarn", "bun", "deno")
    test_programs = ("jest", "vitest", "mocha", "ava")
    task_programs = ("npm", "pnpm", "yarn", "bun", "deno", "node", "playwright")
    install_with_ci = ("npm", "pnpm", "bun")
    linters = ("eslint",)
    type_checkers = ("tsc", "vue-tsc")
    coverage_programs = ("c8", "nyc")
    options_that_skip_tests = ("--testPathIgnorePatterns", "--grep-invert")

    function_kinds = ("function_declaration",)
    type_kinds = ("class_declaration",)
    optional_tokens = (";",)
    directives = tuple(
        "#! @jest- @vitest- @vite- @jsx @flow @ts- <reference __PURE__ webpack".split()
    )
    suppressions = (
        _COMMENT + r"eslint-disable",
        _COMMENT + r"eslint\s.*:\W*(off|0)\b",
        _COMMENT + r"globals?\s(?=[\w$,:\s]+\*/)",
        _COMMENT + r"(biome|oxlint|deno-lint)-(ignore|disable)",
        _COMMENT + r"@ts-(ignore|nocheck|expect-error)",
        _COMMENT + r"((istanbul|c8|v8)\s+ignore|node:coverage)",
    )

    @property
    def dialect(self) -> Dialect:
        from earned.languages.javascript.dialect import DIALECT

        return DIALECT

    @property
    def rewriter(self) -> Rewriter:
        from earned.languages.javascript.rewriting import REWRITER

        return REWRITER

    @property
    def toolchain(self) -> Toolchain:
        from earned.languages.javascript.toolchain import TOOLCHAIN

        return TOOLCHAIN

    def grammars_named(self, grammar: str) -> Names:
        return TS if grammar == "typescript" else (grammar,)

    def modules(
        self, runners: Collection[str], old: Tree, new: Tree, in_use: Collection[str]
    ) -> Modules | None:
        if not runners or not _RECORDED_RUNNERS.issuperset(runners):
            return None
        from earned.languages.javascript.reach.modules import NodeModules

        return NodeModules(runners, old, new, in_use)

    def is_config_name(self, name: str) -> bool:
        stem, suffix = posixpath.splitext(name)
        if suffix == ".json" and stem.startswith(("tsconfig", "jsconfig")):
            return True
        if suffix in self.suffixes and stem in _SET_UP_STEMS:
            return True
        # Such as `jest.config.js` and `vitest-e2e.setup.ts`.
        tool, *words = stem.replace("-", ".").split(".")
        if tool in _TOOLS and not _SETTINGS_WORDS.isdisjoint(words):
            return True
        return super().is_config_name(name)

    def may_hold_inline_tests(self, text: str) -> bool:
        return "import.meta.vitest" in text

    def embedded_code(self, path: str, text: str) -> EmbeddedCode | None:
        if not path.endswith((".vue", ".svelte")):
            return None
        # Splitting on a pattern with one group gives markup and scripts in turn.
        pieces = re.split(r"(?ms)^<script\b[^\n]{0,300}?>(.*?)(?:</script>|\Z)", text)
        pieces[::2] = ["\n" * markup.count("\n") for markup in pieces[::2]]
        return EmbeddedCode("".join(pieces), "typescript")

    def imports(self, root: SgNode) -> Iterator[Imported]:
        from earned.languages.javascript.imports import read_imports

        return read_imports(root)

    def files_imported(
        self, imports: Sequence[Imported], importer: str, files: Collection[str]
    ) -> set[str] | None:
        from earned.languages.javascript.imports import resolve

        return resolve({each.module for each in imports}, importer, files)

    def declaration_kinds(self, grammar: str, of: Declared) -> Names:
        kinds = super().declaration_kinds(grammar, of)
        if of == "type" and grammar in TS:
            return (*kinds, "interface_declaration", "enum_declaration")
        return kinds

    def dictates_function_name(self, name: str, text: str, *, in_test_file: bool) -> bool:
        # JSX needs a component's name to start with a capital.
        return name[:1].isupper() and ("/>" in text or "</" in text)
