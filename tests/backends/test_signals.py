import os
import subprocess
import sys

SESSION = """
import signal, sys
from rulec.backends.numba import cache

def press_ctrl_c(event, arguments):
    if event == "import" and arguments[0] == "numba.core.lowering" and not pressed:
        pressed.append(True)
        signal.raise_signal(signal.SIGINT)

pressed = []
sys.addaudithook(press_ctrl_c)
source = "from rulec.kir.language import export\\n@export\\ndef seven(): return 7"
try:
    cache.load_source("seven", source)
except KeyboardInterrupt:
    print(cache.load_source("seven", source).call("seven"))
"""


def test_a_session_can_compile_after_ctrl_c_while_numba_was_loading(tmp_path):
    env = os.environ | {"RULEC_CACHE_DIR": str(tmp_path)}
    session = subprocess.run([sys.executable, "-c", SESSION], env=env, capture_output=True)
    assert session.stdout.strip() == b"7", session.stderr
