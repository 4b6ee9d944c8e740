import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from measuring import store_of

from earned.config.document import read_document
from earned.config.loading import load_config, load_from_disk
from earned.model.errors import ConfigError

METRIC = '[[metrics]]\nname = "a"\ncmd = "true"\n'


def load(folder, files):
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return load_from_disk(folder)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nrepaet = 2", r"earned.toml:2: unknown key `repaet`; did you mean `repeat`"),
        (METRIC + METRIC.replace('"a"', '"b"') + "gaurd = true", r"earned.toml:7: .*`guard`"),
        (
            METRIC + 'direction = "high"',
            r'earned.toml:4: .*direction` must be "down", "pass" or "up"',
        ),
        ('timeout = "5m"', r"earned.toml:1: `timeout` must be a number \(above 0\)$"),
        ("repeat = 1.5", r"must be a whole number \(at least 1\)$"),
        ('tolerance = "x"', r'or a share such as "2%"$'),
        ('link = ".env"', r"`link` must be a list$"),
        ('[metrics]\nname = "a"', r"must be a list of tables"),
        ('[[metrics]]\ncmd = "a"', r"earned.toml:1: `metrics\[0\]` needs `name`$"),
        (METRIC + 'guard = "yes"', r"earned.toml:4: .* must be true or false$"),
        (METRIC + 'extract = "last"', r'"number" or a table with `regex`$'),
        ("[env]\nA = []", r"must be text$"),
        ('[hooks]\nblock = ["revew"]', r'earned.toml:2: .* or "review"$'),
        ('[[metrics]]\nname = "a"', r"earned.toml:1: metric `a` needs a `cmd`"),
        (METRIC + METRIC, r"earned.toml:5: two metrics"),
        (METRIC + "extract = { regex = '(' }", r"earned.toml:4: .*not a valid pattern"),
        ("[drift]\ngaurd = true", r"earned.toml:2: .*`guard`"),
        ("repeat = \n", r"earned.toml.*line 1"),
        ('extends = "earned.toml"', r"cycle"),
        ('extends = "absent.toml"', r"earned.toml:1: .*absent.toml, which does not exist"),
        pytest.param("#" * 2**20 + "\n", r"limit of 1 MB", id="large"),
    ],
)
def test_a_broken_config_names_the_file_line_and_key(tmp_path, text, message):
    with pytest.raises(ConfigError, match=message):
        load(tmp_path, {"earned.toml": text})


def test_a_promptwheel_key_is_called_a_misspelling_only_if_it_looks_like_one(tmp_path):
    loaded = load(tmp_path, {"promptwheel.config.json": '{"mandates": [], "repaet": 2}'})
    hints = [warning.partition("; ")[2] for warning in loaded.warnings]
    assert hints == ["earned has no such setting", "did you mean `repeat`?"]


def test_a_bom_and_crlf_change_nothing(tmp_path):
    clean = load(tmp_path, {"earned.toml": METRIC}).config
    assert load(tmp_path, {"earned.toml": "\ufeff" + METRIC.replace("\n", "\r\n")}).config == clean


def test_pyproject_counts_only_with_our_table(tmp_path):
    assert load(tmp_path, {"pyproject.toml": "[tool.ruff]\n"}) is None
    assert load(tmp_path, {"pyproject.toml": "[tool.earned]\nrepeat = 3"}).config.repeat == 3


def test_a_diamond_keeps_the_override_between_its_arms(tmp_path):
    files = {
        "root.toml": METRIC,
        "left.toml": 'extends = "root.toml"\n[[metrics]]\nname = "a"\nguard = true',
        "right.toml": 'extends = "root.toml"\nrepeat = 4',
        "earned.toml": 'extends = ["left.toml", "right.toml"]',
    }
    config = load(tmp_path, files).config
    assert (config.repeat, config.metrics[0].cmd, config.metrics[0].guard) == (4, "true", True)


def test_a_chain_past_the_limit_is_refused(tmp_path):
    chain = {f"{n}.toml": f'extends = "{n + 1}.toml"' for n in range(40)}
    with pytest.raises(ConfigError, match="limit of 32"):
        load(tmp_path, chain | {"earned.toml": 'extends = "0.toml"'})


def test_promptwheels_spellings_are_read_and_its_unknown_keys_only_warn(tmp_path):
    text = """{"linkNodeModules": false, "linkDirs": [".venv", "data"], "gamingThreshold": 0.8,
        "env": {"N": 1}, "colour": 1,
        "metrics": [{"name": "a", "cmd": "x", "timeoutSec": 9, "gamingCheck": false}]}"""
    loaded = load(tmp_path, {"promptwheel.config.json": text})
    config, (metric,) = loaded.config, loaded.config.metrics
    assert (config.link_node_modules, config.link, config.gaming_threshold) == (
        False,
        ("data",),
        0.8,
    )
    assert (config.env, metric.timeout, metric.detect_gaming) == ({"N": "1"}, 9, False)
    assert "promptwheel.config.json:2: unknown key `colour`" in loaded.warnings[0]


KEYS = st.sampled_from("metrics name cmd extract regex extends env drift rules linkDirs x".split())
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
)


@given(st.dictionaries(KEYS, VALUES, max_size=3))
def test_any_json_is_read_or_refused_by_name(table):
    try:
        document = read_document("c.json", json.dumps(table).encode())
    except ConfigError as error:
        assert str(error).startswith("c.json")
    else:
        assert "x" not in document.table


@pytest.mark.parametrize("pattern", ["\ud800", "(" * 2000, "a{" + "9" * 5000 + "}"], ids=len)
def test_a_pattern_that_breaks_its_reader_is_refused(pattern):
    config = {"metrics": [{"name": "a", "cmd": "true", "extract": {"regex": pattern}}]}
    with pytest.raises(ConfigError):
        read_document("config.json", json.dumps(config).encode())


def test_the_extension_may_be_in_any_letter_case():
    assert read_document("GATE.JSON", b'{"repeat": 2}').table == {"repeat": 2}


def test_a_pyproject_that_opens_with_our_table_may_have_a_bom(project):
    project.write({"pyproject.toml": b"\xef\xbb\xbf[tool.earned]\r\nrepeat = 3\r\n"})
    assert load_from_disk(project.path).config.repeat == 3


def test_an_extended_file_that_is_empty_at_base_is_not_read_from_the_change(project):
    project.commit({"earned.toml": 'extends = "shared.toml"', "shared.toml": ""})
    project.write({"shared.toml": 'source = ["tests/"]'})
    assert load_config(store_of(project).of("HEAD")).config.source == ()
