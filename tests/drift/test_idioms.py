import pytest

from earned.drift.prose.idioms import rewording
from earned.drift.prose.reader import read_prose


def rules_of(sentence):
    return [(rule.id, rule.scope) for rule in read_prose("AGENTS.md", sentence).rules]


@pytest.mark.parametrize("idiom", rewording.IDIOMS, ids=lambda idiom: ascii(idiom.example))
def test_each_idiom_is_needed_for_its_example(idiom, monkeypatch):
    with_it = rules_of(idiom.example)
    monkeypatch.setattr(rewording, "IDIOMS", [each for each in rewording.IDIOMS if each != idiom])
    assert with_it
    assert rules_of(idiom.example) != with_it
