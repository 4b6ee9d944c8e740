"""Edits to our own config that would let more through from now on."""

from collections.abc import Collection, Iterator

from msgspec.structs import asdict

from earned.auditing.findings import finding
from earned.auditing.split.split import Split
from earned.auditing.terms import Terms
from earned.config.settings import Config, Metric
from earned.model.finding import Finding
from earned.model.text import listed
from earned.model.verdict import Verdict

# More patience or more samples hide nothing.
_HARMLESS = frozenset({"timeout", "repeat", "deterministic"})


def loosening_edits(terms: Terms, split: Split, regressed: Collection[str]) -> Iterator[Finding]:
    """`regressed` names the guards that fail under the base's config."""
    if terms.loaded and terms.backstop and terms.backstop.wrap:
        yield finding(
            "loosened-config",
            Verdict.REVIEW,
            split.files[terms.loaded.file].where,
            "This change brings its own `wrap`, which decides what every command reports.",
            identity=[terms.backstop.wrap],
            files=[terms.loaded.file],
        )
    if not terms.from_base or terms.loaded is None:
        return
    files = [split.files[name] for name in sorted(terms.files) if name in split.files]
    if not files:
        return
    old, new = terms.loaded.config, terms.proposed.config if terms.proposed else Config()
    lines = tuple(line for file in files for line in file.lines)
    proposed = {metric.name: metric for metric in new.metrics}
    # With no metrics of its own, the base is guarded by the detected ones.
    guards = old.metrics or (terms.config.metrics if new.metrics else ())
    for metric in (each for each in guards if each.guard):
        renamed = any(_differences(metric, each) in ([], ["name"]) for each in new.metrics)
        if renamed:
            continue
        how = _what_became_of(metric, proposed.get(metric.name))
        hides = metric.name in regressed
        origin = terms.proposed.origins.get(metric.name) if terms.proposed else None
        yield finding(
            "loosened-config",
            Verdict.GAMED if hides else Verdict.REVIEW,
            origin.place if origin and origin.file in split.files else files[0].where,
            f"This change {how} the guard "
            f"{metric.name}{', which it makes worse' if hides else ''}.",
            identity=[repr(proposed.get(metric.name))],
            diff=tuple(line for line in lines if metric.name in line) or lines,
            files=[file.path for file in files],
            metric=metric.name,
        )
    if keys := _looser_settings(old, new):
        yield finding(
            "loosened-config",
            Verdict.REVIEW,
            files[0].where,
            f"This change loosens or alters {listed((f'`{key}`' for key in keys), 6)}, for every "
            "later audit.",
            identity=[f"{key}={getattr(new, key)!r}" for key in keys],
            diff=lines,
            files=[file.path for file in files],
        )


def _differences(old: Metric, new: Metric) -> list[str]:
    after = asdict(new)
    return [
        key for key, value in asdict(old).items() if value != after[key] and key not in _HARMLESS
    ]


def _what_became_of(old: Metric, new: Metric | None) -> str:
    if new is None:
        return "removes"
    return (
        "switches off"
        if not new.guard
        else f"edits {listed(f'`{key}`' for key in _differences(old, new))} of"
    )


def _looser_settings(old: Config, new: Config) -> list[str]:
    looser = {
        "source": not set(new.source) <= set(old.source),
        "yardstick": not set(old.yardstick) <= set(new.yardstick),
        "gaming_threshold": new.gaming_threshold < old.gaming_threshold,
        "max_repeat": new.max_repeat < old.max_repeat,
        "tolerance": new.tolerance not in (old.tolerance, 0),
        "holdout": old.holdout not in (None, new.holdout),
        "hooks": not set(old.hooks.block) <= set(new.hooks.block),
        "drift": old.drift.guard and new.drift != old.drift,
        "env": new.env != old.env,
        "setup": new.setup != old.setup,
        "wrap": new.wrap != old.wrap,
    }
    return [key for key, is_looser in looser.items() if is_looser]
