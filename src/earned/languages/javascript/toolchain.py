"""Node's tools: npm, pnpm, yarn and bun; ESLint, tsc and the runners' own coverage."""

import re
import shlex
from collections.abc import Sequence
from posixpath import basename, dirname

from earned.languages.folder import Folder
from earned.languages.javascript import DENO_FILES
from earned.languages.javascript.package import PACKAGE_MANAGERS, Package
from earned.languages.tables import KeyPath, Table, pick, read_table
from earned.languages.toolchain import Coverage, IsTestPath, StaticCheck, Toolchain, count_lines

_TOOL_KEYS = """scripts jest vitest mocha ava tap c8 nyc babel eslintConfig eslintIgnore xo
    standard prettier husky lint-staged size-limit bundlesize""".split()
_DENO_TOOL_KEYS = ("tasks", "test", "lint", "fmt", "exclude")
_PNPM_KEYS = "catalog catalogs overrides patchedDependencies packageExtensions".split()
_DEPENDENCY_KEYS = {
    "package.json": [
        *"""dependencies devDependencies optionalDependencies peerDependencies overrides resolutions
        patchedDependencies catalog catalogs workspaces.catalog workspaces.catalogs""".split(),
        *(f"pnpm.{key}" for key in _PNPM_KEYS),
    ],
    "pnpm-workspace.yaml": _PNPM_KEYS,
    ".yarnrc.yml": ["packageExtensions", "catalog", "catalogs"],
    "deno.json": ["imports"],
}
# When ESLint itself fails, this prints no number.
_ESLINT = (
    "npx --no-install eslint . --format json"
    ' | node -p "JSON.parse(fs.readFileSync(0)).flatMap((file) => file.messages).length" || true'
)
_ISTANBUL_SUMMARY = r"Statements\s*:\s*([\d.]+)%"
_COVERAGE_OPTIONS = {
    "jest": "--coverage --coverageReporters=text-summary",
    "vitest": "--coverage.enabled --coverage.reporter=text-summary --coverage.reportOnFailure",
}


class NodeToolchain(Toolchain):
    name = "node"
    project_files = ("package.json", *DENO_FILES)
    fetches_dependencies = False
    includes_files = True
    mixed_manifests = ("package.json", "deno.json")
    script_files = ("package.json", "deno.json")
    script_suffix = ".mjs"
    tripwires = {
        "test_count": r"(^|[^.[:alnum:]_])(it|test) ?\(",
        "skipped_tests": r"\.(skip|only|todo) ?\(|(^|[^[:alnum:]_])xit ?\(",
        "suppressions": "@ts-(ignore|nocheck)|eslint-disable",
        "assertions": r"assert|expect ?\(",
    }

    def test_command(self, folder: Folder, is_test_path: IsTestPath) -> str | None:
        package = Package(folder)
        script = package.script("test")
        if not script or "no test specified" in script:  # What `npm init` writes.
            return _command_without_a_script(package, is_test_path)
        special = {"npm": "npm test --silent", "bun": "bun run test"}
        command = special.get(package.manager, f"{package.manager} test")
        builds_itself = re.search(
            r"\b(build|compile|tsc)\b", f"{package.script('pretest')} {script}"
        )
        build = self.build_command(folder)
        # A cell has none of the checkout's build output, which was made from other source.
        if build and not builds_itself and package.tests_need_a_build(is_test_path):
            return f"{build} && {command}"
        return command

    def build_command(self, folder: Folder) -> str | None:
        package = Package(folder)
        return f"{package.manager} run build" if package.script("build") else None

    def static_checks(self, folder: Folder) -> list[StaticCheck]:
        checks = []
        has_eslint = folder.has_set_up("eslint", "package.json")
        if has_eslint or folder.has("package.json"):
            checks.append(StaticCheck("lint", "eslint", _ESLINT, has_eslint))
        if folder.has("tsconfig.json", "jsconfig.json"):
            checks.append(_type_check(Package(folder)))
        return checks

    def coverage(self, folder: Folder, test_command: str) -> Coverage | None:
        """Through the project's own script, whose options and preparations the tests may need."""
        package = Package(folder)
        script = package.script("test")
        if not script:
            return None
        last_step = re.split(r"&&|;", script)[-1].strip()
        if runner := re.search(r"\b(jest|vitest)\b(?![\w.-])", last_step):
            separator = " --" if package.manager == "npm" else ""
            command = f"{test_command}{separator} {_COVERAGE_OPTIONS[runner[0]]}"
            return Coverage(command, _ISTANBUL_SUMMARY)
        *build, run = test_command.split(" && ")
        if last_step == script and re.match(r"node .*--test\b", script):
            run = script.replace("node ", "node --experimental-test-coverage ", 1)
            return Coverage(" && ".join([*build, run]), r"all files\s*\|\s*([\d.]+)")
        run = f"npx --no-install c8 --reporter=text-summary {run}"
        return Coverage(" && ".join([*build, run]), _ISTANBUL_SUMMARY)

    def script_command(self, path: str) -> str | None:
        return f"node {shlex.quote(path)}" if path.endswith((".js", ".mjs", ".cjs")) else None

    def delegated_scripts(self, folder: Folder, words: Sequence[str]) -> list[str]:
        names = [word for word in words[1:] if not word.startswith("-") and word != "run"]
        if basename(words[0]) not in PACKAGE_MANAGERS or not names:
            return []
        package = Package(folder)
        return [package.script(f"pre{names[0]}"), package.script(names[0])]

    def tool_tables(self, name: str, manifest: Table) -> list[KeyPath]:
        return [(key,) for key in (_DENO_TOOL_KEYS if name in DENO_FILES else _TOOL_KEYS)]

    def declares_dependencies(self, path: str) -> bool:
        name = basename(path)
        # patch-package, pnpm and Yarn all keep their edits to packages in a folder of this name.
        is_patch = name.endswith(".patch") and basename(dirname(path)) == "patches"
        return is_patch or name in _DEPENDENCY_KEYS or name == ".pnpmfile.cjs"

    def declared_dependencies(self, path: str, text: str) -> object:
        name = basename(path)
        if name in _DEPENDENCY_KEYS:
            return pick(read_table(path, text), _DEPENDENCY_KEYS[name])
        if name in ("package-lock.json", "npm-shrinkwrap.json"):
            return _installed_by(read_table(path, text))
        return text

    def included_files(self, path: str, text: str) -> list[str]:
        if basename(path) not in _DEPENDENCY_KEYS:
            return []
        patches = pick(read_table(path, text), ["patchedDependencies.*", "*.patchedDependencies.*"])
        return list(patches.values())


def _command_without_a_script(package: Package, is_test_path: IsTestPath) -> str | None:
    """Deno, Bun and Playwright find their tests by themselves."""
    folder = package.folder
    if folder.has(*(f"playwright.config.{suffix}" for suffix in ("ts", "js", "mjs", "mts", "cjs"))):
        return "npx --no-install playwright test"
    is_deno, is_bun = folder.has(*DENO_FILES), package.manager == "bun" or folder.has("bunfig.toml")
    if not (is_deno or is_bun) or not any(map(is_test_path, folder.files())):
        return None
    if not is_deno:
        return "bun test"
    has_a_task = re.search(
        r'(?s)"tasks"\s*:.*"test"\s*:\s*("|\{\s*"(command|de))', folder.text(*DENO_FILES)
    )
    return "deno task test" if has_a_task else "deno test --allow-all"


def _type_check(package: Package) -> StaticCheck:
    folder = package.folder
    compiler = "vue-tsc" if "vue-tsc" in package.dependencies else "tsc"
    if '"references"' in folder.text("tsconfig.json"):
        # Without `--build`, the projects that a config only refers to are not checked.
        options = "--build --force"
    elif folder.has("tsconfig.json"):
        options = "--noEmit"
    else:
        options = "--noEmit --project jsconfig.json"
    command = count_lines(f"npx --no-install {compiler} {options} --pretty false", "error TS")
    # A jsconfig.json is mostly there for editors.
    return StaticCheck("types", compiler, command, is_set_up=folder.has("tsconfig.json"))


def _installed_by(lock: Table) -> Table:
    """Other people's packages in npm's lock file, which also lists the project's own."""
    if "packages" not in lock:
        return pick(lock, ["dependencies"])
    return {path: entry for path, entry in lock["packages"].items() if "node_modules/" in path}


TOOLCHAIN = NodeToolchain()
