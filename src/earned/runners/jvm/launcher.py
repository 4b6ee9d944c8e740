"""A stand-in for `java` that gives Gradle an init script.

Gradle takes one only from its arguments or from the user's home folder. `gradle` and `./gradlew`
both start `$JAVA_HOME/bin/java`, or else the `java` on PATH, so the argument is added there.
"""

import os
import shlex
import shutil
from pathlib import Path

from earned.files import remove
from earned.runners.base import Run

# Takes itself out of the environment, so that Gradle's daemon and the tests never see it.
_SCRIPT = """\
#!/bin/sh
ours={folder}
case $PATH in *"$ours/bin:"*) PATH=${{PATH%%"$ours/bin:"*}}${{PATH#*"$ours/bin:"}} ;; esac
case $JAVA_HOME in "$ours"/*) JAVA_HOME=${{JAVA_HOME#"$ours"}} ;; esac
case " $* " in
  *" -Dorg.gradle.appname="*)
    added=
    for word in "$@"; do
      shift
      # Gradle takes no option after `--`.
      [ "$word" = -- ] && [ -z "$added" ] && added=yes && set -- "$@" {options}
      set -- "$@" "$word"
    done
    [ -n "$added" ] || set -- "$@" {options} ;;
esac
exec {java} "$@"
"""


def with_gradle_options(run: Run, options: list[str]) -> dict[str, str]:
    """Return the text to put in front of each environment variable."""
    if os.name == "nt":
        return {}
    folder = run.kit / "java"
    remove(folder)
    prefixes = {}
    # A sandbox has a Java of its own.
    if run.is_sandboxed or shutil.which("java", path=run.env.get("PATH")):
        _write_stand_in(folder / "bin" / "java", "java", folder, options)
        prefixes["PATH"] = f"{folder / 'bin'}{os.pathsep}"
    home = Path(run.env.get("JAVA_HOME", ""))
    is_plain = home.is_absolute() and ".." not in home.parts
    if is_plain and (home / "bin" / "java").is_file() and not run.is_sandboxed:
        copy = folder / home.relative_to(home.anchor)
        _write_stand_in(copy / "bin" / "java", str(home / "bin" / "java"), folder, options)
        _link_the_rest(home, copy)
        _link_the_rest(home / "bin", copy / "bin")
        prefixes["JAVA_HOME"] = str(folder)
    return prefixes


def _write_stand_in(file: Path, java: str, folder: Path, options: list[str]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(
        _SCRIPT.format(
            folder=shlex.quote(str(folder)), java=shlex.quote(java), options=shlex.join(options)
        )
    )
    file.chmod(0o755)


def _link_the_rest(real: Path, copy: Path) -> None:
    """The command's other steps may use anything in the JDK."""
    for entry in real.iterdir():
        if not (copy / entry.name).exists():
            (copy / entry.name).symlink_to(entry)
