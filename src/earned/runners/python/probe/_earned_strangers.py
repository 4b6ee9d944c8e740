# mypy: ignore-errors
"""The programs that tests start and that cannot record themselves, such as git or a shell.

This marks the time for which they run. `earned.process.spans` sees from outside whether anything
in the project is opened meanwhile, and describes the marks. Linux only.

Tests may patch anything, so whatever is needed later is bound now.
"""

from io import FileIO
from os import F_OK, access, environ, fsdecode, getcwd, getpid, mkdir, pathsep, sep
from os.path import join

_AS_SPACES = str.maketrans(dict.fromkeys(";|&<>()'\"`=,", " "))
_MOST_PROCESSES = 5000


def _content(path):
    with FileIO(path) as file:
        return file.readall()


def _latest_pid():
    return int(_content("/proc/loadavg").split()[-1])


def _process_and_parent(pid):
    """For a thread, those of its process. Raises `OSError` if it has ended."""
    fields = dict(line.split(b":", 1) for line in _content(f"/proc/{pid}/status").splitlines())
    return int(fields[b"Tgid"]), int(fields[b"PPid"])


def _may_be_ours(pid, new):
    """Whether it descends from this process, or is an orphan that one of our ancestors took in."""
    try:
        process, parent = _process_and_parent(pid)
        # A new parent is asked about by itself.
        if process not in new or parent in new:
            return False
        ancestor = getpid()
        while ancestor and ancestor != parent:
            _, ancestor = _process_and_parent(ancestor)
    except (FileNotFoundError, ProcessLookupError):
        return False
    return bool(ancestor)


def _values(variables):
    """With its name, each value, or each entry of one that lists paths."""
    is_a_table = hasattr(variables, "items")
    pairs = variables.items() if is_a_table else (each.split(b"=", 1) for each in variables)
    texts = ((fsdecode(name), fsdecode(value)) for name, value in pairs)
    lasting = (each for each in texts if each[0] != "PYTEST_CURRENT_TEST")
    return {(name, part) for name, value in lasting for part in value.split(pathsep)}


class Strangers:
    def __init__(self, folder, inside, charge):
        """`inside` gives a path relative to the cell, or None. `charge` gives the test a mark."""
        self._folder, self._inside, self._charge = folder, inside, charge
        self._is_watched = access(folder, F_OK)
        try:
            self._first_folder = getcwd()
        except OSError:
            self._is_watched = False
        self._first_values = _values(environ)
        self._spans = 0
        self._latest_before = None
        """The newest process id as the present span began, or None between spans."""
        self._children = []
        self.any_ended = False

    def before_a_start(self, words, folder, variables):
        """Returns what `started` needs, which is None if the child may use anything unseen."""
        if not self._is_watched:
            return None
        try:
            here = getcwd() + sep
            folder = here if folder is None else join(here, fsdecode(folder), "")
            named = self._paths_named(words, folder, environ if variables is None else variables)
            if self._is_shown_the_project(folder, named):
                return None
            if self._latest_before is not None and not self._has_survivors():
                self.settle()
            if self._latest_before is None:
                self._spans += 1
                self._leave_mark("begin")
                self._latest_before = _latest_pid()
            return self._spans, "near" if named or self._inside(folder) is not None else "far"
        except Exception:
            return None

    def started(self, name, place):
        # Another thread may have ended the span meanwhile.
        if place and place[0] == self._spans and self._latest_before is not None:
            self._children.append(f"{place[1]} {name}")

    def settle(self):
        """End the present span. It says nothing if any of its processes lives on."""
        if self._latest_before is None:
            return
        try:
            for child in () if self._has_survivors() else self._children:
                self._leave_mark(child)
                self.any_ended = True
        except Exception:
            pass
        self._latest_before, self._children = None, []

    def stop_watching(self):
        self._is_watched, self._latest_before = False, None

    def _leave_mark(self, text):
        mkdir(f"{self._folder}{sep}{getpid()}-{self._spans} {text}")

    def _paths_named(self, words, folder, variables):
        """Each word, or value that was set for the child, that would be a path in the project."""
        names = {part for word in words for part in fsdecode(word).translate(_AS_SPACES).split()}
        names.update(value for _, value in _values(variables) - self._first_values)
        paths = (name if name.startswith(sep) else folder + name for name in names if name)
        return [path for path in paths if self._inside(path) is not None]

    def _is_shown_the_project(self, folder, named):
        """It could then use a folder that was made after the watch began, as by a build."""
        shown = {self._inside(path) for path in named if access(path, F_OK)}
        # Asking for a size opens nothing, and a file that nothing opens counts as unused.
        for path in filter(None, shown):
            self._charge("measures " + path)
        is_deeper = self._inside(folder) is not None and folder != self._first_folder + sep
        return is_deeper or bool(shown)

    def _has_survivors(self):
        new = range(self._latest_before + 1, _latest_pid() + 1)
        # Process ids wrap around, and some sandboxes always give the same number.
        return not 0 < len(new) <= _MOST_PROCESSES or any(_may_be_ours(pid, new) for pid in new)
