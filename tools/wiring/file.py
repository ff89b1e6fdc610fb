"""Read a user's wiring file: for each part, the pins and ranges that it changes."""

import io
import re
import tomllib
from pathlib import Path
from typing import Any

from learnling.choices import unknown
from learnling.errors import Refusal
from learnling.parts import Part

from .rules import ADDRESSES, leads_of

LARGEST_FILE = 1 << 16
LONGEST_LINE = 200  # without its comment. The parser's time grows with the square of a dotted key.
LONGEST_WORD = 40  # of a key or a value
BEFORE_COMMENT = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|[^#])*""")


def read_wiring(path: Path, parts: tuple[Part, ...]) -> dict[str, dict[str, Any]]:
    """Names are matched in any letter case, and `led = 15` is short for `led.pin = 15`."""
    by_name = {part.name.lower(): part for part in parts}
    wiring = {}
    for name, entry in _lowered(_parse(path), str(path)).items():
        if name not in by_name:
            raise unknown(f"part in {path}", name, by_name)
        part = by_name[name]
        place = f"{path}: {part.name}"
        wiring[part.name] = _lowered(entry if isinstance(entry, dict) else {"pin": entry}, place)
        _check(part, wiring[part.name], path)
    return wiring


def _parse(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise Refusal(f"{path} is too large for a wiring file: the limit is {LARGEST_FILE} bytes")
    try:
        text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not UTF-8 text: save it again with that encoding") from None
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        code = BEFORE_COMMENT.match(line.strip()[: LONGEST_LINE + 1])
        if code and len(code[0]) > LONGEST_LINE:
            limit = f"the limit is {LONGEST_LINE} characters, without the comment"
            raise Refusal(f"{path}:{number}: this line is too long: {limit}")
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        # Quoted with escapes, so that an invisible character shows.
        at = re.search(r"at line (\d+)", str(error))
        line = lines[int(at[1]) - 1 if at else -1][:60]
        advice = 'Write lines like pin = "GP16" or low = 0.1'
        raise Refusal(f"{path} is not valid TOML: {error}: {line!r}. {advice}") from None
    if not table:
        raise Refusal(f"{path} names no part: fill it in, or leave out --wiring for the defaults")
    return table


def _lowered(table: dict[str, Any], place: str) -> dict[str, Any]:
    lowered: dict[str, Any] = {}
    for key, value in table.items():
        if len(key) > LONGEST_WORD or not key.isprintable():
            raise Refusal(f"{place}: no part or key has a name like {key[:LONGEST_WORD]!r}")
        if key.lower() in lowered:
            raise Refusal(f"{place}: '{key}' is given twice")
        lowered[key.lower()] = value
    return lowered


def _check(part: Part, entry: dict[str, Any], path: Path) -> None:
    pin_keys = (lead.key for way in part.ways() for lead in leads_of(part, way))
    known = [*part.ranges, *dict.fromkeys(pin_keys)]
    for key, value in entry.items():
        if key not in known:
            raise unknown(f"key for {part.name} in {path}", key, known)
        if isinstance(value, dict | list) or len(str(value)) > LONGEST_WORD:
            raise Refusal(f"{path}: {part.name}.{key} must be one number, or the name of one pin")
    if not part.ranges.keys() & entry.keys():
        return
    ranges = {key: entry.get(key, default) for key, default in part.ranges.items()}
    kinds = {type(value) for value in ranges.values()}
    if kinds <= {int, float}:
        rule = _address_objection(part, ranges) or part.objection(ranges)
    else:
        rule = f"{' and '.join(ranges)} must be given as numbers"
        rule += ", without quotes" if str in kinds else ""
    if rule:
        given = " and ".join(
            f"{value:#04x}" if key == "address" and type(value) is int else repr(value)
            for key, value in ranges.items()
        )
        raise Refusal(f"{path}: {part.name}: {rule}, not {given}")


def _address_objection(part: Part, ranges: dict[str, Any]) -> str:
    on_bus = any("i2c" in way.values() for way in part.ways())
    address = ranges.get("address", ADDRESSES[0])
    if on_bus and not (isinstance(address, int) and address in ADDRESSES):
        return "address must have 7 bits, from 0x08 to 0x77 (8 to 119)"
    return ""
