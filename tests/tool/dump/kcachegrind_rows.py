"""Usage: PROFILE OUTPUT. Writes KCachegrind's flat profile as JSON, read through the accessibility bus. Its log goes
to standard error. It needs a display and a session bus."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pyatspi

COLUMNS = ("inclusive", "self", "calls", "name", "location")


def tables(widget):
    widget.clearCache()  # What was read before the window was ready would otherwise stay.
    if widget.getRoleName() in ("table", "tree", "tree table"):
        yield widget.queryTable()
    else:
        for child in filter(None, widget):
            yield from tables(child)


def flat_profile():
    for _ in range(240):
        time.sleep(0.5)
        for table in tables(pyatspi.Registry.getDesktop(0)):
            if table.nRows > 20 and table.nColumns == len(COLUMNS):
                return table
    sys.exit("KCachegrind showed no flat profile of more than 20 rows")


Path("kcachegrindrc").write_text("[TipOfDay]\nRunOnStart=false\n[GeneralSettings]\nShowPercentage=false\n")
environment = {**os.environ, "XDG_CONFIG_HOME": os.getcwd(), "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1"}
with subprocess.Popen(["kcachegrind", sys.argv[1]], env=environment, stdout=sys.stderr) as viewer:
    try:
        rows = flat_profile()
        Path(sys.argv[2]).write_text(json.dumps([
            {name: rows.getAccessibleAt(row, column).name for column, name in enumerate(COLUMNS)}
            for row in range(20)]))
    finally:
        viewer.terminate()
