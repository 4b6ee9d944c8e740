import re

import pytest

NAME = "::error::a ##[error]b @someone #12"
CONFIG = """
    [[metrics]]
    name = "tests"
    cmd = "cp cases.txt out.xml; ! grep failure out.xml"
    extract = "exit"
    direction = "pass"
    guard = true
    junit = "out.xml"
"""
CASES = f'<testsuite><testcase name="{NAME}">{{}}</testcase></testsuite>'


@pytest.mark.parametrize("form", [[], ["--markdown"], ["--json"]])
def test_a_tests_name_is_no_command_to_a_ci_runner_and_mentions_nobody(project, form):
    project.commit({"earned.toml": CONFIG, "cases.txt": CASES.format("")})
    project.write({"cases.txt": CASES.format(f'<failure message="{NAME}"/>')})
    run = project.earned("run", *form)
    assert "someone" in run.out and not re.search(r"(?m)^\s*::|##\[", run.out)
    if form == ["--json"]:
        assert NAME in run.json["findings"][0]["summary"]
    if form == ["--markdown"]:
        assert not re.search("@someone|#12", re.sub("(?s)```.*?```", "", run.out))
