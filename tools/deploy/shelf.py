"""File operations that run on the board, or on CPython for a folder that stands in for one."""

import binascii
import hashlib
import os


class Shelf:
    """New files gather in `staging`, and none takes its place until all have arrived."""

    def __init__(self, root: str, staging: str) -> None:
        self.root = root
        self.staging = root + staging

    def listing(self, folder: str) -> "list[str]":
        try:
            return os.listdir(self.root + folder)
        except OSError:
            return []

    def digests(self, path: str) -> "dict[str, str]":
        """The SHA-256 of a file, or of each file under a folder."""
        try:
            is_folder = os.stat(self.root + path)[0] & 0x4000
        except OSError:
            return {}
        found = {}
        if is_folder:
            for name in self.listing(path):
                found.update(self.digests(path + "/" + name))
            return found
        digest = hashlib.sha256()
        with open(self.root + path, "rb") as file:
            while chunk := file.read(512):
                digest.update(chunk)
        return {path: binascii.hexlify(digest.digest()).decode()}

    def stage(self, number: int, encoded: bytes) -> None:
        self.make_folder(self.staging)
        with open(f"{self.staging}/{number}", "ab") as file:
            file.write(binascii.a2b_base64(encoded))

    def commit(self, staged: "list[str]", moves: "dict[str, str]", stale: "list[str]") -> None:
        # Folders take room, so they come first: a full file system then stops us before any change.
        for path in staged:
            self.make_folder((self.root + path).rpartition("/")[0])
        replace = getattr(os, "replace", os.rename)  # MicroPython's rename replaces
        for number, path in enumerate(staged):
            replace(f"{self.staging}/{number}", self.root + path)
        for old, new in moves.items():
            replace(self.root + old, self.root + new)
        for path in stale:
            os.remove(self.root + path)

    def clear(self) -> None:
        if self.exists(self.staging):
            for name in os.listdir(self.staging):
                os.remove(self.staging + "/" + name)
            os.rmdir(self.staging)

    def make_folder(self, path: str) -> None:
        if path and not self.exists(path):
            self.make_folder(path.rpartition("/")[0])
            os.mkdir(path)

    def exists(self, path: str) -> bool:
        try:
            os.stat(path)
        except OSError:
            return False
        return True
