"""The results of compare.py as SVG charts.

They have no background, and only colours of middle lightness, so that they read on a light page and on a dark one.
"""

import math
from html import escape

from tables import CLOVE, PORTABLE, SWEEP_TARGET, Results, against_best, ratios

INK, WIN, LOSS = "#7d8590", "#2f81d6", "#dd6b20"
WIDTH, LEFT, RIGHT, ROW = 860, 110, 690, 21
SWEEP_HEIGHT = 260


def text(x: float, y: float, words: str, anchor: str = "start", colour: str = INK, bold: bool = False) -> str:
    weight = ' font-weight="bold"' if bold else ""
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{colour}"{weight}>{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, strong: bool = False, colour: str = INK) -> str:
    opacity = 1 if strong else 0.25
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}" stroke-opacity="{opacity}"/>'


def bar(x1: float, y1: float, x2: float, y2: float, ratio: float) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}H{x2:.1f}V{y2:.1f}H{x1:.1f}z" fill="{colour_of(ratio)}"/>'


def colour_of(ratio: float) -> str:
    return WIN if round(ratio, 2) >= 1 else LOSS


def tick(power: int) -> str:
    return f"{2**power}×" if power >= 0 else f"1/{2**-power}"


def powers(values: list[float]) -> range:
    """The powers of two that enclose the values. Losses always get room."""
    return range(min(math.floor(math.log2(min(values))), -1), max(math.ceil(math.log2(max(values))), 1) + 1)


def workload_panel(results: Results) -> tuple[list[str], float]:
    """A bar for each workload reaches to the fastest peer, and a ring marks each other one."""
    rows = {name: over for name in results["ms"][CLOVE] if (over := ratios(results["ms"], name))}
    scale = powers([ratio for over in rows.values() for ratio in over.values()])

    def x(ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(ratio) - scale[0]) / (len(scale) - 1)

    first = 70
    bottom = first + ROW * len(rows)
    parts = [
        text(0, 16, "The fastest peer's time over Clove's (rings: the other peers)", bold=True),
        text(x(1) - 8, 42, "← Clove is slower", "end", LOSS, bold=True),
        text(x(1) + 8, 42, "Clove is faster →", "start", WIN, bold=True),
    ]
    for power in scale:
        parts += [
            line(x(2**power), first, x(2**power), bottom, power == 0),
            text(x(2**power), first - 7, tick(power), "middle"),
        ]
    for i, (name, over) in enumerate(sorted(rows.items(), key=lambda row: min(row[1].values()))):
        y = first + ROW * (i + 0.5)
        (peer, best), *others = sorted(over.items(), key=lambda item: item[1])
        parts += [text(LEFT - 12, y + 4, name, "end"), bar(x(1), y - 7, x(best), y + 7, best)]
        parts += [
            f'<circle cx="{x(ratio):.1f}" cy="{y:.1f}" r="3.5" fill="none" stroke="{INK}"/>' for _, ratio in others
        ]
        parts += [
            text(RIGHT + 58, y + 4, f"{best:.2f}×", "end", colour_of(best), bold=True),
            text(RIGHT + 66, y + 4, peer),
        ]
    return parts, bottom


def sweep_panel(best: list[float], peers: list[str]) -> tuple[list[str], float]:
    """A thin bar for each case, from the worst to the best."""
    scale, first, right = powers(best), 36, WIDTH - 20
    bottom = first + SWEEP_HEIGHT

    def y(ratio: float) -> float:
        return bottom - SWEEP_HEIGHT * (math.log2(ratio) - scale[0]) / (len(scale) - 1)

    def x(case: int) -> float:
        return LEFT + (right - LEFT) * case / len(best)

    losses = sum(round(ratio, 2) < 1 for ratio in best)
    parts = [text(0, 16, f"The sweep's {len(best)} cases: the better of {' and '.join(peers)}, over Clove", bold=True)]
    for power in scale:
        parts += [
            line(LEFT, y(2**power), right, y(2**power), power == 0),
            text(LEFT - 12, y(2**power) + 4, tick(power), "end"),
        ]
    parts += [bar(x(i), y(1), x(i + 1), y(ratio), ratio) for i, ratio in enumerate(best)]
    parts += [
        line(LEFT, y(SWEEP_TARGET), right, y(SWEEP_TARGET), True, LOSS),
        text(right, y(SWEEP_TARGET) - 5, "twice as slow", "end", LOSS),
        text(LEFT, bottom + 20, f"slower in {losses}; worst {best[0]:.2f}×", "start", LOSS, bold=True),
        text(
            right, bottom + 20, f"level or faster in {len(best) - losses}; best {best[-1]:.0f}×", "end", WIN, bold=True
        ),
    ]
    return parts, bottom + 24


def workload_chart(results: Results) -> str:
    return document(results, *workload_panel(results))


def sweep_chart(results: Results) -> str:
    peers = [peer for peer in results["sweep"] if peer not in (CLOVE, PORTABLE)]
    return document(results, *sweep_panel(list(against_best(results["sweep"]).values()), peers))


def document(results: Results, parts: list[str], bottom: float) -> str:
    height = round(bottom + 8)
    return "\n".join(
        [
            (
                f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}"'
                ' role="img" font-family="Helvetica, Arial, sans-serif" font-size="13">'
            ),
            f"<title>Clove against its peers on {escape(results['device'])}</title>",
            *parts,
            "</svg>\n",
        ]
    )
