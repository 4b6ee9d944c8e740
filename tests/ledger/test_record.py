import json

import pytest

from earned.ledger.dispose import dispose_findings
from earned.ledger.fold import Ledger


def resolved(id, evidence="the test passes"):
    return {"id": id, "status": "resolved", "evidence": evidence}


def codes(result):
    return [warning.partition(":")[0] for warning in result.warnings]


def test_two_reports_give_the_ids_and_figures_that_pan_wizard_gives(project, reviewer):
    finding = reviewer.finding
    first = reviewer.report(
        finding("Rounding drops half a cent on refunds.", "src/tax.py:18"),
        finding("CSV export has no header row", "src/export.py", "missing"),
        finding("Flag names mix dashes and underscores", "src/cli.py:7", "quality", "low"),
        finding("Upload size is unbounded", "src/load.py:40", "risk"),
        agent="pan-reviewer",
        verdict="NEEDS_FIXES",
    )
    second = reviewer.report(
        finding("CSV export header row has no currency column", "src/export.py:12", "partial"),
        agent="pan-reviewer",
        verdict="PASS_WITH_WARNINGS",
        outcome="pass",
        resolutions=[
            resolved("f_069c30230f"),
            {"id": "f_af3da7a69a", "status": "still_present"},
            {"id": "f_80a4c8d391", "status": "resolved"},
        ],
    )
    project.write({".planning/roadmap.md": "# Roadmap\n## v1.2 Billing\n", "first.md": first})
    ledger = project.path / ".planning/findings.jsonl"
    record = ("findings", "record", "--phase", "4")

    assert project.earned(*record, "--file", "first.md", "--raw").out == "NEEDS_FIXES\n"
    deferral = ("f_af3da7a69a", "--as", "Deferred", "--reason", "rename in 2.0")
    assert project.earned("findings", "dispose", *deferral).code == 0
    rows = len(ledger.read_text().splitlines())
    result = project.earned(*record, "--stdin", "--json", stdin=second).json

    expected = {"attempt": 2, "findings": 2, "new": 0, "rematched": 1, "resolved": 1, "reopened": 0}
    assert {name: result[name] for name in expected} == expected
    assert (result["phase"], result["unaddressed"]) == ("04", ["f_80a4c8d391"])
    assert project.earned(*record, "--text", second, "--json").json["duplicate"]
    assert len(ledger.read_text().splitlines()) == rows + 2
    listed = project.earned(
        "findings", "list", "--phase", "004", "--agent", "pan-reviewer", "--json"
    )
    assert {entry["id"]: entry["status"] for entry in listed.json["findings"]} == {
        "f_069c30230f": "fixed",
        "f_ba112c7021": "open",
        "f_af3da7a69a": "deferred",
        "f_80a4c8d391": "open",
    }
    churn = {"reports": 2, "transitions": 1, "added": 0, "dropped": 2, "rate": 0.5}
    assert listed.json["churn"] == churn
    assert project.earned("findings", "debt", "--milestone", "1.2", "--raw").out == (
        "1 deferred, 2 open\n"
    )
    shown = project.earned("findings", "list").out
    assert "fixed by pan-reviewer at attempt 2: the test passes" in shown


def test_any_repository_works_and_the_phase_is_the_branch(project, reviewer):
    project.commit({"src/app.py": ""})
    project.git("switch", "-qc", "feature/tax")
    text = reviewer.report(reviewer.finding("Total is off by one"))
    result = project.earned("findings", "record", "--stdin", "--json", stdin=text, cwd="src").json

    assert (result["phase"], result["ledger"]) == ("feature/tax", ".earned/findings.jsonl")
    assert (project.path / result["saved"]).read_text() == text
    untracked = project.git("ls-files", "--others", "--exclude-standard").split()
    assert sorted(untracked) == sorted(
        [".earned/.gitattributes", result["ledger"], result["saved"]]
    )


@pytest.mark.parametrize(
    ("args", "code"),
    [
        (["record"], "one_input"),
        (["record", "--stdin", "--text", "x"], "one_input"),
        (["record", "--file", "absent.md"], "unreadable_file"),
        (["record", "--text", " \n"], "empty_input"),
        (["record", "--text", "x", "--phase", " "], "phase_required"),
        (["list", "--status", "done"], "invalid_status"),
        (["list", "--class", "bug"], "invalid_class"),
        (["dispose", "f_1", "--as", "open"], "invalid_disposition"),
        (["dispose", "f_1", "--as", "dismissed", "--reason", " "], "reason_required"),
        (["dispose", "--as", "fixed", "--phase", "4"], "no_targets"),
        (["scope"], "phase_required"),
        (["scope", "9"], "phase_not_found"),
    ],
)
def test_a_refusal_exits_1_and_writes_nothing(project, args, code):
    run = project.earned("findings", *args, "--json")
    assert (run.code, run.json["error"]) == (1, code)
    assert not (project.path / ".earned").exists()


def test_a_malformed_command_line_exits_64(project):
    assert project.earned("findings", "list", "--phase").code == 64


def test_silence_and_answers_without_evidence_close_nothing(reviewer):
    (id,) = reviewer.record(reviewer.finding("Total is off by one")).finding_ids
    for answers in ([], [resolved(id, " ")], [{"id": id, "status": "looks fine"}]):
        result = reviewer.record(outcome="pass", resolutions=answers)
        assert result.unaddressed == [id]
        assert "open_findings_unaddressed" in codes(result)
    assert reviewer.findings[id].status == "open"


def test_a_finding_that_is_both_resolved_and_listed_stays_open(reviewer):
    finding = reviewer.finding("Total is off by one")
    (id,) = reviewer.record(finding).finding_ids
    result = reviewer.record(finding, resolutions=[resolved(id), resolved("f_0000000000")])
    assert sorted(codes(result)) == ["resolution_contradicted", "resolution_unmatched"]
    assert reviewer.findings[id].status == "open"


def test_one_reviewer_cannot_close_anothers_finding(reviewer):
    (id,) = reviewer.record(reviewer.finding("Total is off by one")).finding_ids
    assert reviewer.record(agent="other", resolutions=[resolved(id)]).resolved == 0


def test_the_same_failure_after_a_pass_is_a_regression_and_no_duplicate(reviewer):
    finding = reviewer.finding("Total is off by one")
    (id,) = reviewer.record(finding).finding_ids
    reviewer.record(outcome="pass", resolutions=[resolved(id)])
    again = reviewer.record(finding)
    assert (again.recorded, again.attempt, again.reopened) == (True, 3, 1)
    assert reviewer.findings[id].status == "open"


def test_evidence_closes_a_deferred_finding_but_a_report_does_not_undo_a_dismissal(reviewer):
    kept, waived = reviewer.finding("No retry"), reviewer.finding("Odd name", "b.py")
    deferred, dismissed = reviewer.record(kept, waived).finding_ids
    dispose_findings(reviewer.project, "deferred", ids=[deferred], reason="later")
    dispose_findings(reviewer.project, "dismissed", ids=[dismissed], reason="it is fine")
    reviewer.record(waived, resolutions=[resolved(deferred)])
    assert reviewer.statuses == {"No retry": "fixed", "Odd name": "dismissed"}


def test_an_escalation_shows_and_the_first_rating_is_kept(reviewer):
    (id,) = reviewer.record(reviewer.finding("Query is built by hand", severity="low")).finding_ids
    reviewer.record(reviewer.finding("Query is built by hand", "src/app.py:9", severity="blocker"))
    entry = reviewer.findings[id]
    assert (entry.severity, entry.where) == ("critical", "src/app.py:9")
    assert entry.first_worded.severity == "low"


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Upload size is unbounded", "Upload size is unlimited", True),
        ("3 callers ignore the error code", "4 callers ignore the error code", True),
        ("Login works — no form", "Login works — the session cookie never gets written", True),
        ("Округление теряет цент при возврате", "При возврате округление снова теряет цент", True),
        ("退款时舍入会丢失半分钱", "退款时的舍入仍会丢失半分钱", True),
        ("Image width is not validated", "Image height is not validated", False),
        ("No test covers parse_date", "No test covers parse_time", False),
        ("Upload size is unbounded", "The cache is never cleared", False),
    ],
)
def test_which_summaries_are_one_finding(reviewer, first, second, same):
    before = reviewer.record(reviewer.finding(first))
    after = reviewer.record(reviewer.finding(second, "src/app.py:40"))
    assert (after.finding_ids == before.finding_ids) == same
    assert [(match.was, match.now) for match in after.rematches] == [(first, second)] * same


def test_a_loose_match_cannot_take_the_id_of_a_later_exact_one(reviewer):
    old = reviewer.finding("Timeout of the payment call is ignored")
    (id,) = reviewer.record(old).finding_ids
    result = reviewer.record(reviewer.finding("Timeout of the slow refund call is ignored"), old)
    assert (result.new, result.rematched, result.finding_ids[1]) == (1, 0, id)


def test_a_sibling_does_not_inherit_a_dismissal(reviewer):
    (id,) = reviewer.record(reviewer.finding("The invoice total is not validated")).finding_ids
    dispose_findings(reviewer.project, "dismissed", ids=[id], reason="done upstream")
    assert reviewer.record(reviewer.finding("The refund total is not validated")).new == 1


def test_a_verdict_that_was_cut_short_is_finished_by_recording_it_again(project, reviewer):
    (id,) = reviewer.record(reviewer.finding("Total is off by one")).finding_ids
    reviewer.record(outcome="pass", resolutions=[resolved(id)])
    ledger = project.path / ".earned/findings.jsonl"
    ledger.write_bytes(ledger.read_bytes()[:-40])
    assert reviewer.findings[id].status == "open"

    assert reviewer.record(outcome="pass", resolutions=[resolved(id)]).duplicate
    assert reviewer.findings[id].status == "fixed"


def test_dispose_fails_only_when_nothing_that_was_asked_for_is_so(project, reviewer):
    (id,) = reviewer.record(reviewer.finding("Total is off by one")).finding_ids
    project.git("config", "user.name", "maintainer")
    dispose = ("findings", "dispose", "--as", "decision", "--reason", "by design", "--json")

    assert project.earned(*dispose, "--phase", "04", "--open").json["disposed"] == [id]
    again = project.earned(*dispose, id)
    assert (again.code, again.json["skipped"]) == (0, [{"id": id, "why": "already decision"}])
    assert project.earned(*dispose, "f_0000000000").code == 1
    assert reviewer.findings[id].disposed_by == "maintainer"


def test_debt_orders_phases_and_mentions_other_milestones(project, reviewer):
    project.write({".planning/ROADMAP.md": "## v1.0 First\n"})
    reviewer.record(reviewer.finding("Old debt"), on="1")
    project.write({".planning/ROADMAP.md": "## v1.0 First (shipped)\n## v1.1 Second\n"})
    for phase in ("topic", "10", "9", "9.1"):
        reviewer.record(reviewer.finding("New debt"), on=phase)
    debt = project.earned("findings", "debt", "--json").json
    assert [phase["phase"] for phase in debt["phases"]] == ["09", "09.1", "10", "topic"]
    assert (debt["milestone"], debt["other_milestones"]) == ("v1.1", {"v1.0": 1})


def test_findings_survive_a_move_to_pan_wizard(project, reviewer):
    (id,) = reviewer.record(reviewer.finding("Total is off by one")).finding_ids
    (project.path / ".planning").mkdir()
    result = reviewer.record(outcome="pass", resolutions=[resolved(id)])
    assert (result.ledger, result.resolved) == (".planning/findings.jsonl", 1)


@pytest.mark.parametrize("order", [("left", "right"), ("right", "left")])
def test_ledgers_from_two_branches_merge(project, reviewer, order):
    finding = reviewer.finding
    fixed, waived = reviewer.record(finding("Off by one"), finding("Odd name", "b.py")).finding_ids
    project.commit()
    for branch in order:
        project.git("switch", "-qc", branch, "main")
        reviewer.record(finding("Both saw this"), agent="shared")
        if branch == "left":
            reviewer.record(finding("Only left", "c.py"), resolutions=[resolved(fixed)])
        else:
            dispose_findings(reviewer.project, "dismissed", ids=[waived], reason="fine")
        project.commit()
    project.git("merge", "--no-edit", order[0])

    assert reviewer.statuses == {
        "Off by one": "fixed",
        "Odd name": "dismissed",
        "Both saw this": "open",
        "Only left": "open",
    }
    ledger = Ledger.read(project.path)
    assert (ledger.malformed_rows, len(ledger.verdicts_of("shared", "4"))) == (0, 1)


def test_the_prompt_lists_open_findings_and_its_filled_in_block_is_recorded(project, reviewer):
    (id,) = reviewer.record(reviewer.finding("Uses ``` and\nnew lines"), on="main").finding_ids
    prompt = project.earned("findings", "prompt").out
    assert f"{id} high defect src/app.py:3: Uses ``` and new lines" in prompt
    echoed = project.earned("findings", "record", "--text", prompt, "--json")
    assert echoed.json["error"] == "invalid_outcome"

    answer = prompt.replace('"OUTCOME"', '"fail"').replace('"ID"', json.dumps(id))
    result = reviewer.record_text(answer, "main")
    assert (result.resolved, result.new, result.warnings) == (1, 1, [])


def test_front_matter_too_long_to_parse_quickly_is_refused(project):
    text = "---\nstatus: gaps_found\ngaps:\n" + "  - truth: a\n" * 30_000 + "---\n"
    run = project.earned("findings", "record", "--stdin", "--json", stdin=text)
    assert (run.code, run.json["error"]) == (1, "input_too_large")
