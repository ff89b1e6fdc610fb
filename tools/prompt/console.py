"""Python's prompt, for a person or a pipe. An error that is meant for a person takes one line."""

import ast
import code
import codeop
import re
import sys
import traceback
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from learnling.errors import Fault, Refusal

from ..project.folder import places
from ..project.user_files import blame

_GOES_ON = re.compile(r"\s|#|$|(else|elif|except|finally)\b")  # a block, from the line before


class Prompt(code.InteractiveConsole):
    def __init__(self, names: dict[str, Any], own_file: Path | None) -> None:
        super().__init__({"__name__": "__main__"} | names, "<stdin>")
        self.own_file = own_file  # where the user's task or rig begins
        self.errors = 0
        self.interrupted = False

    def showtraceback(self) -> None:
        error = sys.exception()
        assert error
        self.errors += 1
        self.interrupted = isinstance(error, KeyboardInterrupt)
        sys.stdout.flush()
        in_own_code = places(traceback.walk_tb(error.__traceback__))
        if self.own_file and in_own_code and isinstance(error, Exception):
            self.write(f"{blame(self.own_file, error)}\n")
        elif isinstance(error, Fault | Refusal | KeyboardInterrupt):
            kind = "Refusal" if isinstance(error, Refusal) else type(error).__name__
            self.write(f"{kind}: {error}\n")
        else:
            super().showtraceback()

    def converse(self, banner: str) -> None:
        with suppress(ImportError):  # Windows edits a line by itself
            import readline  # noqa: F401
        self.interact(banner, "")

    def follow(self, lines: Iterable[str]) -> None:
        """Run each statement as soon as it is whole. As in a file, a block needs no blank line."""
        block = ""
        for line in lines:
            if block and not _GOES_ON.match(line) and self.is_whole(block + "\n"):
                self.run_block(block)
                block = ""
            block += line
            if self.is_whole(block.rstrip("\n")) and not _is_compound(block):
                self.run_block(block)
                block = ""
        self.run_block(block)

    def is_whole(self, source: str) -> bool:
        try:
            return codeop.compile_command(source, self.filename, "exec") is not None
        except SyntaxError, ValueError:
            return True  # no further line could mend it

    def run_block(self, source: str) -> None:
        try:
            statements = ast.parse(source, self.filename).body
            compiled = compile(ast.Interactive(statements), self.filename, "single")
        except SyntaxError, ValueError:
            self.errors += 1
            self.showsyntaxerror()
            return
        self.runcode(compiled)
        sys.stdout.flush()
        if self.interrupted:
            raise KeyboardInterrupt


def _is_compound(source: str) -> bool:
    with suppress(SyntaxError, ValueError):
        return any(hasattr(each, "body") for each in ast.parse(source).body)
    return False
