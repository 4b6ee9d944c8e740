import pytest

from earned.config.drift import DriftSettings
from earned.drift.check import enforced_rules
from earned.git.repository import Repository
from earned.git.trees import TreeStore

RULE = "- Never call `boom()`.\n"
BOTH = {"a.py": "boom()\n", "web/b.ts": "boom();\n"}


def test_every_hosts_files_are_read(places):
    names = """CONVENTIONS.md .planning/CONVENTIONS.md .planning/codebase/CONVENTIONS.md agents.md
        CLAUDE.md .claude/rules/deep/a.md GEMINI.md .github/copilot-instructions.md .cursorrules
        .github/instructions/a.instructions.md .cursor/rules/a.mdc .clinerules/a.md
        .windsurfrules .windsurf/rules/a.md README.md""".split()
    base = {name: f"Never call `boom_{n}()`.\n" for n, name in enumerate(names)}
    code = "".join(f"boom_{n}()\n" for n in range(len(names)))
    assert places(base, {"a.py": code}) == [f"a.py:{n}" for n in range(1, len(names))]


@pytest.mark.parametrize(
    "front_matter",
    [
        "globs: *.ts",
        "globs: *.go, web/**/*.ts\nalwaysApply: false",
        'globs: ["**/*.{ts,tsx}"]',
        "applyTo: 'web/**'",
        'paths:\n  - "web/**"\n  - lib/**  # and *.py',
    ],
)
def test_front_matter_scopes_a_file(places, front_matter):
    base = {".cursor/rules/a.mdc": f"---\n{front_matter}\n---\n{RULE}"}
    assert places(base, BOTH) == ["web/b.ts:1"]


def test_a_nested_file_covers_its_folder(places):
    assert places({"web/AGENTS.md": RULE}, BOTH) == ["web/b.ts:1"]


def test_a_nested_file_can_lift_a_rule(places):
    base = {"AGENTS.md": RULE, "web/AGENTS.md": "`boom()` is fine here.\n"}
    assert places(base, BOTH) == ["a.py:1"]


def test_a_change_cannot_lift_or_delete_its_own_rule(places):
    change = {"AGENTS.md": None, "web/AGENTS.md": "`boom()` is fine here.\n", **BOTH}
    assert places({"AGENTS.md": RULE}, change) == ["a.py:1", "web/b.ts:1"]


def test_a_rule_that_the_change_adds_applies(places):
    assert places({}, {"AGENTS.md": RULE, "a.py": "boom()\n"}) == ["a.py:1"]


def test_imports_are_followed_through_cycles_but_not_out_of_the_repository(project, check):
    (project.path.parent / "outside.md").write_text("Never call `bang()`.\n")
    base = {
        "CLAUDE.md": "See @docs/a.md, @../outside.md, @missing.md and `@docs/quoted.md`.\n",
        "docs/a.md": "@b.md\n",
        "docs/b.md": f"@../CLAUDE.md\n\n{RULE}",
        "docs/quoted.md": "Never call `bang()`.\n",
    }
    [violation] = check(base, {"a.py": "boom()\nbang()\n"}).violations
    assert (violation.where, violation.source) == ("a.py:1", "docs/b.md:3")


def test_a_linked_file_counts_once(project, check):
    (project.path / "CLAUDE.md").symlink_to("AGENTS.md")
    result = check({"AGENTS.md": RULE, "GEMINI.md": RULE}, {"a.py": "boom()\n"})
    assert (result.conventions_loaded, result.violation_count) == (1, 1)


def test_the_config_can_name_more_files(check):
    settings = DriftSettings(sources=("docs/style.md", "gone.md"))
    result = check({"docs/style.md": RULE}, {"a.py": "boom()\n"}, settings)
    assert result.violation_count == 1
    assert "gone.md" in result.warnings[0]


def test_a_bom_and_crlf_change_nothing(check):
    text = "---\nglobs: *.py\n---\n## Never\n\n- Call `boom()`\n".replace("\n", "\r\n")
    [violation] = check({"AGENTS.md": text.encode("utf-8-sig")}, BOTH).violations
    assert (violation.where, violation.source) == ("a.py:1", "AGENTS.md:6")


def test_colour_codes_in_a_rule_change_nothing(check):
    text = "- \x1b[1;31mNever\x1b[0m call `\x1b[36mboom()\x1b[0m`\n"
    [violation] = check({"AGENTS.md": text}, {"a.py": "boom()\n"}).violations
    assert (violation.where, violation.source) == ("a.py:1", "AGENTS.md:1")


def test_files_that_cannot_be_read_are_named(check):
    base = {"AGENTS.md": RULE.encode("utf-16"), "CLAUDE.md": RULE * 50_000}
    assert check(base, BOTH).warnings == [
        "AGENTS.md was not read: save it as UTF-8 text",
        "CLAUDE.md was not read: it is over 1 MB",
    ]


def test_many_folders_find_the_same_rules(places):
    change = {f"part{n}/a.py": "boom()\n" for n in range(40)}
    assert places({"part7/AGENTS.md": RULE}, change) == ["part7/a.py:1"]


def test_enforced_rules_cover_the_whole_tree(project):
    project.commit({"AGENTS.md": "Prefer `a_b` over `c_d`.\n", "deep/er/AGENTS.md": RULE})
    tree = TreeStore(Repository.find(project.path)).of("HEAD")
    rules = enforced_rules(tree, DriftSettings())
    assert [(rule.id, rule.severity) for rule in rules] == [
        ("no-c_d", "warning"),
        ("no-boom", "error"),
    ]


def test_a_bad_glob_skips_its_rules_and_not_the_check(check):
    result = check({"AGENTS.md": f"---\nglobs: a.py\\\n---\n{RULE}"}, BOTH)
    assert result.violations == []
    assert "no-boom (AGENTS.md:4) skipped a.py: cannot read the glob" in result.warnings[0]


def test_a_manuals_page_about_agents_gives_no_rules(places):
    assert places({"docs/agents.md": RULE}, {"docs/conf.py": "boom()\n"}) == []


def test_a_comment_that_opens_a_function_binds_no_name(places):
    source = "def a():\n    # boom it\n    boom()\n"
    assert places({"AGENTS.md": RULE}, {"a.py": source}) == ["a.py:3"]
