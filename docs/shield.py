"""An mdBook preprocessor that keeps Markdown from reading a formula's `*`, `_` or `~` as markup."""

import json
import re
import sys
from typing import Any

ENTITIES = {ord(mark): f"&#{ord(mark)};" for mark in "*_~`|[]\\"}


def shielded(node: dict[str, Any]) -> dict[str, Any]:
    if isinstance(node.get("content"), str):
        node["content"] = re.sub(
            r"(?s)<math\b.*?</math>", lambda math: math[0].translate(ENTITIES), node["content"]
        )
    return node


# mdBook first asks, with arguments, whether its renderer is supported.
if __name__ == "__main__" and not sys.argv[1:]:
    _context, book = json.load(sys.stdin.buffer, object_hook=shielded)
    json.dump(book, sys.stdout)
