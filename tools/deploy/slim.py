"""Drop from a module what only a type checker or CPython needs, since it costs a board heap."""

import ast
from functools import cache

VIPER = "micropython.viper"
VIPER_CASTS = ("ptr8", "ptr16", "ptr32")


class _Checks(ast.NodeTransformer):
    """Removes TYPE_CHECKING with its blocks, and annotations that declare only a type."""

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        if ast.unparse(node.test) == "TYPE_CHECKING":
            return node.orelse or ast.Pass()
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        return ast.Pass() if ast.unparse(node) == "TYPE_CHECKING = False" else node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        if node.value is None:
            return ast.Pass()
        return ast.Assign([node.target], node.value, lineno=node.lineno)


class _Names(ast.NodeVisitor):
    """Collects the names that are looked up on a board. Its compiler settles the others."""

    def __init__(self) -> None:
        self.used: set[str] = set()

    def visit_Name(self, node: ast.Name) -> None:
        self.used.add(node.id)

    def visit_Assign(self, node: ast.Assign) -> None:
        if not ast.unparse(node.value).startswith("const("):
            self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        decorators = [each for each in node.decorator_list if ast.unparse(each) != VIPER]
        inside = _Names()
        for child in (*decorators, *node.args.defaults, *node.args.kw_defaults, *node.body):
            if child:
                inside.visit(child)
        viper = decorators != node.decorator_list
        self.used |= inside.used.difference(VIPER_CASTS if viper else ())


@cache
def slim(source: bytes) -> str:
    tree = _Checks().visit(ast.parse(source))
    names = _Names()
    names.visit(tree)
    for index, node in enumerate(tree.body):
        if isinstance(node, ast.ImportFrom):
            node.names = [each for each in node.names if (each.asname or each.name) in names.used]
            if not node.names:
                tree.body[index] = ast.Pass()
    return ast.unparse(tree)
