"""Configuration files with @NAME@ blanks for what is known only at run time."""

from collections.abc import Mapping
from pathlib import Path


def fill_in(template: Path, folder: Path, values: Mapping[str, object]) -> None:
    """Write the filled template into the folder, named without its last suffix."""
    text = template.read_text()
    for name, value in values.items():
        text = text.replace(f"@{name}@", str(value))

    (folder / template.stem).write_text(text)
