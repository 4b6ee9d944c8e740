from earned.ledger.project import Project
from earned.ledger.scope import check_scope

PLAN = "---\nfiles-modified: [./src/tax.py, docs/]\n---\n"
SUMMARY = "---\nkey-files:\n  created:\n    - src/extra.py\n  modified: src/tax.py\n---\n"


def leads(scope):
    return {lead.path: (lead.hint, lead.sources) for lead in scope.candidates}


def test_a_phase_is_held_to_its_plans(project):
    phase = ".planning/phases/10-tax"
    project.commit({".planning/phases/100-later/plan.md": "", "old.py": ""}, "feat(100-01): other")
    touched = [
        "src/tax.py",
        "docs/a/b.md",
        "src/extra.py",
        "tests/test_tax.py",
        "uv.lock",
        "é t.py",
    ]
    project.write({f"{phase}/10-01-PLAN.md": PLAN, f"{phase}/10-01-summary.md": SUMMARY})
    project.commit(dict.fromkeys([*touched, ".claude/settings.json"], ""), "fix(010-1)!: tax")

    scope = check_scope(Project.find(project.path), phase="10")
    assert (scope.directory, scope.commits, scope.declared) == (phase, 1, ["docs/", "src/tax.py"])
    assert leads(scope) == {
        "src/extra.py": (None, ["summary", "commit"]),
        "tests/test_tax.py": ("test_for_declared", ["commit"]),
        "é t.py": (None, ["commit"]),
    }
    reasons = {excluded.reason for excluded in scope.excluded}
    assert reasons == {"planning tree", "lockfile", "PAN runtime directory"}


def test_without_git_the_summaries_alone_count(tmp_path):
    phase = tmp_path / ".planning/phases/04-tax"
    phase.mkdir(parents=True)
    (phase / "plan.md").write_text(PLAN)
    (phase / "summary.md").write_text(SUMMARY)
    scope = check_scope(Project.find(phase), phase="4")
    assert (scope.git, leads(scope)) == (False, {"src/extra.py": (None, ["summary"])})


def test_a_range_shows_this_branchs_work_whatever_its_subjects(project):
    project.commit({"gone.py": "x"})
    project.git("branch", "topic")
    project.commit({"only_on_main.py": ""})
    project.git("switch", "-q", "topic")
    project.commit({"pkg/tax.go": "", "pkg/tax_test.go": "", "gone.py": None, "web/a.css": ""})
    project.write({"uncommitted.py": ""})

    def undeclared(*args):
        run = project.earned("findings", "scope", *args, "--declared", "pkg/tax.go,web", "--json")
        return {lead["path"]: lead["hint"] for lead in run.json["candidates"]}

    committed = {"gone.py": None, "pkg/tax_test.go": "test_for_declared"}
    assert undeclared("main..HEAD") == committed
    assert undeclared("--range", "main") == committed | {"uncommitted.py": None}
    assert undeclared() == {"uncommitted.py": None}
    assert "no commit named" in project.earned("findings", "scope", "nowhere..HEAD").err


def test_before_the_first_commit_every_file_is_a_change(project):
    project.write({"asked.py": "", "extra.py": ""})
    assert project.earned("findings", "scope", "--declared", "asked.py", "--raw").out == "1\n"
