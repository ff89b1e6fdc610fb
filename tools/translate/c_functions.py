"""C for one function."""

import ast

from learnling.errors import Refusal

from .c_expressions import Expressions
from .c_globals import Globals, literal
from .c_locals import first_assignments, holdings, mentions, pruned
from .c_names import Names, comment, folded, string
from .operations import negation
from .ranges import BOOL, TYPES, Range
from .tree import (
    Assign,
    Attribute,
    Block,
    Body,
    Call,
    Evaluate,
    Expression,
    For,
    If,
    Jump,
    Local,
    Operation,
    Raise,
    Return,
    Statement,
    While,
    expressions_in,
    statements_in,
)
from .values import MIXED, Thing, Value, arrays_in, is_constant

_COMPOUND = ("+", "-", "*", "&", "|", "^", "<<", ">>")
_TINY = 16  # nodes: a call of such a function costs more than its body


class Function:
    def __init__(self, module: Globals, body: Body) -> None:
        self.module = module
        self.body = body
        self.block = pruned(body.block)

    def text(self) -> str:
        """Locals keep clear of the globals named so far, so the second call is the final one."""
        module, source, given = self.module, self.body.invocation.source, self.body.given
        if not source.ours:
            module.program.memory.place = f"{source.path}:{source.node.lineno}"
        self.names = Names(module.names.taken)
        used = mentions(self.block)
        passed = [name for name, value in given.items() if not is_constant(value)]
        held = holdings(self.block, {name: given[name] for name in given if name in used})
        held = {name: given[name] for name in passed} | held
        for name, value in held.items():
            if value is MIXED:
                raise Refusal(
                    f"{source.path}:{source.node.lineno}: {name} holds values of different kinds"
                )
        self.variables = {name: (self._name(name), value) for name, value in held.items()}
        self.expressions = Expressions(module, self.variables, self.body.invocation.exact)
        places = first_assignments(self.block, used)
        self.declaring = {id(each) for name, each in places.items() if name not in passed}
        lines = module.prologue(self.body)
        lines += [f"(void){self._name(name)};" for name in passed if name not in used]
        for name in held:
            if name not in passed and name not in places:
                lines.append(
                    f"{self._declared(name)} = {self._first(given.get(name), held[name])};"
                )
        lines += self._block(self.block)
        if lines[-1:] == ["return;"]:
            lines.pop()
        context = map("".join, module.context)
        parameters = ", ".join([*context, *map(self._declared, passed)]) or "void"
        result = module.local_type(self.body.result)
        head = f"{self._storage()} {result} {module.function(self.body)}({parameters})"
        summary = (ast.get_docstring(source.node) or "").partition("\n\n")[0]
        code = [folded(line) for line in (head, "{", *_indented(lines), "}")]
        return "\n".join([comment(summary), *code] if summary else code)

    def _storage(self) -> str:
        parts = list(expressions_in(self.block))
        leaf = not self.body.writes and not any(isinstance(each, Call) for each in parts)
        slow = any(isinstance(each, For | While) for each in statements_in(self.block)) or any(
            isinstance(each, Operation) and each.symbol in ("//", "%") for each in parts
        )
        slow |= self.body.wide
        tiny = leaf and not slow and len(parts) <= _TINY
        return self.module.traits(self.body, tiny)

    def _name(self, name: str) -> str:
        return self.names(name, name.partition(" ")[0])

    def _declared(self, name: str) -> str:
        text, held = self.variables[name]
        return f"{self.module.local_type(held)} {text}"

    def _first(self, argument: Value | None, held: Value) -> str:
        if isinstance(held, frozenset):
            return self.module.span(argument, held) if isinstance(argument, Thing) else "{0, 0}"
        return literal(argument) if isinstance(argument, Range) else "0"

    def _block(self, block: Block) -> list[str]:
        return [line for statement in block for line in self._statement(statement)]

    def _braced(self, head: str, block: Block) -> list[str]:
        return [head + " {", *_indented(self._block(block)), "}"]

    def _loop(self, head: str, loop: For | While) -> list[str]:
        first, *rest = self._braced(head, loop.blocks[0])
        return [first, *_indented(self.module.each_turn(self.body, loop)), *rest]

    def _test(self, test: Expression) -> str:
        return self.expressions.exact(test).text

    def _statement(self, statement: Statement) -> list[str]:
        match statement:
            case Assign((target, source)):
                return self._assign(target, source, id(statement) in self.declaring)
            case Evaluate((effect,)):
                text = self.expressions.plain(effect).text
                return ["(void)" * isinstance(effect, Operation) + text + ";"]
            case If((test,), ([], no)):
                return self._braced(f"if ({self._test(negation(test))})", no)
            case If((test,), (yes, no)):
                lines = self._braced(f"if ({self._test(test)})", yes)
                if len(no) == 1 and isinstance(no[0], If):
                    chained, *rest = self._block(no)
                    return [*lines[:-1], "} else " + chained, *rest]
                return lines[:-1] + self._braced("} else", no) if no else lines
            case While((test,)):
                return self._loop(f"while ({self._test(test)})", statement)
            case For():
                return self._for(statement)
            case Return((result,)) if self.body.result and not isinstance(self.body.result, Thing):
                return [f"return {self.expressions.converted(result, self.body.result)};"]
            case Return():
                return ["return;"]
            case Jump(keyword="unreachable"):
                return ["__builtin_unreachable();"]
            case Jump(keyword=keyword):
                return [keyword + ";"]
        assert isinstance(statement, Raise)
        return [f"FAULT({string(statement.message.encode(errors='replace'))});"]

    def _assign(self, target: Expression, source: Expression, declare: bool) -> list[str]:
        held: Value
        match target:
            case Local(name=name):
                held = self.variables[name][1]
            case Attribute(place=place):
                held = self.module.written[place]
            case _:
                table = next(iter(arrays_in(target.operands[0].value)))
                held = TYPES[self.module.element_type(table)]
        if isinstance(held, Thing):
            return []
        left, right = self.expressions.plain(target).text, self.expressions.converted(source, held)
        if declare:
            return [f"{self.module.local_type(held)} {left} = {right};"]
        if isinstance(source, Operation) and source.symbol in _COMPOUND:
            start = f"{left} {source.symbol} "
            if right.startswith(start) and not isinstance(source.operands[0], Operation):
                rest = right.removeprefix(start)
                bare = self.expressions.exact(source.operands[1]).text
                return [f"{left} {source.symbol}= {bare if rest == f'({bare})' else rest};"]
        return [f"{left} = {right};"]

    def _for(self, loop: For) -> list[str]:
        counter, start, stop = loop.expressions
        assert isinstance(counter, Local)
        outer, name = dict(self.variables), self._name(counter.name)
        first = self.expressions.converted(start, counter.value)
        self.variables[counter.name] = (name, counter.value)
        test = Operation(BOOL, "<" if loop.step > 0 else ">", operands=(counter, stop))
        sign = "+" if loop.step > 0 else "-"
        advance = name + sign * 2 if abs(loop.step) == 1 else f"{name} {sign}= {abs(loop.step)}"
        head = f"for ({self._declared(counter.name)} = {first}; {self._test(test)}; {advance})"
        lines = self._loop(head, loop)
        self.variables.update(outer)
        return lines


def _indented(lines: list[str]) -> list[str]:
    return ["    " + line for line in lines]
