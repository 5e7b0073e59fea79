import subprocess
import sys

SCRIPT = """
import time
from optscape.runtime.interrupts import keep_interrupts

class Finaliser:
    def __del__(self):
        raise KeyboardInterrupt

keep_interrupts()
Finaliser()
for _ in range(500):
    time.sleep(0.01)
print("went on")
"""


def test_ctrl_c_within_a_finaliser_still_stops_the_program():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert (done.stdout, done.stderr.splitlines()[-1]) == ("", "KeyboardInterrupt")
