"""What the tests of the direct engine share."""

import re
from pathlib import Path


def facts(profile, name):
    return re.findall(rf"^#ct fact {name} (.*)", Path(profile).read_text(errors="replace"), re.MULTILINE)
