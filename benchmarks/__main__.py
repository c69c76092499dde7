"""`python -m benchmarks DATA_FOLDER [--full]` runs every benchmark and prints its tables."""

import os
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.server import scratch_home

if not sys.argv[1:] or not Path(sys.argv[1]).is_dir():
    sys.exit(
        "Name the data folder that docs/benchmarks/README.md describes: make benchmark DATA=..."
    )

print(f"{os.cpu_count()} cores, with a load of {os.getloadavg()[0]:.1f} at the start.\n")
failed = []
with scratch_home() as home:
    for path in sorted(Path(__file__).parent.glob("[a-z]*.py")):
        if '__name__ == "__main__"' not in path.read_text():
            continue
        print(f"## {path.stem}\n", flush=True)
        line, started = [sys.executable, "-m", f"benchmarks.{path.stem}"], time.monotonic()
        if subprocess.run([*line, *sys.argv[1:]], env=home.env).returncode:
            failed.append(path.stem)
        print(f"\nThat took {time.monotonic() - started:.0f} seconds.\n", flush=True)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
