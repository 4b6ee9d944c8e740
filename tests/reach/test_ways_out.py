"""Which source is taken to leave its package's folder."""

import pytest

from earned.runners.ways_out import may_leave_its_folder

GO_OR_JVM = {
    'filepath.Join("..", name)': True,
    "filepath.Join(`../..`, name)": True,
    'fmt.Sprintf("../%s/a.txt", name)': True,
    "_, file, _, _ := runtime.Caller(0)\nroot := filepath.Dir(file)": True,
    "os.Chdir(root)": True,
    'File("../$module/a.txt")': True,
    'if (a == b) return new File("..");': True,
    'if name == ".." {': False,
    'strings.HasPrefix(name, "../")': False,
    '"..".equals(name)': False,
    "// A segment of `..` is dropped.": False,
    'os.Open("../rate/a.txt")': False,
    "filepath.Dir(file)": False,
}
RUST = {
    'concat!(\n    env!("CARGO_MANIFEST_DIR"),\n    "/..")': True,
    'format!("{}/../{}", here, name)': True,
    '/// let top = Path::new("../");': True,
    'fs::read_dir("..")': True,
    '".." | "%2e%2e" => up(),': False,
    'name.starts_with("..")': False,
}


@pytest.mark.parametrize(("source", "leaves"), (GO_OR_JVM | RUST).items())
def test_a_computed_path_to_another_folder(source, leaves):
    assert may_leave_its_folder(source, is_rust=source in RUST) is leaves
