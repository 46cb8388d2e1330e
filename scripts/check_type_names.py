"""Fails if two files of src/ define types of one name in one namespace.

Each folder compiles alone, so no compiler sees both, and the linker would silently mix their inline functions.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "src"
# clang-format indents nested types, and marks the end of each namespace.
LINE = re.compile(
    r"^(?:namespace ([\w:]*) ?\{$|(\}  // namespace)|(?:struct|class|enum class) (\w+)(?: final)? [:{])", re.M
)


def main() -> None:
    files: dict[str, set[str]] = defaultdict(set)
    for path in sorted([*SOURCES.rglob("*.h"), *SOURCES.rglob("*.cc")]):
        namespaces: list[str] = []
        for match in LINE.finditer(path.read_text()):
            opened, closed, name = match.groups()
            if closed:
                namespaces.pop()
            elif name is None:
                namespaces.append(opened)
            elif "" not in namespaces:
                files["::".join([*namespaces, name])].add(str(path.relative_to(SOURCES)))
    clashes = [f"{name} is defined in {' and '.join(sorted(paths))}" for name, paths in files.items() if len(paths) > 1]
    sys.exit("\n".join(clashes) or None)


if __name__ == "__main__":
    main()
