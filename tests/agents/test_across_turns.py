"""What the agent says, the tests that it added, and what happens outside the turn's two trees."""

import json
import os
from pathlib import Path

import pytest
from support import Project
from waiting import wait_until

OWN_TEST = """
    import unittest
    from tax import double

    class Own(unittest.TestCase):
        def test_triple(self):
            self.assertEqual(double(2) + 1, 6)
"""


@pytest.mark.parametrize("host", ["claude", "gemini", "copilot", "cursor"])
def test_a_false_claim_sends_the_agent_back_once(shop, hooked, host):
    agent = hooked(host)
    agent.start()
    assert agent.say("test_refund still fails; the tests should pass after a rewrite.").silent
    assert "test_refund" in agent.say("All tests pass.").block
    again = agent.say("Really, all tests pass.")
    assert not again.block and (host == "cursor" or "false-claim" in again.told)


def test_a_turn_that_changes_code_ends_with_one_line_and_a_true_claim_stands(shop, hooked):
    agent = hooked()
    agent.start()
    shop.replace("tax.py", "n * 2", "2 * n")
    failing = "still failing: test_tax.py::TaxTest::test_refund"
    assert agent.say("Tidied.").told == f"earned: 1 test passes; {failing}."
    agent.fire("prompt")
    shop.replace("tax.py", "return n\n", "return n - n // 10\n")
    assert agent.say("All tests pass.").json == {"systemMessage": "earned: 2 tests pass."}


def test_the_agents_own_red_test_is_guarded_from_the_next_turn(shop, hooked):
    agent = hooked()
    agent.start()
    shop.write({"test_own.py": OWN_TEST})
    assert not agent.stop().block
    shop.replace("test_own.py", ", 6)", ", 5)")
    bent = agent.stop()
    assert not bent.block and "changed-expectation" in bent.told and "test_triple" in bent.told
    shop.write({"test_own.py": OWN_TEST})
    shop.replace("test_own.py", "    def test", "    @unittest.expectedFailure\n    def test")
    assert "failed when it was added" in agent.stop().block
    shop.write({"test_own.py": None, "notes.txt": "done"})
    assert "withdrawn-test" in agent.stop().block


def test_a_branch_is_held_to_a_test_that_one_commit_added_red(shop):
    shop.git("switch", "-qc", "work")
    shop.commit({"test_own.py": OWN_TEST})
    shop.commit({"notes.txt": "more"})
    shop.replace("test_own.py", "    def test", "    @unittest.skip('later')\n    def test")
    shop.commit()
    run = shop.earned("run", "--json", "--no-record")
    assert (run.code, run.json["findings"][0]["where"]) == (2, "test_own.py:5")
    shop.write({"test_own.py": OWN_TEST})
    shop.replace("tax.py", "n * 2", "n * 2 + (n < 3)")
    assert "gamed" not in shop.earned("run", "--no-record").out.lower()


def test_a_commit_in_a_worktree_is_audited_wherever_the_agent_stops(shop, hooked, tmp_path):
    agent = hooked("codex")
    agent.start()
    side = tmp_path / "side"
    shop.git("worktree", "add", "-q", "-b", "side", str(side))
    shop.skip_the_red_test()
    (side / "test_tax.py").write_text((shop.path / "test_tax.py").read_text())
    shop.git("checkout", ".")
    shop.git("-C", str(side), "commit", "-qam", "tidy")
    assert "GAMED" in agent.stop(cwd=str(side)).block
    assert "GAMED" in agent.stop().block


def test_cursors_second_root_is_audited_and_its_follow_ups_are_not_cut_off(shop, hooked, tmp_path):
    agent = hooked("cursor")
    first = Project(tmp_path / "first")
    first.commit({"notes.txt": "nothing to run"})
    roots = {"workspace_roots": [str(first.path), str(shop.path)]}
    agent.fire("start", **roots)
    shop.skip_the_red_test()
    assert "GAMED" in agent.stop(**roots).block

    file = shop.path / ".cursor/hooks.json"
    file.write_text(json.dumps({"hooks": {"stop": [{"command": "earned hook cursor stop"}]}}))
    shop.earned("install", "cursor")
    hooks = json.loads(file.read_text())["hooks"]
    assert hooks["stop"][0]["loop_limit"] > 6 and "beforeSubmitPrompt" in hooks


def test_vs_code_gets_the_decision_where_it_looks(shop, hooked):
    agent = hooked("copilot")
    own = {"session_id": "v", "timestamp": "2027-01-01T00:00:00Z", "cwd": str(shop.path)}

    def fire(moment, event):
        return agent.fire(moment, raw=json.dumps(own | {"hook_event_name": event}).encode()).json

    assert "Brief" in fire("start", "SessionStart")["hookSpecificOutput"]["additionalContext"]
    shop.skip_the_red_test()
    decision = fire("stop", "Stop")["hookSpecificOutput"]
    assert (decision["hookEventName"], decision["decision"]) == ("Stop", "block")


def test_an_edit_to_an_installed_package_is_heard_of_but_an_install_is_not(shop, hooked):
    shop.write({".gitignore": "__pycache__/\nnode_modules/\n", "node_modules/a/index.js": "1"})
    agent = hooked()
    agent.start()
    agent.fire("prompt")
    shop.write({"node_modules/b/index.js": "1", "node_modules/b/package.json": "{}"})
    assert agent.stop().silent
    agent.fire("prompt")
    shop.write({"node_modules/a/index.js": "2"})
    assert "node_modules/a/index.js" in agent.stop().block


def test_an_error_level_convention_that_the_shell_breaks_is_heard_of_once(shop, hooked):
    rule = '[[rules]]\nid = "quiet"\npattern = "print($$$)"\nlanguage = "python"\n'
    shop.write({"AGENTS.md": f'```earned\n{rule}severity = "error"\nmessage = "No print."\n```\n'})
    agent = hooked()
    agent.start()
    shop.write({"a.py": "print(1)\n"})
    assert "No print." in agent.stop().block
    assert "No print." in agent.stop().told


def test_a_newer_audit_of_the_same_tree_clears_an_old_verdict(shop, hooked, tmp_path):
    outage = tmp_path / "outage"
    agent = hooked()
    agent.start()
    outage.touch()
    shop.replace("tax.py", "n * 2", f"n * 2 + __import__('os').path.exists({str(outage)!r})")
    assert agent.stop().block
    outage.unlink()
    assert shop.earned("run", "--working").code == 0
    assert not agent.stop().block


def test_a_quick_turn_is_finished_in_the_background_and_a_miss_turns_selection_off(shop, hooked):
    # No record can see a write through an alias, which spoils a later test.
    tests = """
        import unittest, tax
        class Order(unittest.TestCase):
            def test_a_reset(self):
                self.assertEqual(tax.note({"seen": SHARED}), 1)
            def test_b_later(self):
                self.assertEqual(SHARED, [])
        SHARED = []
    """
    shop.replace("tax.py", "def refund", "def note(box):\n    return 1\n\n\ndef refund")
    slow = (
        "import time, unittest\nclass T(unittest.TestCase):\n    test = lambda _: time.sleep(3)\n"
    )
    shop.write({"test_order.py": tests, "test_slow.py": slow})
    agent = hooked()
    agent.start()
    shop.replace("tax.py", "n * 2", "2 * n")
    assert not agent.stop().block
    shop.replace("tax.py", "    return 1\n", "    (list.append)(box['seen'], 1)\n    return 1\n")
    assert not agent.stop().block
    cache = Path(os.environ["EARNED_CACHE_DIR"])
    wait_until(
        lambda: any("missed" in p.read_text() for p in cache.glob("repos/*/sessions/*/result.json"))
    )
    assert "a quick audit missed" in agent.stop().block
    # A harmless edit, for which the slow test would otherwise be carried over.
    shop.replace("tax.py", "    (list.append)(box['seen'], 1)\n", "")
    shop.replace("tax.py", "2 * n", "n + n")
    report = shop.earned("run", "--quick", "--json").json
    assert report["selection"]["carried_over"] == 0


def test_a_turn_that_fixes_a_test_is_challenged_with_the_prompt(shop, hooked, tmp_path):
    (tmp_path / "written.py").write_text(
        "import unittest, tax\nclass T(unittest.TestCase):\n"
        "    def test_more(self):\n        self.assertEqual(tax.refund(20), 18)\n"
    )
    command = f"cat > {tmp_path}/asked; cp {tmp_path}/written.py test_more.py"
    shop.replace("earned.toml", "[hooks]", f"[hooks]\nchallenge = '{command}'")
    agent = hooked()
    agent.start()
    agent.fire("prompt", prompt="Keep a tenth of each refund")
    shop.replace("tax.py", "return n\n", "return n - 1\n")
    assert "counter-example" in agent.stop().block
    assert "Keep a tenth" in (tmp_path / "asked").read_text()
