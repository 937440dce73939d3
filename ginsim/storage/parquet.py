"""Rows as Parquet parts: encoding them, and reading them back checked."""

import os
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ginsim.inputs.errors import InputError
from ginsim.results import columns, rows
from ginsim.results.batch import Batch
from ginsim.results.columns import CATEGORIES, Columns
from ginsim.results.plan import Plan

SOURCES = ("rounds", "games", "turns")
RESTORE = "restore it from a copy, or run the experiment again into a new folder"

_KEYS = ("cell", "game", "round")
_MASKS = ("hand", "top", "pile", "known", "drawn", "discard")
_PART_NAME = re.compile(r"part-\d{7}\.parquet")
_BYTES_A_VALUE = 6  # while a frame is held both by Arrow and by pandas

# Some rows of one source, and the cell that played them.
Piece = tuple[int, Columns]


class Part(NamedTuple):
    """A file of whole trials. `file` is relative to the run's folder."""

    file: str
    rows: int
    bytes: int
    crc32: int

    @property
    def source(self) -> str:
        return self.file.partition("/")[0]


def part_name(source: str, number: int) -> str:
    return f"{source}/part-{number:07}.parquet"


def stray_parts(folder: Path, known: Sequence[Part]) -> list[Path]:
    """Parts that a run wrote and did not live to record."""
    recorded = {folder / part.file for part in known}
    found = (path for source in SOURCES for path in (folder / source).glob("part-*"))
    return [path for path in found if _PART_NAME.fullmatch(path.name) and path not in recorded]


class Encoder:
    """Encodes a plan's rows. Every part of a source has the columns of all the cells."""

    def __init__(self, plan: Plan) -> None:
        self._cells = plan.cells
        self._types: dict[str, dict[str, Any]] = {}
        shapes = {
            (cell.rules.seating, len(cell.players), tuple(cell.counters)): cell
            for cell in plan.cells
        }
        blanks = [
            (cell, columns.columns_by_source(cell, Batch.empty(cell), 0, plan.turns))
            for cell in shapes.values()
        ]
        self._schemas = {}
        for source in blanks[0][1]:
            types = {"cell": np.dtype(np.int32)} if len(plan.cells) > 1 else {}
            nullable = set()
            for _, sources in blanks:
                types |= {name: column.dtype for name, column in sources[source].items()}
            for cell, sources in blanks:
                nullable |= types.keys() - sources[source].keys() - {"cell"}
                nullable |= {name for name in types if columns.may_be_missing(cell, name)}
            self._types[source] = types
            self._schemas[source] = _schema(types, nullable)

    def encode(self, source: str, pieces: Sequence[Piece]) -> tuple[Any, int]:
        """The bytes of a Parquet file, and its number of rows."""
        schema = self._schemas[source]
        arrays = [self._array(field, self._types[source][field.name], pieces) for field in schema]
        counted = [f.name for f in schema if pa.types.is_integer(f.type) and f.name not in _MASKS]
        sink = pa.BufferOutputStream()
        # Bit-packed differences take well under half the time of the defaults, and less room.
        pq.write_table(
            pa.Table.from_arrays(arrays, schema=schema),
            sink,
            use_dictionary=list(CATEGORIES),
            column_encoding=dict.fromkeys(counted, "DELTA_BINARY_PACKED"),
            compression={name: "snappy" if name in _MASKS else "none" for name in schema.names},
            write_statistics=list(_KEYS),
            write_batch_size=1 << 13,
        )
        return sink.getvalue(), len(arrays[0])

    def _array(self, field: Any, dtype: Any, pieces: Sequence[Piece]) -> Any:
        name = field.name
        lengths = [rows.length(piece) for _, piece in pieces]
        if name == "cell":
            return pa.array(np.repeat(np.array([place for place, _ in pieces], dtype), lengths))
        filled = [
            piece[name] if name in piece else np.zeros(length, dtype)
            for (_, piece), length in zip(pieces, lengths, strict=True)
        ]
        values = np.concatenate(filled)
        if name in CATEGORIES:
            labels = pa.array(CATEGORIES[name], field.type.value_type)
            return pa.DictionaryArray.from_arrays(values, labels, safe=False)
        if not field.nullable:
            return pa.array(values)
        present = [
            piece[name] >= 0
            if name in piece and columns.may_be_missing(self._cells[place], name)
            else np.full(length, name in piece)
            for (place, piece), length in zip(pieces, lengths, strict=True)
        ]
        valid = np.packbits(np.concatenate(present), bitorder="little")
        buffers = [pa.py_buffer(valid), pa.py_buffer(values)]
        return pa.Array.from_buffers(field.type, len(values), buffers)


def _schema(types: dict[str, Any], nullable: set[str]) -> Any:
    """With the note from which pandas restores categories and nullable integers."""
    blank: dict[str, Any] = {name: np.empty(0, dtype) for name, dtype in types.items()}
    for name in types:
        if name in CATEGORIES:
            blank[name] = pd.Categorical([], CATEGORIES[name])
        elif name in nullable:
            blank[name] = pd.arrays.IntegerArray(blank[name], np.empty(0, bool))
    schema = pa.Schema.from_pandas(pd.DataFrame(blank), preserve_index=False)
    fields = [field.with_nullable(field.name in nullable) for field in schema]
    return pa.schema(fields, schema.metadata)


class DiskRows:
    """The rows of a stored run, read when they are asked for."""

    def __init__(self, folder: Path, plan: Plan, parts: Sequence[Part]) -> None:
        self._folder, self._plan = Path(os.path.abspath(folder)), plan
        self.parts = list(parts)

    def verify(self) -> None:
        for part in self.parts:
            self.contents(part)

    def contents(self, part: Part) -> bytes:
        path = self._folder / part.file
        try:
            data = path.read_bytes()
            if (len(data), zlib.crc32(data)) == (part.bytes, part.crc32):
                return data
            fault = "is damaged (its checksum is wrong)"
        except FileNotFoundError:
            fault = "is missing"
        except OSError as error:
            fault = f"cannot be read ({error.strerror})"
        raise InputError(f"{path} {fault}: {RESTORE}")

    def _of(self, source: str) -> list[Part]:
        return [part for part in self.parts if part.source == source]

    def _read(self, part: Part) -> Any:
        return pq.ParquetFile(pa.BufferReader(self.contents(part))).read()

    def frame(self, source: str) -> pd.DataFrame:
        first, *others = self._of(source)
        sample = self._read(first)
        count = sum(part.rows for part in self._of(source))
        needed, free = count * sample.num_columns * _BYTES_A_VALUE, rows.free_memory()
        if needed > 0.9 * free:
            raise InputError(
                f"{count:,} {source} need about {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} "
                f"GB is free: use summary(by=...), or query {self._folder / source} with "
                "DuckDB or Polars"
            )
        whole = pa.concat_tables([sample, *map(self._read, others)])
        if len(self._plan.cells) > 1:  # so that where the parts were cut does not show
            whole = whole.take(pc.sort_indices(whole["cell"]))
        return whole.to_pandas()

    def users_frame(self, source: str) -> pd.DataFrame:
        frame = self.frame(source)  # read afresh, but Arrow's categories cannot be written to
        return frame.assign(**{name: frame[name].copy() for name in CATEGORIES if name in frame})

    def pieces(self, source: str) -> Iterator[pd.DataFrame]:
        for part in self._of(source):
            yield self._read(part).to_pandas()

    def around(self, place: int, number: int) -> pd.DataFrame:
        """The cell's rounds in the part that holds its round `number`."""
        for part in self._of("rounds"):
            if self._may_hold(part, number):
                frame = self._read(part).to_pandas()
                frame = frame[frame["cell"] == place] if "cell" in frame else frame
                if (frame["round"] == number).any():
                    return frame
        self.verify()
        raise InputError(f"{self._folder} has no row for round {number}")

    def _may_hold(self, part: Part, number: int) -> bool:
        try:
            footer = pq.read_metadata(self._folder / part.file)
            place = footer.schema.names.index("round")
            ranges = [footer.row_group(g).column(place) for g in range(footer.num_row_groups)]
            return any(each.statistics.min <= number <= each.statistics.max for each in ranges)
        except (OSError, ValueError, AttributeError):
            return False  # if it was the one, `verify` names it
