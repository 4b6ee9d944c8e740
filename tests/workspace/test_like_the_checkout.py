"""A cell gives the same result as the user's own terminal."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from measuring import printed, read, store_of
from support import Project
from waiting import wait_until

from earned.auditing.change import choose_change
from earned.files import remove
from earned.workspace import location

TOKEN = "made-up-Value-4711"
CHECK = (
    "[[metrics]]\nname = 'check'\ncmd = '{}'\nextract = 'exit'\ndirection = 'pass'\nguard = true\n"
)


def cached_files_with(text):
    files = (path for path in Path(os.environ["EARNED_CACHE_DIR"]).rglob("*") if path.is_file())
    return [path for path in files if text.encode() in path.read_bytes()]


def test_ignored_settings_and_data_are_lent_but_not_output_or_checks(project):
    lent = [".env", "config/local.yml", "data/a/rates.csv", "dev.db", "shop/_version.py"]
    withheld = ["conftest.py", "dist/x.json", "lib/bundle.js", "run.log", "shop/ui.js", "test_x.py"]
    ignored = "\n".join([*lent, *withheld, "data/", "lib/"])
    project.commit({".gitignore": ignored, "shop/ui.ts": ""})
    project.write(dict.fromkeys([*lent, *withheld], "original"))
    listing = "git ls-files --others"
    assert (
        printed(project, f"{listing}; echo x | tee .env dev.db >data/a/rates.csv").split() == lent
    )
    assert printed(project, "cat .env dev.db data/a/rates.csv") == "original" * 3
    assert printed(project, listing, wrap="cd {cell} && sh -c {cmd}") == "shop/_version.py"


def test_of_an_ignored_folder_the_inputs_count_and_what_runners_write_does_not(project):
    project.write({".gitignore": "kept/\nout.json\nnode_modules/", "package.json": "{}"})
    project.write({"kept/rates.xml": "<rates/>", "node_modules/a/index.js": ""})
    cmd = "find kept node_modules -type f"
    assert read(project, cmd).output.split() == ["kept/rates.xml", "node_modules/a/index.js"]
    project.write(
        {
            "kept/rates.xml": "<rates/>",
            "kept/all.xml": '<?xml version="1.0"?>\n<testsuites tests="1"/>',
            "kept/lcov.info": "TN:",
            f"kept/haste-map-{'0' * 32}": "",
            "kept/pages/block-navigation.js": "",
            "kept/pages/index.html": "",
            "out.json": '{"numTotalTestSuites": 1}',
            "node_modules/a/tsconfig.tmp.tsbuildinfo": "{}",
            "node_modules/.own/vitest/results.json": "{}",
        }
    )
    assert read(project, cmd).cached
    project.write({"kept/rates.xml": "<taxes/>"})
    assert not read(project, cmd).cached


def test_vendored_packages_and_folders_to_write_in_are_there(project):
    project.commit({".gitignore": "vendor/\nlogs/\n.bundle/"})
    project.write({"vendor/a/AutoloadTest.php": "1", ".bundle/config": "2", "logs/old.txt": "3"})
    cmd = "cat vendor/a/* .bundle/config; ls logs; touch logs/new"
    assert printed(project, cmd) == printed(project, cmd) == "12"


def test_condas_packages_are_copied_and_still_find_their_libraries(project, tmp_path, monkeypatch):
    prefix = tmp_path / "conda"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
    (site,) = prefix.glob("lib/*/site-packages")
    (prefix / "conda-meta").mkdir()
    (prefix / "lib/libfoo.so").write_text("library")
    (site / "foo.py").write_text(
        "from pathlib import Path\n"
        "print((Path(__file__).parent / '../../libfoo.so').read_text(), end='')\n"
        "Path(__file__).write_text('spoiled')\n"
    )
    monkeypatch.setenv("PATH", str(prefix / "bin"), prepend=os.pathsep)
    project.commit({"test_a.py": ""})
    assert printed(project, "python -c 'import foo'") == "library"
    assert (site / "foo.py").read_text() != "spoiled"


def test_a_batch_gets_neither_private_files_nor_history(project, tmp_path):
    cmd = 'test ! -e .env && test "$(git log --format=%s)" = cell'
    config = f"link = ['.env']\n{CHECK.format(cmd)}"
    project.commit({".gitignore": ".env", ".env": "A=1", "earned.toml": config})
    jobs = tmp_path / "jobs.jsonl"
    jobs.write_text(f'{{"id": 1, "repo": "{project.path}", "base": "HEAD", "patch": ""}}')
    project.earned("batch", str(jobs), "--out", str(tmp_path / "out.jsonl"))
    assert '"after":1' in (tmp_path / "out.jsonl").read_text().replace(" ", "")


@pytest.mark.parametrize(
    ("name", "use"), [("data/new.json", "cat data/new.json"), ("helper.py", "python -m helper")]
)
def test_an_ignored_file_that_only_the_change_needs_is_caught(project, name, use):
    files = {"earned.toml": CHECK.format("sh run.sh"), "run.sh": "cat data/old.json"}
    project.commit({".gitignore": "data/\nhelper.py", "data/old.json": "1", **files})
    project.write({name: "1", "run.sh": f"cat data/old.json && {use}"})
    run = project.earned("run", "--no-record")
    assert run.code == 1 and f"git ignores {name}" in run.out


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGHUP])
def test_no_private_file_stays_behind_however_we_end(project, tmp_path, ending):
    started = tmp_path / "started"
    cmd = f"test -e .env && echo $$ > {started}.new && mv {started}.new {started}; exec sleep 20"
    project.commit({".gitignore": ".env", ".env": f"KEY={TOKEN}", "earned.toml": CHECK.format(cmd)})
    project.write({"a.py": ""})
    audit = subprocess.Popen(
        [sys.executable, "-m", "earned", "run"],
        cwd=project.path,
        # Under `nohup` the signal is ignored, and an audit rightly keeps it so.
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    )
    wait_until(started.exists)
    audit.send_signal(ending)
    code = audit.wait()
    if ending == signal.SIGKILL:
        os.kill(int(started.read_text()), signal.SIGKILL)
    else:
        assert code == 130
    wait_until(lambda: not cached_files_with(TOKEN))


def test_paths_beside_the_checkout_are_copied_and_kept_current(tmp_path):
    project = Project(tmp_path / "org" / "app")
    beside = {"../shared/rate": "2", "../shared/Cargo.toml": 'path = "../deep"', "../deep/n": "3"}
    project.write({**beside, "../../libs/n": "4", "../linked/n": "5", "../built/n": "6"})
    project.write({"../unrelated/n": "", "../shared/.env": "", "README.md": "see ../unrelated"})
    (project.path / "link").symlink_to("../linked")
    project.commit({"sub/a.txt": "../../shared", "b.py": 'ROOT.parent / "built"'})
    cmd = "cat ../shared/rate ../de*/n ../../libs/n link/n ../bu*/n"
    cmd += "; echo 9 | tee ../new >../shared/rate"
    assert printed(project, cmd) == printed(project, cmd) == "23456"
    assert printed(project, "ls -A ..; ls -A ../shared").split() == (
        "app built deep linked shared Cargo.toml rate".split()
    )
    assert read(project, "cat ../shared/rate").output == "2"
    project.write({"../shared/rate": "70"})
    assert read(project, "cat ../shared/rate").output == "70"


def test_a_path_that_leaves_the_checkout_and_comes_back_reaches_the_cell(project):
    project.commit({"src/n": "old", "Makefile": "SOURCE = ../project/src"})
    project.write({"src/n": "new"})
    assert printed(project, "cat ../project/src/n", ref="HEAD") == "old"


def test_git_answers_as_in_the_checkout(project):
    project.commit({"n": "1"}, "first")
    project.git("tag", "-am", "one", "v1")
    project.git("checkout", "-qb", "work/x")
    project.git("remote", "add", "origin", "https://me:hunter22@example.invalid/shop.git")
    project.commit({"n": "2"}, "second")
    project.write({"n": "3"})
    questions = ["describe", "log --format=%H%s", "branch --show-current", "rev-parse main", "tag"]
    expected = "\n".join(project.git(*question.split()) for question in questions)
    cmd = "; ".join(f"git {question}" for question in questions)
    assert printed(project, cmd) == printed(project, cmd, ref="main") == expected
    cmd = "git status --short; git show HEAD:n; git remote get-url origin; ! git push origin 2>&-"
    assert printed(project, cmd) == "3https://example.invalid/shop.git"


def test_a_file_is_tracked_only_once_it_is_added_and_an_empty_folder_is_there(project):
    project.commit({"a": ""})
    project.write({"scratch": ""})
    (project.path / "uploads").mkdir()
    cmd = "git ls-files; git status --short; test -d uploads"
    assert printed(project, cmd) == "a\n?? scratch"
    project.git("add", "scratch")
    assert read(project, cmd).output == "a\nscratch\n"


def test_uncommitted_work_in_a_submodule_is_part_of_the_change(project, tmp_path):
    library = Project(tmp_path / "library")
    library.commit({"n": "1"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.path), "lib")
    project.commit()
    store = store_of(project)
    assert store.working() == store.of("HEAD")
    project.write({"lib/new": "3"})
    assert choose_change(store).why == "this is the first commit, so every file is new"
    project.write({"lib/n": "2", "lib/new": "3"})
    assert printed(project, "cat lib/n lib/new; git status --short") == "23"
    assert printed(project, "cat lib/*", ref="HEAD") == "1"
    assert store.working(limited=False) == store.of("HEAD")


def test_a_symlinked_spelling_of_the_checkout_leads_to_the_cell(project, tmp_path, monkeypatch):
    project.commit({"src/shop.py": "print('old')", "settings.ini": "old"})
    project.write({"src/shop.py": "print('new')", "settings.ini": "new"})
    (tmp_path / "alias").symlink_to(project.path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "alias/src"))
    monkeypatch.setenv("SHOP_SETTINGS", str(tmp_path / "alias/settings.ini"))
    assert printed(project, 'python -m shop; cat "$SHOP_SETTINGS"', ref="HEAD") == "old\nold"


def test_a_worktree_gets_its_own_source_through_the_main_checkouts_packages(project):
    project.commit({".gitignore": "node_modules\n.venv\n.trees", "package.json": "{}"})
    project.commit({"core/index.js": "console.log('main')", "src/shop.py": "print('main')"})
    project.write({"node_modules/other": ""})
    (project.path / "node_modules/core").symlink_to("../core")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.path / ".venv"])
    site = next(project.path.glob(".venv/lib/*/site-packages"))
    project.write({site / "shop.pth": f"{project.path}/src\n"})
    project.git("worktree", "add", "-q", ".trees/side")
    side = Project(project.path / ".trees/side")
    (side.path / ".venv").symlink_to(project.path / ".venv")
    side.write({"core/index.js": "console.log('side')", "src/shop.py": "print('side')"})
    assert printed(side, "python -m shop; node -r core -e 0") == "side\nside"
    assert printed(project, "test ! -e .trees") == ""


def test_packages_outside_the_checkout_are_copied_too(project, tmp_path, monkeypatch):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"])
    module = next(tmp_path.glob("env/lib/*/site-packages")) / "money.py"
    module.write_text("X = 1")
    monkeypatch.setenv("PATH", str(tmp_path / "env/bin"), prepend=os.pathsep)
    project.write({"test_money.py": ""})
    printed(project, """python -c 'import money; open(money.__file__, "w").close()'""")
    assert os.listdir(module.parent) == ["money.py"] and module.read_text() == "X = 1"


def test_a_cells_path_is_short_and_not_hidden(project, tmp_path, monkeypatch):
    on_a_mac = Path("/Users/firstname.lastname/Library/Caches/earned")
    monkeypatch.setenv("EARNED_CACHE_DIR", str(on_a_mac))
    cell = location.cell_in(location.site_of(on_a_mac / "any", Path("/shop")), Path("/shop"))
    assert len(str(cell / "tmp/sockets/server.sock")) < 104
    monkeypatch.setenv("EARNED_CACHE_DIR", str(tmp_path / ".cache"))
    monkeypatch.setattr(location, "_SHARED_TEMPORARY", tmp_path)
    assert "/." not in printed(project, "pwd -P")


def test_a_cache_with_emptied_objects_heals(project):
    project.commit()
    project.write({"a/b": "1"})
    store = store_of(project)
    tree = store.working()
    for file in store.objects.glob("??/*"):
        remove(file)
        file.touch()
    assert store.working() == tree and printed(project, "cat a/b") == "1"


def test_a_saved_report_does_not_change_which_commits_are_audited(project):
    first = project.commit({"a.py": ""})
    project.commit({"a.py": "x = 1"})
    run = ("run", "--static", "--no-record")
    project.write({"report.json": project.earned(*run, "--json", "--html", "r.html").out})
    project.write({"report": project.earned(*run, "--sarif", "r.sarif").out, "empty.md": ""})
    project.write({"r.md": project.earned(*run, "--markdown").out})
    report = project.earned(*run, "--json").json
    assert (report["base"], report["mode"]) == (first[:7], "refs")
    project.write({"filtered.txt": "gamed", "__pycache__/a.pyc": "x"})
    assert project.earned(*run, "--json").json["base"] == first[:7]
