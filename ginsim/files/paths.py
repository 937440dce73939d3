"""Reading a path as given, and writing files so that a failure loses nothing."""

import contextlib
import os
import re
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path

from ginsim.errors import InputError

Place = str | os.PathLike[str]


def as_path(given: Place) -> Path:
    if not isinstance(given, str | os.PathLike) or not str(given).strip() or "\0" in str(given):
        raise InputError(f"give a path, such as 'results', not {given!r}")
    return Path(os.path.expanduser(given))


def check_writable(given: Place) -> Path:
    """Refuses a file that could not be written, before the work that would fill it."""
    path = as_path(given)
    try:
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder; give a file's name")
        if not path.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}; create it")
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise InputError(
                f"cannot write {path}: it is read-only or no plain file; choose another"
            )
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise cannot_write(path, error) from None
    return path


def cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(f"cannot write {path}: {error.strerror or error}; choose another place")


def draft_in(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex}.draft"


def is_draft(path: Path) -> bool:
    return re.fullmatch(r"\.[0-9a-f]{32}\.draft", path.name) is not None


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only if all goes well."""
    draft = draft_in(path.parent)
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise cannot_write(path, error) from None
    finally:
        draft.unlink(missing_ok=True)
