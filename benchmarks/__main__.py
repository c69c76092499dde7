"""`python -m benchmarks DATA_FOLDER [--full]` runs every benchmark and prints its tables."""

import subprocess
import sys
from pathlib import Path

if not sys.argv[1:] or not Path(sys.argv[1]).is_dir():
    sys.exit(
        "Name the data folder that docs/benchmarks/README.md describes: make benchmark DATA=..."
    )

failed = []
for path in sorted(Path(__file__).parent.glob("[a-z]*.py")):
    if '__name__ == "__main__"' in path.read_text():
        print(f"## {path.stem}\n", flush=True)
        if subprocess.run(
            [sys.executable, "-m", f"benchmarks.{path.stem}", *sys.argv[1:]]
        ).returncode:
            failed.append(path.stem)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
