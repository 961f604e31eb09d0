"""Running rulec as its users do."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
RULEC = [sys.executable, "-m", "rulec"]


def rulec(*arguments, **options):
    """Run the command to its end. No input, however bad, may cause a traceback."""
    options = {"capture_output": True, "text": True, "timeout": 120, **options}
    done = subprocess.run([*RULEC, *map(str, arguments)], **options)
    assert "Traceback" not in str(done.stderr), done.stderr
    return done
