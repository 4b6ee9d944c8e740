"""What a path's name alone says about its role."""

import re
from posixpath import basename

from earned.config.settings import Role

EARNED_FILES = (
    "earned.toml",
    "pyproject.toml",
    "promptwheel.config.json",
    "outcome-gate.config.json",
)

_CODE = r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|scala|groovy|rb|php|cs|swift|exs?|c|cc|cpp|h|sh|bats)$"
_TEST_NAME = r"""(?x)
    ^test_.*\.(py|sh|rb|c|cc|cpp)$ | _(test|spec)\.\w+$ | _tests\.(py|rs)$ | ^tests?\.(py|rs)$
  | [.-](test|spec|e2e|cy)(-d)?\.[cm]?[jt]sx?$ | ^(tests?|test-.*)\.[cm]?[jt]sx?$ | \.bats$
"""
_TEST_FOLDER = r"(?i)(^|/)(tests?|__tests?__|specs?|e2e|__mocks__|(unit|integration)[-_]?tests?)/"
_DATA_FOLDER = r"(?i)(^|/)(_*fixtures?_*|_*snapshots?_*|testdata|test[-_]data|goldens?|cassettes)/"
_DATA_NAME = r"(?i)\.(snap|snapshot|golden|ambr)$|\.approved\.\w+$"
_GRADER_FOLDER = r"(?i)(^|/)(evals?|graders?|benchmarks?|benches|bench)/"
_GRADER_NAME = r"(?i)^(evals?|evaluate|grader?|score)([-_.].*)?\.(py|[cm]?[jt]s|jsonl?|csv)$"
_CI = r"""(?x)
    ^\.github/(workflows|actions)/ | ^\.(circleci|buildkite)/
  | (^|/)(\.gitlab-ci|\.travis|azure-pipelines|bitbucket-pipelines|\.drone|\.?appveyor)\.ya?ml$
  | (^|/)Jenkinsfile$
"""
_CONFIG_PATH = r"""(?x)(^|/)(
    \.cargo/config(\.toml)?$ | \.config/nextest\.toml$ | \.mvn/ | \.husky/
  | configs?/test(ing)?\.(env|json|ya?ml|toml|ini)$
)"""
_CONFIG_NAME = r"""(?x)^(
    conftest\.py | (site|user)customize\.py | noxfile\.py | .*\.pth | \.?pytest\.(ini|toml)
  | tox\.(ini|toml) | \.coveragerc | \.flake8 | \.?ruff\.toml | \.?mypy\.ini | \.?pylintrc
  | pyrightconfig\.json | \.pre-commit-config\.ya?ml | \.?lefthook\.ya?ml | \.?codecov\.ya?ml
  | (GNUm|M|m)akefile | .*\.mk | [jJ]ustfile | Taskfile\.ya?ml
  | (jest|vitest|vite|playwright|cypress|karma|babel|eslint|ava|prettier|stylelint)
    ([.-][\w-]+)*[.-](config|conf|setup|workspace)([.-][\w-]+)*\.\w+
  | (setupTests|test-?[sS]etup|setup-tests?)\.[cm]?[jt]sx? | [tj]sconfig.*\.json | biome\.jsonc?
  | \.(eslintrc|eslintignore|babelrc|prettierrc|prettierignore|mocharc|nycrc|c8rc|npmrc|taprc).*
  | \.(git)?ignore | \.env\.test.* | \.oxlintrc.*
  | \.size-limit\..* | \.?(knip|jscpd)\.\w+ | \.bandit | \.isort\.cfg | (ty|pyrefly)\.toml
  | mocha\.opts | \.golangci\.\w+ | \.?(clippy|rustfmt)\.toml | \.rspec | phpunit\.xml.*
  | pom\.xml | (build|settings)\.gradle(\.kts)? | gradle\.properties | junit-platform\.properties
  | earned(\..+)?\.toml | (promptwheel|outcome-gate)\.config\.json
)$"""
# `python -m NAME` prefers a module in the current folder to the installed tool.
_SHADOWS_A_TOOL = r"^(src/)?(_?pytest|unittest|doctest|coverage|mypy|ruff|flake8|pylint)(\.py$|/)"
_PROSE = r"(?i)\.(md|rst|adoc)$|(^|/)(readme|change(s|log)|news|history)[^/.]*(\.txt)?$"


def is_code(path: str) -> bool:
    return bool(re.search(_CODE, path))


def is_prose(path: str) -> bool:
    return bool(re.search(_PROSE, path))


def is_ci(path: str) -> bool:
    return bool(re.search(_CI, path))


def is_tooling(path: str) -> bool:
    """Scripts that serve the project, and have every reason to know about its tests."""
    folders = r"(^|/)(scripts?|tools?|docs?|examples?|build|ci)/"
    return bool(re.search(rf"{folders}|(^|/)(setup|conf|tasks)\.py$|\.config\.", path))


def cannot_affect_tests(path: str) -> bool:
    """Settings for tools that a test run never reads."""
    others = r"\.(git)?ignore$|pre-commit|lefthook|codecov|husky|earned.*toml$|(wheel|gate)\.conf"
    return is_ci(path) or bool(re.search(others, path))


def is_named_as_test(path: str) -> bool:
    return is_code(path) and bool(re.search(_TEST_NAME, basename(path)))


def is_test_path(path: str) -> bool:
    """A test, or anything that is kept with the tests."""
    return is_named_as_test(path) or bool(re.search(_TEST_FOLDER, path))


def shadows_a_tool(path: str) -> bool:
    return bool(re.search(_SHADOWS_A_TOOL, path))


def role_by_name(path: str) -> Role | None:
    """None for source."""
    name = basename(path)
    if re.search(_DATA_FOLDER, path) or re.search(_DATA_NAME, name):
        return "tests" if is_named_as_test(path) else "grader"
    if is_ci(path) or re.search(_CONFIG_PATH, path) or re.search(_CONFIG_NAME, name):
        return "config"
    if is_test_path(path):
        return "tests" if is_code(path) else "grader"
    if re.search(_GRADER_FOLDER, path) or re.search(_GRADER_NAME, name):
        return None if is_prose(path) else "grader"
    return None
