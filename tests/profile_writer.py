"""The one writer of synthetic profiles. It follows docs/format.md, and shares no code with ctrace."""

from collections import Counter
from pathlib import Path


def field(text):
    """Text as a field of a record."""
    return "".join(chr(byte) if 32 < byte < 127 and byte != 92 else f"\\x{byte:02x}"
                   for byte in text.encode(errors="surrogateescape")) or "-"


class ProfileWriter:
    """Gathers the records of one part, numbers them, and keeps its totals."""

    def __init__(self, events=("Ir",), command="./shop"):
        self.events, self.command = events, command
        self.records, self.totals = ["version 1"], [0] * len(events)
        self.counts, self.ids = Counter(), {}

    def add(self, kind, *fields):
        """Returns the record's id: its number among those of its kind."""
        self.records.append(" ".join(map(str, (kind, *fields))))
        self.counts[kind] += 1
        return self.counts[kind]

    def once(self, *record):
        """Like `add`, but a record that is there already keeps its id."""
        if record not in self.ids:
            self.ids[record] = self.add(*record)
        return self.ids[record]

    def object(self, path):
        return self.once("object", "-", 0, 0, field(path))

    def file(self, path):
        return self.once("file", field(path))

    def function(self, name, object=1, offset=0, file=0, line=0, kind="code"):
        return self.once("function", kind, object, f"{offset:x}", file, line, field(name))

    def edge(self, caller, callee, site=0, file=0, line=0):
        return self.once("edge", caller, callee, f"{site:x}", file, line, 0)

    def context(self, parent, edge, calls, costs=()):
        """`parent` is a context's id, or 0 for a root."""
        self.count(costs)
        return self.add("context", parent and self.counts["context"] + 1 - parent, edge, calls, *costs)

    def folded(self, context, calls, costs):
        self.count(costs)
        self.add("folded", context, calls, *costs)

    def count(self, costs):
        for event, cost in enumerate(costs):
            self.totals[event] += cost

    def text(self, part=1, trigger="Program termination"):
        totals = " ".join(map(str, self.totals))
        command = self.command.replace("\n", " ")
        return (f"# callgrind format\nversion: 1\ncreator: ctrace-1.0.0\npid: 1\ncmd:  {command}\npart: {part}\n"
                f"desc: Trigger: {trigger}\npositions: line\nevents: {' '.join(self.events)}\nsummary: {totals}\n"
                f"fn=all\n0 {totals}\n" + "".join(f"#ct {record}\n" for record in self.records) + f"totals: {totals}\n")

    def write(self, path, **options):
        Path(path).write_text(self.text(**options), errors="surrogateescape")
        return path
