"""Fails on a broken link or formula, or on a function or test that the pages name wrongly."""

import re
import sys
from collections.abc import Iterator
from html import unescape
from pathlib import Path

DOCS = Path(__file__).parent
ROOT = DOCS.parent


def faults_in_page(page: Path) -> Iterator[str]:
    html = page.read_text()
    for link in map(unescape, re.findall(r'(?:href|src)="([^"]+)"', html)):
        path, _, fragment = link.partition("#")
        if "://" in link or link.startswith("/"):
            continue
        target = page.parent / path if path else page
        if not target.exists() or fragment and f'id="{fragment}"' not in target.read_text():
            yield f"broken link {link}"
    body = "".join(re.findall(r"<main>.*</main>", html, re.DOTALL))
    prose = re.sub(r"<(code|math)\b.*?</\1>", "", body, flags=re.DOTALL)
    for fault in re.findall(r"katex-error|\$.{0,40}|\\[a-zA-Z]+", prose) + re.findall(
        r"\{\{#.*", body
    ):
        yield f"broken formula or include: {fault}"


def faults_in_names(page: Path, source: str) -> Iterator[str]:
    """The proofs end with the functions and tests that carry them out."""
    for line in re.findall(
        r"^\*\*(?:Code|Tests?)\.\*\*.*?(?:\n\n|\Z)", page.read_text(), re.M | re.S
    ):
        for name in re.findall(r"`(?:\w+::)*(\w+)`", line):
            if not re.search(rf"(fn|struct|enum|mod|=>) {name}\b", source):
                yield f"nothing is named {name}"


def main() -> None:
    source = "".join(
        path.read_text()
        for folder in ("crates", "verification")
        for path in (ROOT / folder).rglob("*.rs")
    )
    pages = [page for page in (DOCS / "book").rglob("*.html") if page.name != "404.html"]
    faults = [f"{page}: {fault}" for page in pages for fault in faults_in_page(page)]
    for page in (DOCS / "src").rglob("*.md"):
        faults += [f"{page}: {fault}" for fault in faults_in_names(page, source)]
    readme = (ROOT / "README.md").read_text()
    links = re.findall(r"\]\((?!http)([^)#]+)", readme)
    faults += [f"README.md: broken link {link}" for link in links if not (ROOT / link).exists()]
    example = (ROOT / "crates/tuplewise/examples/quick_start.rs").read_text().split("\n\n", 1)[1]
    if example not in readme:
        faults.append("README.md: its Rust example differs from examples/quick_start.rs")
    if faults or not pages:
        sys.exit("\n".join(faults) or "the site has no pages")


if __name__ == "__main__":
    main()
