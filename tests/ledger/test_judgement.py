import json
import textwrap
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from earned.ledger.judgement import read_judgement
from earned.ledger.refusal import Refusal
from earned.ledger.rows import CLASSES, SEVERITIES


def block(fence="```", label="pan-verdict", **fields):
    body = {"contract": "1.0", "agent": "pan-reviewer", "outcome": "pass"} | fields
    return f"{fence}{label}\n{json.dumps(body)}\n{fence}\n"


def judge(text, agent=None):
    return read_judgement(textwrap.dedent(text), "04", agent)


def codes(judgement):
    return {warning.partition(":")[0] for warning in judgement.warnings}


FAIL = block(outcome="fail")


@pytest.mark.parametrize(
    "text",
    [
        block() + FAIL,
        block("~~~~", "earned-verdict", outcome="FAIL ", contract=1),
        "1. Verdict:\n" + textwrap.indent(FAIL, "      "),
        FAIL + "The form is:\n````markdown\n" + block() + "````\n",
        FAIL + "~~~\n" + block() + "~~~\n",
        "```python\nnever closed\n" + FAIL,
        "```markdown\n# Review\n" + FAIL + "```\n",
    ],
)
def test_the_last_block_that_is_not_quoted_is_the_verdict(text):
    assert judge(text).outcome == "fail"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (block() + "```pan-verdict\n{}", "unterminated_block"),
        (block() + "```pan-verdict\n{,}\n```", "invalid_json"),
        ("```pan-verdict\n" + "[" * 100_000 + "\n```", "invalid_json"),
        ("```pan-verdict\n[]\n```", "invalid_verdict"),
        (block(contract="2.0", agent=None), "unsupported_contract"),
        (block(agent="Big Name", outcome="?"), "missing_agent"),
        (block(outcome="approved"), "invalid_outcome"),
        ("Looks good.", "no_verdict"),
        ("---\nstatus: done\n---\n", "unknown_status"),
        ("---\nstatus: [passed\n---\n", "invalid_front_matter"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(text, code):
    with pytest.raises(Refusal) as refusal:
        judge(text)
    assert refusal.value.code == code


@pytest.mark.parametrize(("word", "outcome"), [("NEEDS_FIXES", "pass"), ("PASS", "fail")])
def test_a_mismatch_takes_the_worse_outcome_and_its_word(word, outcome):
    judgement = judge(block(verdict=word, outcome=outcome))
    assert (judgement.outcome, judgement.verdict) == ("fail", "NEEDS_FIXES")
    assert codes(judgement) == {"outcome_mismatch"}


def test_findings_are_normalised_with_a_warning_for_each_loss():
    findings = [
        {
            "summary": " long\n" + "word " * 100,
            "class": " RISK",
            "severity": "Error",
            "where": "a\\b",
        },
        {"summary": "odd", "class": "smell", "severity": 3, "where": " "},
        {"class": "defect"},
        *[{"summary": f"filler {n}", "class": "human", "severity": "low"} for n in range(100)],
    ]
    text = block(findings=findings, phase=5, not_checked=["e2e", {"gate": "lint"}, {"reason": "x"}])
    judgement = judge(text, agent="other")

    long, odd, *rest = judgement.claims
    assert (long.class_, long.wording.severity, long.wording.where) == ("risk", "high", "a/b")
    assert len(long.wording.summary) == 300 and long.wording.summary.endswith("…")
    assert (odd.class_, odd.wording.severity, odd.wording.where) == ("quality", "info", None)
    assert len(rest) == 97
    assert [entry["check"] for entry in judgement.not_checked] == ["e2e", "lint"]
    assert codes(judgement) == set(
        """agent_mismatch phase_mismatch findings_truncated summary_truncated unknown_class
        unknown_severity finding_dropped""".split()
    )


def test_the_verifiers_front_matter():
    judgement = judge(
        """\
        ---
        phase: 04-billing
        status: gaps_found  # two gaps
        test_gate: skipped
        test_gate_reason: no database
        re_verification: {gaps_closed: [Totals add up]}
        gaps:
          - truth: Users can export
            status: partial
            reason: >
              The header row
              is absent
            artifacts:
              - path: src/export.py
          - truth: Refunds work
        human_verification:
          - {test: Open the PDF, expected: A logo}
        unrequested:
          - path: src/theme.css
        ---
        """
    )
    assert (judgement.agent, judgement.outcome, judgement.warnings) == ("pan-verifier", "fail", [])
    assert [(c.class_, c.wording.where, c.wording.summary) for c in judgement.claims] == [
        ("partial", "src/export.py", "Users can export — The header row is absent"),
        ("missing", None, "Refunds work"),
        ("human", None, "Open the PDF — expected: A logo"),
        ("unrequested", "src/theme.css", "unrequested change to src/theme.css"),
    ]
    assert judgement.not_checked == [{"check": "tests", "reason": "no database"}]
    assert [(a.summary, a.status) for a in judgement.answers] == [("Totals add up", "resolved")]


def test_unquoted_sentences_in_front_matter_are_read():
    text = (
        "---\nstatus: gaps_found\ngaps:\n  - truth: `tax` works\n    reason: Missing: it's 0\n---"
    )
    assert judge(text).claims[0].wording.summary == "`tax` works — Missing: it's 0"


def test_a_failed_gate_lowers_a_pass_and_only_the_gate_closes_its_finding(reviewer):
    report = "---\nstatus: passed\ntest_gate: {}\n---\n"
    lowered = reviewer.record_text(report.format("failed"))
    assert (lowered.verdict, lowered.agent_verdict) == ("gaps_found", "passed")
    assert lowered.lowered_by == ["test_gate"]

    answer = {"id": lowered.finding_ids[0], "status": "resolved", "evidence": "trust me"}
    assert reviewer.record(agent="pan-verifier", resolutions=[answer]).resolved == 0
    assert reviewer.record_text(report.format("passed")).resolved == 1


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=20),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["summary", "class", "where", "id", "check"]), inner)
    ),
    max_leaves=12,
)
FIELDS = ["findings", "resolutions", "not_checked", "verdict", "phase", "agent"]


@given(st.dictionaries(st.sampled_from(FIELDS), json_values))
def test_any_block_is_refused_or_gives_well_formed_findings(fields):
    with suppress(Refusal):
        for claim in read_judgement(block(**fields), "04").claims:
            assert claim.class_ in CLASSES
            assert claim.wording.severity in SEVERITIES
            assert 0 < len(claim.wording.summary) <= 300
