"""Times whole commands against importing SymPy and NumPy, in alternating runs.

Usage: python benchmarks/speed.py [NOTES...]
"""

import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

RUNS = 9
EXAMPLES = Path(__file__).parent.parent / "examples"
FLOOR = [sys.executable, "-c", "import sympy, numpy"]


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    if subprocess.run(command, capture_output=True).returncode > 1:
        sys.exit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start


def main() -> None:
    tool = shutil.which("symbolic-pr", path=Path(sys.executable).parent) or "symbolic-pr"
    notes = sys.argv[1:] or [str(EXAMPLES / "lecture.md")]
    problems = [["solve", str(path)] for path in sorted(EXAMPLES.glob("problems/*.toml"))]
    for args in [["--help"], *(["check", path] for path in notes), ["derive", "--all"], *problems]:
        pairs = [(seconds([tool, *args]), seconds(FLOOR)) for _ in range(RUNS)]
        ratio, own = statistics.median(a / b for a, b in pairs), statistics.median(a for a, _ in pairs)
        print(f"{ratio:5.1f} × floor {own:6.2f} s  {' '.join(args)}")


if __name__ == "__main__":
    main()
