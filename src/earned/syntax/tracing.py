"""Reading what a test checks, through its helpers, fixtures, constants and tables."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ast_grep_py import SgNode

from earned.syntax.checks import Check, Checks, Silencer
from earned.syntax.dialect import Claim, Mark, TestNode
from earned.syntax.document import Document, is_reference
from earned.syntax.nodes import (
    arguments,
    callee,
    first_line,
    holds,
    is_identifier,
    is_string,
    last_name,
    literal,
    literals,
    number,
    parts,
    span,
    unwrapped,
    walk,
)
from earned.syntax.strength import grips

_MAX_HELPER_DEPTH = 4
_BARE_EXITS = ("return", "continue")
_PLATFORM = re.compile(
    r"(?i)platform|\bos[._]|(?<![a-z])(win(32|dows)?|linux|darwin|mac_?os|unix|posix|pypy)(?![a-z])"
    r"|version|\bpy_?\d|GOOS|GOARCH|target_|gete?uid|\broot\b|On(Os|Jre)|ForJre|importorskip"
    r"|\bha(s|ve)_|which\(|find_spec|available|installed"
)
_LABELS = re.compile(r"(?i)^(name|id|ids|desc(ription)?|title|label|reason|msg|message)$")


def read_checks(document: Document, test: TestNode) -> Checks:
    reader = _Reader()
    for table in test.tables:
        reader.read_table(document, table)
    reader.pass_over(test.label)
    for node in (test.node, *test.context):
        reader.read(document, node, _Call(position=span(test.body)[0]))
    for mark in test.marks:
        reader.note_mark(document, mark)
    return reader.found


@dataclass(frozen=True)
class _Call:
    """How the code being read was reached from the test."""

    position: int
    values: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()
    swallowed: bool = False
    conditional: bool = False
    stack: tuple[SgNode, ...] = ()


class _Reader:
    def __init__(self) -> None:
        self.found = Checks()
        self._passed_over: set[SgNode] = set()
        self._read_once: set[SgNode] = set()

    def pass_over(self, node: SgNode | None) -> None:
        if node is not None:
            self._passed_over.add(node)

    def note_mark(self, document: Document, mark: Mark) -> None:
        condition = ""
        if mark.condition is not None:
            named = [node for node in walk(mark.condition) if is_identifier(node)]
            meanings = [m for node in named for _, m in document.resolve(node, span(node)[0])]
            condition = " ".join(node.text() for node in [mark.condition, *meanings])
        on_platform = bool(_PLATFORM.search(re.sub(r"os\.(environ|getenv)", "", condition)))
        self.found.silencers.append(
            Silencer(mark.kind, first_line(mark.node), bool(condition), on_platform)
        )

    def read_table(self, document: Document, node: SgNode, depth: int = 0) -> None:
        node = unwrapped(node)
        if node in self._passed_over or depth > _MAX_HELPER_DEPTH:
            return
        if is_identifier(node):
            for home, meaning in document.resolve(node, span(node)[0]):
                self.read_table(home, meaning, depth + 1)
            return
        table = next((n for n in walk(node) if n.kind() in document.dialect.collections), None)
        if table is None or table in self._passed_over or not literals(table):
            return
        self._passed_over.add(table)
        for row in parts(table):
            values, names = self._gather(document, [row], span(row)[0], labels=False)
            if document.language == "java" and is_string(row):  # a line of a CsvSource
                values = {number(cell.strip(" '")) for text in values for cell in text.split(",")}
            self.found.rows.append(frozenset(values))
            self.found.uses |= names

    def read(self, document: Document, root: SgNode, call: _Call) -> None:
        dialect = document.dialect
        for node in walk(root):
            if (table := dialect.iterated(node)) is not None:
                self.read_table(document, table)
        stack = [(root, False)]
        while stack:
            node, asserted = stack.pop()
            if node in self._passed_over or node.kind() in dialect.imports or _is_prose(node):
                continue
            claim = self._claim(document, node, root)
            if claim:
                self._note_claim(document, claim, root, call)
            if node.kind() in dialect.calls and not self._note_call(document, node, root, call):
                continue
            if is_reference(node):
                self._follow(document, node, root, call)
            elif node.kind() in dialect.exits and not call.stack:
                self.found.early_exits += self._leaves_early(document, node, root)
            elif not asserted and (value := literal(node)) is not None:
                self.found.arrangement.add(value)
            asserted = asserted or claim is not None or self._is_guard(document, node)
            stack.extend((child, asserted) for child in reversed(parts(node)))

    def _claim(self, document: Document, node: SgNode, root: SgNode) -> Claim | None:
        dialect = document.dialect
        if claim := dialect.claim(node):
            verb = next((n for n in walk(node) if n.text() == claim.verb), None)
            is_own_helper = verb is not None and document.resolve(verb, span(node)[0])
            return None if is_own_helper else claim
        throws = node.kind() == "throw_statement" and not _in_callback(document, node, root)
        if not throws and not (node.kind() in dialect.calls and dialect.fails.search(callee(node))):
            return None
        # `if got != want { t.Error(...) }` asserts the opposite of its condition.
        for outer in node.ancestors():
            if outer.kind() in dialect.functions or outer == root:
                break
            if outer.kind() in dialect.conditionals and (condition := outer.field("condition")):
                otherwise = outer.field("alternative")
                return Claim(outer, "", [condition], not (otherwise and holds(otherwise, node)))
        return Claim(node, "fail", [])

    def _is_guard(self, document: Document, node: SgNode) -> bool:
        """Whether this is the condition of an `if` that does nothing but fail."""
        parent = node.parent()
        if parent is None or parent.kind() not in document.dialect.conditionals:
            return False
        dialect, body = document.dialect, parent.field("consequence")
        calls = (n for n in walk(body or parent) if n.kind() in dialect.calls)
        return node == parent.field("condition") and any(
            dialect.fails.search(callee(n)) for n in calls
        )

    def _note_claim(self, document: Document, claim: Claim, root: SgNode, call: _Call) -> None:
        position = span(claim.node)[0]
        swallowed, conditional = self._surroundings(document, claim.node, root)

        def spell(operand: SgNode) -> str:
            operand = unwrapped(operand)
            meanings = document.meanings(operand.text(), position) if is_identifier(operand) else []
            return meanings[0].text() if len(meanings) == 1 else operand.text()

        for grip in grips(claim.verb, claim.operands, claim.negated, spell):
            operands = [*grip.operands, *_block_of(claim.node)]
            values, names = self._gather(document, operands, position)
            self.found.checks.append(
                Check(
                    grip.strength,
                    frozenset(values) | grip.implied | call.values,
                    frozenset(names) | call.names,
                    grip.tolerance,
                    swallowed or call.swallowed,
                    conditional or call.conditional,
                )
            )
            self.found.calls |= {
                name for name in names if any(f"{name}(" in node.text() for node in operands)
            }

    def _surroundings(self, document: Document, node: SgNode, root: SgNode) -> tuple[bool, bool]:
        """Whether a failure here is swallowed, and whether getting here depends on a condition."""
        swallowed = conditional = False
        for outer in node.ancestors():
            if node == root:
                break
            swallowed |= document.dialect.swallows(outer, node)
            if outer.kind() in document.dialect.conditionals and not outer.field("alternative"):
                conditional |= node != outer.field("condition")
            node = outer
        return swallowed, conditional

    def _note_call(self, document: Document, node: SgNode, root: SgNode, call: _Call) -> bool:
        """False when the arguments say nothing about what is checked."""
        dialect, name = document.dialect, callee(node)
        if dialect.skips.search(name):
            guards = [n for n in node.ancestors() if n.kind() in dialect.conditionals]
            condition = guards[0].field("condition") if guards else None
            if re.search("importorskip|assume", name):
                condition = node
            self.note_mark(document, Mark("skip", node, condition))
            return False
        if targets := dialect.mocked(node):
            self.found.mocks |= mocked_names(targets)
            self._passed_over.update(targets)
        if name.endswith((".Run", ".parametrize", ".test")):
            self._passed_over.update(filter(is_string, arguments(node)[:1]))
        return not (dialect.chatter.search(name) or dialect.fails.search(name))

    def _follow(self, document: Document, name: SgNode, root: SgNode, call: _Call) -> None:
        meanings = document.resolve(name, span(name)[0])
        invocation = _invocation(document, name)
        if not meanings:
            self.found.uses.add(name.text())
            if invocation:
                self.found.calls.add(name.text())
        for home, meaning in meanings:
            is_function = any(
                n.kind() in home.dialect.functions for n in (meaning, *parts(meaning))
            )
            if holds(meaning, name) and home is document:
                continue
            if invocation:
                self.found.defines.add(name.text())
            if meaning in call.stack or len(call.stack) >= _MAX_HELPER_DEPTH:
                continue
            inner = replace(call, stack=(*call.stack, meaning))
            if invocation and is_function:
                values, names = self._gather(document, arguments(invocation), span(name)[0])
                swallowed, conditional = self._surroundings(document, invocation, root)
                inner = replace(
                    inner,
                    values=call.values | values,
                    names=call.names | names,
                    swallowed=call.swallowed or swallowed,
                    conditional=call.conditional or conditional,
                )
            elif meaning in self._read_once:
                continue
            self._read_once.add(meaning)
            if not (home is document and holds(root, meaning)):
                self.read(home, meaning, inner)

    def _gather(
        self, document: Document, nodes: Iterable[SgNode], position: int, labels: bool = True
    ) -> tuple[set[str], set[str]]:
        """The values and product names in some expressions, looking through variables."""
        values: set[str] = set()
        names: set[str] = set()
        pending = [(document, node, position) for node in nodes]
        seen: set[SgNode] = set()
        while pending:
            home, expression, at = pending.pop()
            for node in walk(expression, lambda n: not labels and _is_label(n)):
                if (value := literal(node)) is not None:
                    values.add(value)
                elif is_reference(node):
                    meanings = home.resolve(node, at)
                    if not meanings:
                        names.add(node.text())
                        if _is_named_constant(node):
                            values.add(f"@{node.text()}")
                    for other, meaning in meanings:
                        if meaning not in seen and _is_plain_value(other, meaning):
                            seen.add(meaning)
                            if not any(n in self._passed_over for n in walk(meaning)):
                                pending.append((other, meaning, span(meaning)[0]))
        return values, names

    def _leaves_early(self, document: Document, node: SgNode, root: SgNode) -> bool:
        """A bare exit that no assertion goes with, and that has assertions after it."""
        block = node.parent()
        if block and block.kind() == "expression_statement":
            block = block.parent()
        if block is None or re.sub(r"[\s;]|None|Ok\(\(\)\)", "", node.text()) not in _BARE_EXITS:
            return False
        claims = [
            n for n in walk(root) if self._claim(document, n, root) or _calls_a_helper(document, n)
        ]
        conditional = any(n.kind() in document.dialect.conditionals for n in node.ancestors())
        if conditional and any(holds(block, claim) for claim in claims):
            return False
        return any(span(claim)[0] > span(node)[0] for claim in claims)


def mocked_names(targets: list[SgNode]) -> set[str]:
    """`patch("a.b")`, `patch.object(a, "b")` and `when(a.b(1))` all replace `b`."""
    strings = [value for node in targets if is_string(node) and (value := literal(node))]
    named = strings[:1] or [callee(node) or node.text() for node in targets]
    return {last_name(name) for name in named}


def _is_prose(node: SgNode) -> bool:
    """A docstring, or a label such as `reason="..."`."""
    if node.kind() == "expression_statement":
        return all(map(is_string, parts(node)))
    return node.kind() == "keyword_argument" and parts(node)[0].text() in ("ids", "reason")


def _is_label(node: SgNode) -> bool:
    keyed = node.kind() in ("keyword_argument", "keyed_element", "pair")
    return keyed and bool(_LABELS.match(parts(node)[0].text()))


def _is_named_constant(name: SgNode) -> bool:
    after = name.next()
    qualifies_or_is_called = after is not None and after.text()[:1] in (".", ":", "(", "{")
    parent = name.parent()
    is_member = parent is not None and parent.kind() == "selector_expression"
    return name.text()[:1].isupper() and not qualifies_or_is_called and not is_member


def _is_plain_value(document: Document, node: SgNode) -> bool:
    kinds = document.dialect.functions | document.dialect.containers | {"decorated_definition"}
    return node.kind() not in kinds


def _invocation(document: Document, name: SgNode) -> SgNode | None:
    """The call that this identifier is the name of."""
    for outer in name.ancestors()[:2]:
        if outer.kind() in document.dialect.calls and last_name(callee(outer)) == name.text():
            return outer
    return None


def _calls_a_helper(document: Document, node: SgNode) -> bool:
    called = last_name(callee(node)) if node.kind() in document.dialect.calls else ""
    return bool(re.match(r"(?i)_?(assert|check|expect|verify)", called))


def _in_callback(document: Document, node: SgNode, root: SgNode) -> bool:
    """A function that a test hands to the product may throw without asserting anything."""
    functions = [n for n in node.ancestors() if n.kind() in document.dialect.functions]
    return sum(holds(root, function) for function in functions) > 1


def _block_of(claim: SgNode) -> list[SgNode]:
    """`with raises(E):` asserts something about the block under it."""
    for outer in claim.ancestors()[:4]:
        if outer.kind() == "with_statement" and not holds(parts(outer)[-1], claim):
            return parts(outer)[-1:]
    return []
