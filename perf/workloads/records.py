"""JSON, regular expressions and recursion: a broad walk through the interpreter."""

import collections
import json
import re

rows = [{"id": i, "name": f"item{i * 7919 % 10007}", "tags": list(range(i % 7))} for i in range(30000)]
text = json.dumps(rows)
counts = collections.Counter(re.findall(r"item\d+", text))


def fib(n: int) -> int:
    return n if n < 2 else fib(n - 1) + fib(n - 2)


print(len(json.loads(text)), len(sorted(counts.items())), fib(28))
