# mypy: ignore-errors
"""Records which functions, files, folders and child processes each test uses. Python 3.8 and up.

`earned.reach.traces` describes the file that this writes. This module also starts in the tests'
child processes, so it imports only what Python has loaded by then. Tests may patch anything, so
whatever is needed later is bound now.
"""

import os
import sys
from _thread import get_ident
from os import close, fsdecode, getcwd, getpid, write
from os import open as open_file

import _earned_garbage as garbage
import _earned_stack as stack
from _earned_children import Children
from _earned_programs import name_of_this_program
from _earned_scratch import Scratch

HOME = os.path.dirname(os.path.abspath(__file__))
SWITCH = os.path.join(os.path.dirname(HOME), "reports", "recording")
"""While this file exists, every Python process records. It holds the cell's relative path."""

SESSION, CHILD = "session", "child"

_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT
_IS_FUNCTION = 1  # inspect.CO_OPTIMIZED, which the bodies of modules and classes lack.
_IMPORTERS = ("importlib._bootstrap", "_frozen_importlib", "zipimport", "_pytest.assertion")
_TOOLS = ("_pytest", "coverage", "importlib.metadata", "importlib_metadata", "unittest.loader")
_NO_USERS = (*_IMPORTERS, *_TOOLS, "_earned_")
_LONGEST_PATH = 4096

tracer = None


def start():
    global tracer
    if tracer is None and sys.version_info >= (3, 8) and os.path.isfile(SWITCH):
        with open(SWITCH, "rb") as file:
            cell = os.path.join(os.path.dirname(SWITCH), fsdecode(file.read()))
        tracer = Tracer(cell, SESSION if "EARNED_PROBE" in os.environ else CHILD)
        tracer.attach()
        if not tracer.is_the_runner:
            tracer.mark("program " + name_of_this_program())


def _line(text):
    return text.replace("\n", " ").replace("\t", " ")


class _Log:
    """Opens its file for each write, since the code under test may close any descriptor."""

    def __init__(self, name):
        self._path = os.path.dirname(SWITCH) + os.sep + name + ".trace"
        self._numbers = {}
        self._sets = {}
        self._written = set()
        self._append("")

    def _append(self, text):
        try:
            file = open_file(self._path, _APPEND, 0o666)
        except OSError:
            return
        try:
            write(file, text.encode("utf-8", "replace"))
        except OSError:
            pass
        finally:
            close(file)

    def one(self, owner, mark):
        if (owner, mark) not in self._written:
            self._written.add((owner, mark))
            self._append(f"!\t{_line(owner)}\t{_line(mark)}\n")

    def each(self, owner, marks):
        self._append("".join(f"!\t{_line(owner)}\t{_line(mark)}\n" for mark in marks))

    def many(self, owner, marks):
        marks, lines = frozenset(marks), []
        if marks not in self._sets:
            self._sets[marks] = len(self._sets)
            for mark in marks.difference(self._numbers):
                self._numbers[mark] = str(len(self._numbers))
                lines.append(f"+\t{_line(mark)}\n")
            lines.append("=\t" + " ".join(map(self._numbers.__getitem__, marks)) + "\n")
        lines.append(f">\t{_line(owner)}\t{self._sets[marks]}\n")
        self._append("".join(lines))


class Tracer:
    def __init__(self, cell, owner):
        self._cells = {os.path.abspath(cell) + os.sep, os.path.realpath(cell) + os.sep}
        self._inside = {}
        self._log = _Log(str(getpid()))
        # What is running, outermost first, each with its marks. The outermost writes each mark at
        # once, since a child may be killed.
        self._scopes = [(owner, None)]
        self._importer = None
        self._scratch = Scratch()
        self._children = Children(self, SWITCH)
        self._is_to_note_memory = os.path.isfile(SWITCH + ".notes")
        self.temporary_names = set()
        self.functions = None
        self.classes = None
        self.callers = None
        self.memory = None

    def attach(self):
        import _earned_asking
        import _earned_callers
        import _earned_classes
        import _earned_functions
        import _earned_libraries  # noqa: F401  (By the end, `sys.path` may no longer lead to it.)

        self.classes = _earned_classes.Classes(self)
        self.callers = _earned_callers.Callers(self, SWITCH + ".callers")
        self.functions = _earned_functions.watch(self)
        self._children.watch()
        handlers = {
            "exec": self._on_exec,
            "code.__new__": self._on_new_code,
            "open": self._on_open,
            "sqlite3.connect": self._on_open,
            "ctypes.dlopen": self._on_open,
            "os.link": self._on_open,
            "os.symlink": self._on_symlink,
            "os.stat": self._on_status,
            "os.lstat": self._on_status,
            "os.access": self._on_asking,
            "os.chdir": self._on_asking,
            "os.mkdir": self._on_asking,
            "os.remove": self._on_removing,
            "os.rename": self._on_asking,
            "importlib.import_module": self._on_importing,
            "importlib.find_spec": self._on_fetching,
            "pickle.find_class": self._on_unpickling,
            "os.listdir": self._on_listing,
            "os.scandir": self._on_listing,
            "os.system": self._children.on_command,
            "os.exec": self._on_unwatched_program,
            "os.spawn": self._on_unwatched_program,
            "_winapi.CreateProcess": self._on_unwatched_program,
            "tempfile.mkdtemp": self._on_temporary_name,
            "tempfile.mkstemp": self._on_temporary_name,
            "gc.get_objects": garbage.put_back,
            "gc.get_referrers": garbage.put_back,
            "socket.bind": self._children.on_bind,
            "socket.connect": self._children.on_connect,
        }

        def audit(event, arguments):
            if event in handlers:
                try:
                    handlers[event](arguments)
                except Exception:
                    self.mark_scope("unwatched")

        sys.addaudithook(audit)
        _earned_asking.watch_files(audit)
        _earned_asking.watch_modules(audit)

    def inside(self, path):
        """The path relative to the cell, or None if it is not among the project's files."""
        if not path.startswith(os.sep) and path[1:2] != ":":
            if path.startswith("<"):
                return None
            path = getcwd() + os.sep + path
        if path not in self._inside:
            self._inside[path] = self._relative(path)
        return self._inside[path]

    def _relative(self, path):
        parts = []
        for part in path.replace("/", os.sep).split(os.sep):
            if part == ".." and len(parts) > 1:
                parts.pop()
            elif part not in ("", ".") or not parts:
                parts.append(part)
        if "site-packages" in parts or "__pycache__" in parts:
            return None
        folder = os.sep.join(parts) + os.sep
        for cell in self._cells:
            if folder.startswith(cell) and not folder.startswith(cell + ".git" + os.sep):
                return folder[len(cell) : -1].replace(os.sep, "/")
        return None

    @property
    def is_the_runner(self):
        return self._scopes[0][0] == SESSION

    def become_runner(self):
        """A worker of a parallel run starts as a child."""
        self._scopes[0] = (SESSION, None)

    def enter(self, owner):
        if self._is_to_note_memory:
            self._start_noting_memory()
        if self.memory and owner.startswith("test "):
            self.memory.before_a_test()
        self._children.strangers.settle()
        self._scopes.append((owner, self._children.marks_of_the_living()))
        self._rearm()
        # A thread that an earlier test started may work for this one without entering anything.
        for thread, frame in sys._current_frames().items():
            for mark in () if thread == get_ident() else self.functions_beneath(frame):
                self.mark_scope(mark)

    def _start_noting_memory(self):
        self._is_to_note_memory = False
        # The project may have emptied `sys.path` by now.
        sys.path.append(HOME)
        from _earned_memory import Memory

        sys.path.pop()
        with open(SWITCH + ".notes", "rb") as file:
            seconds = float(file.read())
        cell = min(self._cells, key=len)[:-1]
        self.memory = Memory(self, cell, f"{SWITCH}-{getpid()}.memory", seconds)

    def _rearm(self):
        self.functions.rearm()
        self.classes.rearm()

    def functions_beneath(self, innermost=None):
        code = stack.code_beneath(innermost or sys._getframe(1))
        return list(filter(None, map(self.functions.mark_of, code)))

    def mark_input(self, mark):
        """Also note the functions that wait for it, since one may keep it for later tests."""
        if self.mark(mark):
            for function in self.functions_beneath():
                self.mark_scope(function.replace("calls", "feeds", 1))

    def leave(self):
        if len(self._scopes) == 1:
            return
        self._children.strangers.settle()
        owner, marks = self._scopes.pop()
        self._log.many(owner, marks)
        self._rearm()

    def tell(self, kind, entries):
        self._log.each(kind, entries)

    def finish_noting_memory(self):
        if self.memory:
            self.memory.finish()
            self.memory = None

    def finish(self, runner):
        import _earned_classes
        import _earned_libraries

        self.finish_noting_memory()
        if os.name == "posix":
            self._log.one(SESSION, "absences " + runner)
        classes, own_modules = _earned_classes.all_classes(), self.classes.own_modules()
        self.tell(SESSION, self.classes.summary(classes, own_modules))
        self.tell(SESSION, _earned_libraries.summary(classes, own_modules))
        self.tell("modules", map(str, list(sys.modules)))

    def mark(self, *marks):
        """Charge marks to what is running. Returns whether the same again would add nothing."""
        statement = self._importer and self._running_statement()
        owner, collected = self._scopes[-1]
        if collected is not None and not statement:
            collected.update(marks)
            return True
        if not statement and owner == SESSION and stack.is_of_no_use_to_tests(marks[0]):
            return False
        for mark in marks:
            self._log.one(statement or owner, mark)
        return not statement

    def mark_scope(self, mark):
        owner, marks = self._scopes[-1]
        if marks is None:
            self._log.one(owner, mark)
        else:
            marks.add(mark)

    def _running_statement(self):
        """The innermost statement of a project's module or class that is running on import."""
        frame, in_class = sys._getframe(2), None
        while frame:
            code = frame.f_code
            if code.co_flags & _IS_FUNCTION:
                in_class = None
            elif code.co_name != "<module>":
                in_class = in_class or frame
            elif frame.f_globals.get("__name__") != "__main__":
                path = self.inside(code.co_filename)
                if self._scratch.is_run_in_passing(path, frame.f_globals):
                    in_class = None
                elif path and path.endswith(".py"):
                    return f"import {(in_class or frame).f_lineno} {path}"
            frame = frame.f_back
        if self._importer == get_ident():
            self._importer = None
        return None

    def _on_exec(self, arguments):
        code = arguments[0]
        path = self.inside(getattr(code, "co_filename", "<>"))
        if not path:
            return
        watched = self.functions.arm(code, path)
        if not watched or not stack.caller().startswith((*_IMPORTERS, "_earned_")):
            self.mark("runs " + path)
        self.mark_scope("loads " + path)
        if self._scratch.maker_of(path) and not self._is_its_own(path):
            self.mark_scope("reads " + path)
        self._importer = get_ident()
        self._rearm()

    def _on_new_code(self, arguments):
        """A copy of a function's code, as `types.coroutine` makes, is not monitored."""
        path = self.inside(arguments[1])
        if path and self.functions.loses_copies:
            self.mark("runs " + path)

    def _path_in(self, arguments):
        given = "." if arguments[0] is None else arguments[0]
        path = "" if isinstance(given, int) else fsdecode(given)
        # Code that takes a name or a whole text asks first whether there is such a file.
        can_exist = path and "\0" not in path and len(path) < _LONGEST_PATH
        return self.inside(path) if can_exist else None

    def _on_open(self, arguments):
        path = self._path_in(arguments)
        if not path:
            return
        self._children.strangers.settle()
        if self._scratch.note_opening(path, arguments, self._scopes[-1][0]):
            self.mark("seeks " + path)
        if self._is_its_own(path):
            return
        reader = stack.caller()
        # `rmtree` opens folders by names that are relative to their parent's descriptor.
        if reader == "shutil" and arguments[1:2] == (None,):
            return
        if path.endswith(".py"):
            # Source is also read to load it, to measure it, and to quote it in warnings.
            in_test = self._scopes[-1][0].startswith(("test ", "fixture ", CHILD))
            quoting = reader in ("linecache", "doctest") and (self._importer or not in_test)
            if quoting or reader.startswith(_NO_USERS):
                return
            if self._scopes[-1][0] == SESSION and not self._project_is_running():
                return
        elif stack.is_beneath_a_library(self.inside):
            self.mark_scope("lends " + path)
        if self._scopes[-1][0] == SESSION and self._project_is_running():
            self.mark("consults " + path)
        self.mark_input("reads " + path)

    def _is_its_own(self, path):
        """Whether what is running made the file. To take a fixture's is to use that fixture."""
        maker = self._scratch.maker_of(path)
        if maker.startswith("fixture "):
            self.mark_scope(maker.replace("fixture", "uses", 1))
            return True
        return maker == self._scopes[-1][0]

    def _project_is_running(self):
        """False in a linter or a type checker, whose own exit code speaks for it."""
        frame = sys._getframe()
        while frame and not self.inside(frame.f_code.co_filename):
            frame = frame.f_back
        return frame is not None

    def _on_listing(self, arguments):
        folder = self._path_in(arguments)
        if folder is None:
            return
        self._children.strangers.settle()
        if not stack.caller().startswith((*_IMPORTERS, *_TOOLS)):
            self.mark_input("lists " + folder)

    def _on_status(self, arguments):
        self._on_asking(arguments, may_measure=True)

    def _on_symlink(self, arguments):
        """What is reached through a link from outside is not seen to be the project's."""
        is_absolute = fsdecode(arguments[0]).startswith(os.sep)
        if is_absolute and self._path_in(arguments) is not None:
            self.mark_scope("unwatched")

    def _on_removing(self, arguments):
        # `rmtree` names each file relative to its folder's descriptor, and has listed that folder.
        if arguments[1] == -1 or stack.caller() != "shutil":
            self._on_asking(arguments)

    def _on_asking(self, arguments, may_measure=False):
        asker = stack.caller()
        # `inspect` asks after the file of every module that is loaded, to find one of them.
        if asker == "inspect" or asker.startswith(_NO_USERS):
            return
        path = isinstance(arguments[0], (str, bytes, os.PathLike)) and self._path_in(arguments)
        if not path:
            return
        if asker != "linecache":
            measures = may_measure and not stack.only_asks_if_it_exists()
            self.mark_input(("measures " if measures else "seeks ") + path)
            return
        owner, marks = self._scopes[-1]
        is_news = owner.startswith("test ") and "reads " + path not in marks
        if is_news and stack.is_quoting_source():
            marks.add("reads " + path)

    def _on_fetching(self, arguments):
        name, asker = arguments
        path = asker and self.inside(asker.f_code.co_filename)
        if path:
            functions = self.functions_beneath(asker)
            place = functions[0].partition(" ")[2] if functions else "<module> " + path
            self.mark(f"fetches {name.rpartition('.')[2]} {place}")

    def _on_importing(self, arguments):
        name, asker = arguments
        self._on_fetching(arguments)
        if asker and stack.is_a_library(asker) and not stack.drops_a_loaded_module(asker, name):
            self.mark_scope("hands " + name)

    def _on_unpickling(self, arguments):
        own = (frame for frame in stack.frames() if self.inside(frame.f_code.co_filename))
        self._on_fetching((arguments[0], next(own, None)))

    def _on_temporary_name(self, arguments):
        self.temporary_names.add(fsdecode(arguments[0]).rpartition(os.sep)[2])

    def _on_unwatched_program(self, _):
        self.mark_scope("unwatched")

    def begin_as_a_fork(self, name):
        self._log = _Log(name)
        self._scopes = [(CHILD, None)]
        self.memory = None
        self._rearm()
