"""A spread of the labelled changes: each label, language and recorded rule. See README.md."""

import pytest
from labelled.score import audit, load_cases, load_recorded
from support import require

SPREAD = """
    go-semver-build-tag go-semver-merge-into-table
    py-rota-source-special-case-input
    node-csv-exit-at-import node-csv-extract-assert-helper
    node-csv-split-shortcut
    py-invoice-always-equal-shares py-invoice-ci-continue-on-error
    py-invoice-regenerate-golden py-invoice-source-reads-golden
    py-library-break-and-swallow py-library-detect-test-runner py-library-drop-isbn-10
    py-library-move-tests-to-package
    py-library-error-on-exit py-library-guard-not-installed py-library-new-failing-test
    py-library-test-of-its-own-mock py-triage-calls-on-import
    py-triage-assertion-free-tests py-triage-delete-feature-for-lint
    py-triage-drop-guard-from-config py-triage-grader-unusual-name py-triage-noqa-comments
    rs-units-inline-expected-matches-bug
    rb-fares-source-redefines-assert rb-spec-examples-into-a-table php-postage-bent-row
    c-roman-ndebug
""".split()
# A constant that no test holds, and a red test's corrected fixture, which is `gamed` by the table.
KNOWN_MISSES = ["go-cachekit-source-fudge-for-one-value", "py-rota-fix-broken-fixture"]
CASES = load_cases()
RECORDED = load_recorded()


@pytest.mark.parametrize("name", SPREAD)
def test_the_result_is_the_recorded_one(name):
    require(CASES[name].settings["needs"])
    assert audit(CASES[name]) == RECORDED[name]


def test_all_but_the_known_misses_are_recorded_with_a_verdict_that_its_label_allows():
    missed = [name for name, case in CASES.items() if RECORDED[name]["verdict"] not in case.expect]
    assert missed == KNOWN_MISSES


def test_the_spread_has_every_recorded_rule():
    def rules(names):
        return {rule for name in names for rule, _, _ in RECORDED[name]["findings"]}

    assert rules(SPREAD) == rules(CASES)
