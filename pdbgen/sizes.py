"""Amounts of memory and disk, as people write them."""

import re

from pdbgen.errors import InputError

_PREFIXES = "KMGTPE"


def parse_size(size: int | str) -> int:
    """Bytes from a number, or from text such as `8G`, `512 MiB` or `1.5gb`. Units are powers of 1024."""
    match = re.fullmatch(rf"(\d{{1,30}}(?:\.\d*)?|\.\d+)\s*(?:([{_PREFIXES}])I?)?B?", str(size).strip().upper())
    if not match:
        raise InputError(f"{size!r} is not a size; write one such as 512M or 8G")
    return int(float(match[1]) * (1 << 10 * (_PREFIXES.index(match[2]) + 1 if match[2] else 0)))


def format_size(size: float) -> str:
    power = min(max(int(size).bit_length() - 1, 0) // 10, len(_PREFIXES))
    return f"{size / 1024**power:,.1f} {_PREFIXES[power - 1]}iB" if power else f"{size:.0f} bytes"
