"""The rows of the manual's table, as Markdown."""

from typing import NamedTuple


class Timing(NamedTuple):
    name: str
    seconds: float
    #: What else is said of that run.
    remark: str = ""

    def __str__(self) -> str:
        name = f"{self.name}: " if self.name else ""
        return f"{name}{self.seconds:.3g} s" + (f", {self.remark}" if self.remark else "")


def header() -> None:
    print("| work | tuplewise | beside | ratio | target |\n|---|---|---|---|---|")


def row(work: str, ours: str, peer: str, ratio: str, target: str = "", met: bool = False) -> None:
    verdict = f"{target}: {'met' if met else '**missed**'}" if target else ""
    print(f"| {work} | {ours} | {peer} | {ratio} | {verdict} |", flush=True)


def faster(
    work: str, ours: Timing, peer: Timing, target: float | None = None, is_as_good: bool = True
) -> None:
    """A target is met only by a result that is as good. A ratio is bold where the peer wins."""
    ratio = peer.seconds / ours.seconds
    text = f"{ratio:.1f}× as fast" if ratio >= 1 else f"**{1 / ratio:.3g}× as long**"
    met = target is not None and is_as_good and ratio >= target
    row(work, str(ours), str(peer), text, f"{target}×" if target else "", met)


def size(count: float) -> str:
    """That many bytes. The space does not break."""
    return f"{count / 1e6:,.0f}\N{NO-BREAK SPACE}MB"
