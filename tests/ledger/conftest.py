import json

import pytest

from earned.ledger.fold import Ledger
from earned.ledger.project import Project
from earned.ledger.record import record_report


class Reviewer:
    """Writes verdict blocks and records them in one repository."""

    def __init__(self, path):
        self.project = Project.find(path)

    @staticmethod
    def finding(summary, where="src/app.py:3", class_="defect", severity="high"):
        return {"class": class_, "severity": severity, "where": where, "summary": summary}

    @staticmethod
    def report(*findings, outcome="fail", **fields):
        block = {"contract": "1.0", "agent": "reviewer", "outcome": outcome, "findings": findings}
        return f"# Review\n\n```earned-verdict\n{json.dumps(block | fields)}\n```\n"

    def record(self, *findings, on="4", **fields):
        return self.record_text(self.report(*findings, **fields), on)

    def record_text(self, text, on="4"):
        return record_report(self.project, text, phase=on)

    @property
    def findings(self):
        return Ledger.read(self.project.root).findings

    @property
    def statuses(self):
        return {entry.summary: entry.status for entry in self.findings.values()}


@pytest.fixture
def reviewer(project):
    return Reviewer(project.path)
