"""Which code uses a file."""

from posixpath import basename, dirname

from earned.config.paths import is_code
from earned.model.text import decode
from earned.repo.trees import Tree
from earned.syntax.imports import imports_in, module_name, segments
from earned.syntax.languages import language_of


def users_of(tree: Tree, path: str) -> list[str]:
    """The files that import it, or that name it if it is data."""
    word = module_name(path) if is_code(path) else basename(path)
    mentions = [other for other in tree.grep(word) if other != path and is_code(other)]
    if not is_code(path):
        return mentions
    texts = tree.read_many(mentions)
    return [user for user, text in texts.items() if _imports(user, decode(text), path)]


def _imports(user: str, text: str, path: str) -> bool:
    """An import from elsewhere has to name the file's folder as well as the file."""
    module, folder = module_name(path), basename(dirname(path))
    nearby = dirname(user) == dirname(path) or folder in ("", "src", "lib", module)
    wanted = {*segments(module), *([] if nearby else segments(folder))}
    imports = imports_in(text, language_of(user))
    return any(wanted <= {*segments(each.module), each.name} for each in imports)
