#!/usr/bin/env python3
"""Classroom 50 runs this in the student's checkout, and then reads ./result.json."""

import os
import subprocess
import sys
from pathlib import Path


def main() -> int:
    bundle = Path(os.environ.get("CLASSROOM50_BUNDLE_DIR") or Path(__file__).parent).resolve()
    result, summary = Path("result.json"), Path("release-body.md")
    # A student could have committed either.
    result.unlink(missing_ok=True)
    summary.unlink(missing_ok=True)
    subprocess.run(["sh", str(bundle / "install.sh")], check=True)
    formats = ["--format", f"classroom50={result}", "--format", f"markdown={summary}"]
    check = subprocess.run(["sh", str(bundle / "homeplate.sh"), "check", *formats], check=False)
    # To Classroom 50, any status but 0 means a broken grader. Failed rules are not that.
    return 0 if check.returncode in (0, 1, 2) and result.exists() else check.returncode


if __name__ == "__main__":
    sys.exit(main())
