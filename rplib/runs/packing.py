"""Write a record's table in few bytes, and read it back exactly.

Probabilities have four places, so they are stored as whole ten-thousandths. Each row's add up to
about one, so its last is stored as the little by which they do not.
"""

from pathlib import Path

import numpy as np
import pandas as pd

_UNITS = 10_000


def write(table: pd.DataFrame, file: Path) -> None:
    """Write a Parquet file. Probabilities that would not come back the same stay as they are."""
    given = table.filter(regex="^p_")
    if len(given.columns) and (given.dtypes == "float32").all():
        units = np.rint(given.to_numpy(float) * _UNITS)
        if np.array_equal((units / _UNITS).astype("float32"), given):
            units[:, -1] = units.sum(axis=1) - _UNITS
            table = table.assign(**dict(zip(given, units.astype("int32").T, strict=True)))
    # Splitting a number's bytes lets the high ones, which vary little, compress by themselves.
    encodings = {name: "BYTE_STREAM_SPLIT" for name in given if table[name].dtype == "int32"}
    encodings["message"] = "DELTA_BINARY_PACKED"
    table.to_parquet(
        file,
        index=False,
        compression="zstd",
        compression_level=15,
        use_dictionary=[name for name in table if name not in encodings],
        column_encoding=encodings,
    )


def read(file: Path) -> pd.DataFrame:
    """Return the table that was written."""
    table = pd.read_parquet(file)
    packed = table.filter(regex="^p_").select_dtypes("int32")
    if not len(packed.columns):
        return table
    units = packed.to_numpy(float, copy=True)
    units[:, -1] += _UNITS - units[:, :-1].sum(axis=1)
    return table.assign(**dict(zip(packed, (units / _UNITS).astype("float32").T, strict=True)))
