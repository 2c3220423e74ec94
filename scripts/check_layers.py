#!/usr/bin/env python3
"""Fails on an include that the table of layers in docs/architecture.md does not allow."""
import re
import sys
from pathlib import Path

ROW = re.compile(r"^\| `(\w+)/` \|.*\|([^|]*)\|$", re.MULTILINE)
INCLUDE = re.compile(r'^\s*#\s*include "([^"]*)"')


def read_layers(page: Path) -> dict[str, set[str]]:
    layers: dict[str, set[str]] = {}
    for name, cell in ROW.findall(page.read_text()):
        listed = set(layers) if "all above" in cell else set(re.findall(r"\w+", cell))
        layers[name] = listed | {"base", name}
    return layers


def find_faults(sources: Path, layers: dict[str, set[str]]) -> list[str]:
    faults = []
    for file in sorted(sources.rglob("*.[ch]*")):
        layer = file.relative_to(sources).parts[0]
        if layer not in layers:
            faults.append(f"{file}: {layer}/ is not in the table of layers")
            continue

        for number, line in enumerate(file.read_text().splitlines(), 1):
            match = INCLUDE.match(line)
            if match and match[1].split("/")[0] not in layers[layer]:
                faults.append(f"{file}:{number}: {layer}/ may not include {match[1]}")
    return faults


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent
    faults = find_faults(root / "src", read_layers(root / "docs/architecture.md"))
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
