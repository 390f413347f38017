from itertools import count

import openpyxl
import pandas as pd
import pytest

from core.reading.table import read_table
from core.setup import Reading, Source


@pytest.fixture
def read(tmp_path):
    """Text, bytes, a data frame or a dict of sheets, saved to a file and read back."""
    numbers = count()

    def saved_and_read(content, reading=None, name=None, **source):
        suffix = "xlsx" if isinstance(content, dict) else "csv"
        path = tmp_path / (name or f"file{next(numbers)}.{suffix}")
        if isinstance(content, dict):
            workbook = openpyxl.Workbook()
            workbook.remove(workbook.active)
            for title, rows in content.items():
                sheet = workbook.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            workbook.save(path)
        elif isinstance(content, pd.DataFrame):
            content.to_csv(path, index=False)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(Source(str(path), **source), reading or Reading())

    return saved_and_read
