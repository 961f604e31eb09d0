"""The windows."""

import os

# pygame would greet on stdout as it is imported.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
