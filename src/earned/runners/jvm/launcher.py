"""A stand-in for `java`, through which Gradle and Maven get options that no variable can give.

Their start scripts, and `gradlew` and `mvnw`, run `$JAVA_HOME/bin/java` or else the one on PATH.
"""

import os
import shutil
from pathlib import Path

from earned.runners.base import Run

PROBE = Path(__file__).with_name("probe")


def stand_in_for_java(run: Run) -> dict[str, str]:
    """Return the text to put in front of each environment variable, unless that has been done."""
    folder = run.reports / "earned-java"
    if os.name == "nt" or folder.exists():
        return {}
    prefixes = {}
    # A sandbox has a Java of its own.
    if run.is_sandboxed or shutil.which("java", path=run.env.get("PATH")):
        _write_stand_in(folder)
        prefixes["PATH"] = f"{folder / 'bin'}{os.pathsep}"
    home = Path(run.env.get("JAVA_HOME", ""))
    is_plain = home.is_absolute() and len(home.parts) > 1 and ".." not in home.parts
    if is_plain and (home / "bin" / "java").is_file() and not run.is_sandboxed:
        copy = folder / home.relative_to(home.anchor)
        _write_stand_in(copy)
        _link_the_rest(home, copy)
        _link_the_rest(home / "bin", copy / "bin")
        prefixes["JAVA_HOME"] = str(folder)
    return prefixes


def _write_stand_in(home: Path) -> None:
    (home / "bin").mkdir(parents=True, exist_ok=True)
    shutil.copyfile(PROBE / "java.sh", home / "bin" / "java").chmod(0o755)


def _link_the_rest(real: Path, copy: Path) -> None:
    """The command's other steps may use anything in the JDK."""
    for entry in real.iterdir():
        if not (copy / entry.name).exists():
            (copy / entry.name).symlink_to(entry)
