"""Turning a file's bytes into text."""

import math

import charset_normalizer

from ginsim.inputs.errors import InputError

# What editors and shells write. Among all encodings, a short file is too often taken for another.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp932", "gb2312"]


def encoding_of(sample: bytes, path: object, kind: str) -> str:
    """The encoding of a file, from all of it or from its start."""
    # No threshold, since a comment may be in any language and only the rest has to be right.
    found = charset_normalizer.from_bytes(
        sample, threshold=math.inf, cp_isolation=_ENCODINGS
    ).best()
    if found is None:
        raise InputError(f"{path} is not text, so it is not a {kind}: save it as plain text")
    return found.encoding
