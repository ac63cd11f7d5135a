"""Drawing on sparse pictures, and writing them as PNG sheets."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from palette import COLOURS
from PIL import Image

Point = tuple[int, int]
Art = dict[Point, str]  # Palette names by position; a missing position is transparent.

OUT = Path(__file__).resolve().parent.parent
WIDTH, HEIGHT = 240, 135
NEIGHBOURS = ((1, 0), (-1, 0), (0, 1), (0, -1))
BAYER = ((0, 8, 2, 10), (12, 4, 14, 6), (3, 11, 1, 9), (15, 7, 13, 5))


def parse(text: str) -> Art:
    """Read a pixel map: a word per row, a palette name per pixel, `.` for none."""
    return {(x, y): c for y, row in enumerate(text.split()) for x, c in enumerate(row) if c != "."}


def parse_strip(text: str) -> list[Art]:
    """Read several pixel maps written side by side."""
    rows = [row.split() for row in text.strip().splitlines()]
    return [parse(" ".join(column)) for column in zip(*rows, strict=True)]


def shift(art: Art, dx: int, dy: int) -> Art:
    return {(x + dx, y + dy): c for (x, y), c in art.items()}


def recolour(art: Art, old: str, new: str) -> Art:
    table = str.maketrans(old, new)
    return {p: c.translate(table) for p, c in art.items()}


def fill(points: Iterable[Point], colour: str) -> Art:
    return dict.fromkeys(points, colour)


def rect(x: int, y: int, width: int, height: int, colour: str) -> Art:
    return {(x + i, y + j): colour for j in range(height) for i in range(width)}


def ellipse(cx: float, cy: float, rx: float, ry: float, colour: str) -> Art:
    box = rect(math.floor(cx - rx), math.floor(cy - ry), int(2 * rx) + 2, int(2 * ry) + 2, colour)
    return {(x, y): colour for x, y in box if math.hypot((x + 0.5 - cx) / rx, (y + 0.5 - cy) / ry) <= 1}


def line(start: Point, end: Point) -> list[Point]:
    dx, dy = end[0] - start[0], end[1] - start[1]
    n = max(abs(dx), abs(dy), 1)
    return [(start[0] + (2 * dx * i + n) // (2 * n), start[1] + (2 * dy * i + n) // (2 * n)) for i in range(n + 1)]


def outline(art: Art, colour: str = "k") -> Art:
    return {(x + dx, y + dy): colour for x, y in art for dx, dy in NEIGHBOURS} | art


def wrap(art: Art) -> Art:
    """Fold a picture onto one backdrop width, so that it tiles in x. Rows off the backdrop are dropped."""
    return {(x % WIDTH, y): c for (x, y), c in art.items() if 0 <= y < HEIGHT}


def wave(x: float, cycles: int, phase: float = 0) -> float:
    """A sine that fits the backdrop's width a whole number of times."""
    return math.sin(math.tau * cycles * x / WIDTH + phase)


def dither(x: int, y: int, share: float) -> bool:
    return share * 16 > BAYER[y % 4][x % 4] + 0.5


def bands(colours: str, edges: Sequence[int], blend: int) -> Art:
    """An opaque backdrop of level bands, dithered over `blend` rows at each edge."""
    return {
        (x, y): colours[sum(dither(x, y, round(((y - edge) / blend + 0.5) * 4) / 4) for edge in edges)]
        for x, y in rect(0, 0, WIDTH, HEIGHT, "k")
    }


def globe(cx: float, cy: float, rx: float, ry: float, ramp: str) -> Art:
    """An ellipse lit from the upper left, from a ramp of four colours."""
    art = {}
    for x, y in ellipse(cx, cy, rx, ry, "k"):
        u, v = (x + 0.5 - cx) / rx, (y + 0.5 - cy) / ry
        light = -0.42 * u - 0.56 * v + 0.71 * math.sqrt(max(0, 1 - u * u - v * v))
        art[x, y] = ramp[sum(light > level for level in (0.12, 0.56, 0.88))]
    return art


def save(name: str, cell: Point, rows: Sequence[Sequence[Art]], sequences: dict[str, str] | None = None) -> None:
    """Write NAME.png, and NAME.sheet.toml if there are sequences. A pixel outside its cell is an error."""
    width, height = cell
    image = Image.new("RGBA", (width * max(map(len, rows)), height * len(rows)))
    for row, frames in enumerate(rows):
        for column, art in enumerate(frames):
            for (x, y), colour in art.items():
                if not (0 <= x < width and 0 <= y < height):
                    raise ValueError(f"{name}: row {row}, column {column} spills out of its cell at {x}, {y}")
                image.putpixel((column * width + x, row * height + y), COLOURS[colour])
    image.save(OUT / f"{name}.png", optimize=True)
    if sequences:
        lines = [f'file = "{name}.png"', f"cell = [{width}, {height}]", "", "[sequences]"]
        lines += [f"{key} = {{ {value} }}" for key, value in sequences.items()]
        (OUT / f"{name}.sheet.toml").write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


def extend(name: str, base: str) -> None:
    """Write a NAME.sheet.toml that cuts and plays NAME.png as the sheet `base` does its own picture."""
    text = f'extends = "{base}.sheet.toml"\nfile = "{name}.png"\n'
    (OUT / f"{name}.sheet.toml").write_text(text, encoding="utf-8", newline="\n")


def save_backdrop(name: str, art: Art) -> None:
    save(name, (WIDTH, HEIGHT), [[wrap(art)]])
