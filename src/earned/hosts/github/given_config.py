"""The input `config`, which names a file that the pull request can edit."""

import json
import os
from dataclasses import replace
from pathlib import Path

from earned.auditing.change import Change
from earned.auditing.engine import audit_change
from earned.auditing.findings import finding
from earned.auditing.options import Options
from earned.config.loading import load_config
from earned.config.settings import Config
from earned.model.report import Report
from earned.model.verdict import Verdict, worst
from earned.repo.trees import Tree

_OWN_NAME = "earned.toml"


def audit_under(given: str, change: Change, options: Options) -> Report:
    """The base's version of the file judges, and a change to what it says is for a person."""
    name = Path(os.path.relpath(given or _OWN_NAME, change.store.repository.root)).as_posix()
    if name == _OWN_NAME:
        return audit_change(change, options).report
    config = _config_in(change.base.tree, name)
    if config is None:
        return audit_change(change, replace(options, config=Path(given))).report
    report = audit_change(change, replace(options, config=config)).report
    if _config_in(change.head.tree, name) != config:
        summary = f"This change alters {name}, which judges it. The base's version was used."
        edit = [change.head.tree.text(name)]
        found = finding("loosened-config", Verdict.REVIEW, name, summary, identity=edit)
        report.findings.append(found)
        report.verdict = worst([report.verdict, Verdict.REVIEW])
    return report


def _config_in(tree: Tree, name: str) -> Config | None:
    if name.startswith("../") or tree.read(name) is None:
        return None
    pointer = f"extends = {json.dumps(name, ensure_ascii=False)}".encode()
    loaded = load_config(tree.edited({_OWN_NAME: tree.store.write_file(pointer)}))
    return loaded.config if loaded else None
