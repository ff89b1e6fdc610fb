"""Drop from a module what a board does not need, since every name there costs heap."""

import ast
import importlib
from functools import cache

from ..toolchains import DEVICE_PACKAGE

VIPER = "micropython.viper"
VIPER_CASTS = ("ptr8", "ptr16", "ptr32")

# Users' code may import any constant of these modules, and pass any argument by name.
PUBLIC = (
    *("__init__", "agent", "agents", "buffers", "errors", "fixed", "parameters", "parts"),
    *("numeric", "robot", "servo_steps", "spaces", "task", "tasks"),
)
# What a part says only to the tools.
OFF_THE_BOARD = ("title", "terminals", "objection", "effect", "simulate", "made_up")
COPYING = ("__reduce_ex__", "__copy__", "__deepcopy__")  # only CPython calls these
# Names that every firmware holds already, and that the package's functions do not use.
FREE_NAMES = ("bin", "chr", "dir", "eval", "exec", "hash", "hex", "oct", "ord", "pow", "locals")


def _name_of(member: ast.stmt) -> str:
    match member:
        case ast.FunctionDef(name) | ast.Assign([ast.Name(name)]):
            return name
    return ""


class _Checks(ast.NodeTransformer):
    """Removes TYPE_CHECKING with its blocks, and annotations that declare only a type."""

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        if ast.unparse(node.test) == "TYPE_CHECKING":
            return node.orelse or ast.Pass()
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        self.generic_visit(node)
        is_part = {"title", "terminals"} <= set(map(_name_of, node.body))
        dropped = COPYING + OFF_THE_BOARD * is_part
        node.body = [ast.Pass(), *(each for each in node.body if _name_of(each) not in dropped)]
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
def _constants_of(module: str) -> dict[str, int]:
    """The whole numbers that a module of the device package gives a name in capitals."""
    top, *rest = module.split(".")
    path = DEVICE_PACKAGE.joinpath(*rest)
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    if top != "learnling" or not path.is_file():
        return {}
    names = (_name_of(node) for node in ast.parse(path.read_bytes()).body)
    if not (capitals := [name for name in names if name.isupper() and name[0] != "_"]):
        return {}
    values = vars(importlib.import_module(module))
    return {name: values[name] for name in capitals if type(values[name]) is int}


class _Constants(ast.NodeTransformer):
    """Puts each constant's value in its place, as the compiler does within a module."""

    def __init__(self, values: dict[str, int]) -> None:
        self.values = values

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id in self.values:
            return ast.parse(repr(self.values[node.id]), mode="eval").body
        return node


def _imported_constants(tree: ast.Module) -> dict[str, int]:
    return {
        name.asname or name.name: _constants_of(node.module)[name.name]
        for node in tree.body
        if isinstance(node, ast.ImportFrom) and node.module
        for name in node.names
        if name.name in _constants_of(node.module)
    }


@cache
def _keywords() -> set[str | None]:
    trees = (ast.parse(path.read_bytes()) for path in DEVICE_PACKAGE.rglob("*.py"))
    return {node.arg for tree in trees for node in ast.walk(tree) if isinstance(node, ast.keyword)}


def _rename(tree: ast.AST, names: dict[str, str]) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = names.get(node.arg, node.arg)


def _hide_names(tree: ast.Module, constants: dict[str, int]) -> None:
    """The compiler keeps the name of each public constant, and of each parameter."""
    for index, node in enumerate(tree.body):
        if isinstance(node, ast.Assign) and _name_of(node) in constants:
            is_const = ast.unparse(node.value).startswith("const(")
            tree.body[index] = ast.Pass() if is_const else ast.Expr(node.value)
    _Constants(constants).visit(tree)
    for function in ast.walk(tree):
        if isinstance(function, ast.FunctionDef):
            taken = {each.id for each in ast.walk(function) if isinstance(each, ast.Name)}
            taken |= {each.arg for each in ast.walk(function) if isinstance(each, ast.arg)}
            kept = {"self", *FREE_NAMES, *_keywords()}
            given = [each.arg for each in function.args.args if each.arg not in kept]
            free = (name for name in FREE_NAMES if name not in taken)
            _rename(function, dict(zip(given, free, strict=False)))


@cache
def _private_modules() -> dict[bytes, str]:
    """Each by its source."""
    found = {}
    for path in DEVICE_PACKAGE.rglob("*.py"):
        names = path.relative_to(DEVICE_PACKAGE).with_suffix("").parts
        if names[0] not in PUBLIC:
            found[path.read_bytes()] = ".".join(("learnling", *names)).removesuffix(".__init__")
    return found


def _is_from_native(node: ast.stmt) -> bool:
    """A board needs nothing of that module that it does not have already."""
    return isinstance(node, ast.ImportFrom) and node.module == "learnling.native"


@cache
def slim(source: bytes) -> str:
    tree = _Checks().visit(ast.parse(source))
    constants = _imported_constants(tree)
    if any(map(_is_from_native, tree.body)):
        constants["ON_MICROPYTHON"] = True
    tree = _Constants(constants).visit(tree)
    if module := _private_modules().get(source):
        _hide_names(tree, _constants_of(module))
    names = _Names()
    names.visit(tree)
    for index, node in enumerate(tree.body):
        if isinstance(node, ast.ImportFrom):
            node.names = [each for each in node.names if (each.asname or each.name) in names.used]
            if not node.names:
                tree.body[index] = ast.Pass()
            elif _is_from_native(node) and [each.name for each in node.names] == ["micropython"]:
                tree.body[index] = ast.Import(node.names)
    return ast.unparse(tree)
