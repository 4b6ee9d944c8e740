"""Java."""

from __future__ import annotations

from typing import TYPE_CHECKING

from earned.languages.base import Language
from earned.languages.nodes import (
    of_kinds,
)

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from earned.languages.dialect import Dialect
    from earned.languages.toolchain import Toolchain

GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")


class Java(Language):
    name = "java"
    suffixes = {".java": "java"}

    config_names = ("pom.xml", "gradle.properties", "junit-platform.properties")
    config_paths = (".mvn/",)
    build_settings = ("pom.xml", "gradle")
    manifests = ("pom.xml", *GRADLE_FILES)
    lock_files = ("gradle.lockfile",)
    build_caches = (".gradle",)
    names_files_after_types = True

    build_programs = ("java", "mvn", "gradle")
    task_programs = ("mvn", "mvnw", "gradle", "gradlew")
    tasks_that_test = ("install", "package", "build")
    options_that_skip_tests = ("-DskipTests", "-Dmaven.test.skip", "-x test")
    options_that_ignore_failure = ("-DtestFailureIgnore", "-Dmaven.test.failure.ignore")

    import_kinds = ("import_declaration",)
    import_keywords = ("import", "static")
    function_kinds = ("method_declaration",)
    type_kinds = ("class_declaration", "interface_declaration", "enum_declaration")
    suppressions = (r"(//|/\*)\s*(NOPMD|CHECKSTYLE:OFF)", r"^@SuppressWarnings\b")

    @property
    def dialect(self) -> Dialect:
        from earned.languages.java.dialect import DIALECT

        return DIALECT

    @property
    def toolchain(self) -> Toolchain:
        from earned.languages.java.toolchain import TOOLCHAIN

        return TOOLCHAIN

    def is_config_name(self, name: str) -> bool:
        # A project may give its build files any name, and apply further scripts from them.
        return name.endswith((".gradle", ".gradle.kts")) or name in self.config_names

    def names_used_without_import(self, root: SgNode) -> list[str]:
        # A base class in the same package needs no import.
        bases = of_kinds(root, ["superclass"])
        return [base.text().removeprefix("extends").partition("<")[0].strip() for base in bases]

    def dictates_function_name(self, name: str, text: str, *, in_test_file: bool) -> bool:
        # Test methods are customarily named like `total_isZero_whenEmpty`.
        return in_test_file
