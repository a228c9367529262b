"""Passes an output in which the pattern is found."""

import re
import sys
from pathlib import Path

PATTERN = "@PATTERN@"

if not re.search(PATTERN, Path(sys.argv[2]).read_text(encoding="utf-8").strip()):
    print(f"the output does not match {PATTERN}")
    sys.exit(1)
