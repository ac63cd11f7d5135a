"""The parallax landscape, on a morning with the sun to the left. Every layer tiles in x."""

import math
from random import Random

from pixels import HEIGHT, WIDTH, Art, bands, dither, ellipse, fill, line, parse, rect, save_backdrop, shift, wave, wrap

GROUND = 116


def sky() -> Art:
    art = bands("cdeZS", (13, 36, 60, 73), 6)
    lighter = dict(zip("cde", "deZ", strict=True))
    for x, y in ellipse(52, 34, 21, 21, "w"):
        distance = math.hypot(x + 0.5 - 52, y + 0.5 - 34)
        if distance < 16 or dither(x, y, 0.5 if distance < 19 else 0.25):
            art[x, y] = "e" if distance < 16 else lighter[art[x, y]].replace("Z", "e")
    return art | ellipse(52, 34, 12, 12, "Z") | ellipse(52, 34, 10, 10, "w")


def cloud(x: int, base: int, lobes: list[tuple[int, int, int]]) -> Art:
    """Lobes (x, height, radius), back to front, cut flat at the base."""
    first, last = min(dx for dx, _, _ in lobes), max(dx for dx, _, _ in lobes)
    art = rect(x + first, base - 2, last - first, 3, "v")
    for dx, rise, radius in lobes:
        cx, cy = x + dx, base - rise
        lobe = ellipse(cx, cy, radius * 1.3, radius, "v")
        light = ellipse(cx - radius * 0.35, cy - radius * 0.5, radius * 1.3, radius * 0.95, "w")
        art |= lobe | {p: "w" for p in light if p in lobe}
    left, right = min(px for px, _ in art), max(px for px, _ in art)
    art = {(px, py): "v" if py >= base - 1 + wave(px, 20) * 0.9 else c for (px, py), c in art.items() if py <= base}
    return art | rect(left - 3, base, right - left + 8, 1, "v") | rect(left + 8, base + 1, (right - left) // 2, 1, "v")


def clouds() -> Art:
    return (
        cloud(112, 30, [(2, 11, 8), (14, 6, 7), (-10, 6, 6), (25, 1, 5), (2, 2, 6), (-20, 1, 4)])
        | cloud(200, 19, [(0, 5, 6), (10, 2, 4), (-9, 1, 4)])
        | cloud(18, 50, [(0, 6, 6), (11, 3, 5), (-10, 2, 4), (20, 0, 3)])
        | cloud(172, 47, [(0, 3, 4), (7, 1, 3), (-6, 0, 3)])
        | cloud(22, 14, [(0, 2, 3), (6, 0, 3)])
    )


def walk(rng: Random, steps: int, slopes: tuple[float, ...]) -> list[float]:
    """A running total whose slope changes every few steps."""
    totals = [0.0]
    while len(totals) < steps:
        slope = rng.choice(slopes)
        for _ in range(rng.randint(2, 5)):
            totals.append(totals[-1] + slope)
    return totals


def peak(rng: Random, x: int, top: int, snow: int, colours: str) -> Art:
    """One mountain. The colours are lit rock, shaded rock, lit snow and shaded snow."""
    height = 110 - top
    left, right = (walk(rng, height, (0.6, 1, 1, 1, 1.5, 2)) for _ in range(2))
    spine = walk(rng, height, (0.4, 0.7, 1))
    spine = [3 - abs((drift + 3) % 12 - 6) + row * 0.12 for row, drift in enumerate(spine)]
    lit = {}
    for row in range(height):
        for px in range(x - round(left[row]), x + round(right[row]) + 1):
            lit[px, top + row] = px <= x + spine[row]
    # Gullies on the lit face, and spurs that catch the light on the other.
    for row in range(6, height - 6, 5):
        for side, edge in ((-1, left), (1, right)):
            start = x + spine[row] + side * rng.uniform(0.3, 0.85) * abs(side * edge[row] - spine[row])
            length = rng.randint(6, 13)
            for step, drift in enumerate(walk(rng, length, (0.5, 1, 1))[:length]):
                for across in range(round(min(step * 0.6 + 1, (length - step) * 0.5))):
                    point = (round(start + side * (drift - across)), top + row + step)
                    if point in lit:
                        lit[point] = side > 0
    art = {}
    for (px, py), sunny in lit.items():
        snowy = py < top + snow + 2.5 * wave(px, 31, x) + 2 * wave(px, 13, x) and snow > 0
        art[px, py] = colours[2 * snowy + (not sunny)]
    return wrap(art)


def mountains() -> Art:
    rng = Random(11)
    art: Art = {}
    for x, top in ((4, 58), (58, 62), (116, 55), (186, 56)):
        art |= peak(rng, x, top, 0, "66")
    for x, top, snow in ((88, 52, 10), (214, 49, 12), (152, 36, 19), (24, 64, 0)):
        art |= peak(rng, x, top, snow, "54w6")
    # Two banks of valley mist hide the foot of the range.
    for level, colour, phase in ((86, "u", 0), (90, "v", 2)):
        for x in range(WIDTH):
            top = round(level + 2 * wave(x, 3, phase) - 2.5 * abs(wave(x, 7, phase)))
            art |= rect(x, top, 1, HEIGHT - top, colour)
    return art


def pine(rng: Random, x: int, base: int, height: int, ramp: str) -> Art:
    """Tiers of drooping boughs, from the bottom up. The ramp runs from shade to light, in four colours."""
    art = rect(x - 1, base - 6, 2, 8, ramp[0])
    tier = 4 if height < 32 else 6
    for top in reversed(range(0, height - tier - 4, tier)):
        reach = 3 + top * 0.24 + (tier - 4) * 0.6
        for dx in range(-round(reach), round(reach) + 1):
            side = dx / reach
            first = round(abs(side) ** 0.8 * (tier + 3)) - (3 if top and abs(side) < 0.5 else 0)
            last = tier + 2 + (dx + top // tier) % 2 + (rng.random() < 0.3)
            for row in range(first, last + 1):
                light = -side + (row / last - 0.6) * 0.7
                art[x + dx, base - height + top + row] = ramp[sum(light > level for level in (-0.5, 0.15, 0.85))]
            for row in (last + 1, last + 2):
                if (below := (x + dx, base - height + top + row)) in art:
                    art[below] = ramp[0]
    return art


def hills() -> Art:
    rng = Random(5)
    art: Art = {}
    for level, phase, body, size in ((95, 0.6, "o", 5), (103, 3.2, "n", 8)):
        tops = [round(level + 4 * wave(x, 2, phase) + 2 * wave(x, 5, phase * 2)) for x in range(WIDTH)]
        for x, top in enumerate(tops):
            art |= rect(x, top, 1, HEIGHT - top, body)
        for x in range(0, WIDTH, 5):
            if wave(x, 3, phase) + rng.random() > 0.3:
                tall = size + rng.randint(-2, 3)
                for row in range(tall):
                    half = row // 2 - (row % 3 == 1 and row > 3)
                    art |= wrap(rect(x - half, tops[x] + 2 - tall + row, 2 * half + 1, 1, body))
    return art


def foliage(rng: Random, cx: float, cy: float, radius: float, ramp: str) -> Art:
    """A round mass of leaves, shaded tuft by tuft, from a ramp of four colours."""
    art = ellipse(cx, cy, radius * 1.15, radius * 0.9, ramp[0])
    art |= ellipse(cx - 1, cy - 2, radius * 0.9, radius * 0.65, ramp[1])
    tuft = parse(".kk. kkkk k.k.")
    for x, y in list(art):
        if y % 2 == 0 and (x + y) % 3 == 0:
            light = 1.25 - math.hypot(x - cx + radius * 0.4, y - cy + radius * 0.6) / radius * 0.85
            tone = max(0, min(3, int((light + rng.uniform(-0.08, 0.08)) * 3.3)))
            art |= fill(shift(tuft, x - 2 + rng.randint(0, 1), y - 1), ramp[tone])
    return art


def oak(rng: Random, x: int, top: int) -> Art:
    art: Art = {}
    for y in range(top + 20, GROUND + 2):
        flare = max(0, y - GROUND + 7) // 2
        left = x - 2 + round(math.sin(y / 7 + x))
        art |= rect(left - flare, y, 5 + 2 * flare, 1, "A") | rect(left - flare, y, 3 + flare, 1, "B")
        if y > top + 33 and y % 6:
            art[left - flare, y] = "C"
    for side in (-1, 1):
        for px, py in line((x, top + 36), (x + side * 9, top + 25)):
            art |= rect(px, py, 2, 2, "A")
    for dx, dy, radius in ((11, 12, 8), (0, 8, 9), (15, 22, 7), (-11, 14, 8), (3, 20, 8), (-14, 23, 6)):
        art |= foliage(rng, x + dx, top + dy, radius, "ghij" if dx < 10 else "fghi")
    return art


def forest() -> Art:
    rng = Random(3)
    art = rect(0, 110, WIDTH, 25, "m")
    for x, height in ((2, 30), (30, 26), (44, 20), (72, 16), (104, 19), (116, 25), (128, 17), (172, 22), (222, 28)):
        art |= wrap(pine(rng, x, 114, height, "mmmn"))
    for x in range(0, WIDTH, 12):
        art |= wrap(foliage(rng, x, 112, rng.uniform(4, 7), "mmmn"))
    for x, height in ((25, 38), (12, 54), (236, 36), (140, 33)):
        art |= wrap(pine(rng, x, GROUND, height, "fghi"))
    art |= wrap(oak(rng, 198, 64))
    for x in range(0, WIDTH, 8):
        art |= wrap(foliage(rng, x, 117, 4.5 + 2 * wave(x, 4) + rng.random() * 2, "fggh"))
    return art


def ground() -> Art:
    rng = Random(8)
    art = {(x, y): "C" if y < 126 + wave(x, 9) + wave(x, 23) else "B" for x, y in rect(0, GROUND, WIDTH, 19, "C")}
    stones = [parse(".DD. DDCB .BB."), parse("DD BB"), parse(".uut. uttts .sss."), parse("D"), parse("BB")]
    deep = [parse(".CCC. CCBBA .AAA."), parse("CC AA"), parse("AA"), parse(".tt. tsss .AA."), parse("C")]
    for x in range(0, WIDTH, 8):
        art |= wrap(shift(rng.choice(stones), x + rng.randint(0, 3), rng.randint(123, 125)))
        art |= wrap(shift(rng.choice(deep), x + rng.randint(0, 3), rng.randint(128, 132)))
    for x in range(WIDTH):
        fringe = (0, 1, 2, 1, 0, 0, 1, 1)[x % 8] + (wave(x, 7) > 0.3)
        column = ("l" if wave(x, 11) + wave(x, 29) > 0.5 else "j") + "j" + "ji"[x % 4 > 0] + "i" * fringe + "hgB"
        art |= {(x, GROUND + y): c for y, c in enumerate(column)}
    plants = [parse(m) for m in ("j.. .ij", "..j j.i i.i", "j i", "j.j .i.", ".w. wzw .w. .i.", ".Q. QzQ .Q. .i.")]
    for x in range(0, WIDTH, 10):
        plant = rng.choice(plants[:4] * 2 + plants)
        art |= wrap(shift(plant, x + rng.randint(0, 6), GROUND - 1 - max(y for _, y in plant)))
    return art


def tufts() -> Art:
    rng = Random(21)
    art: Art = {}
    for x, size in ((14, 15), (32, 8), (78, 11), (122, 7), (150, 16), (166, 9), (212, 12)):
        for ramp, scale in (("ghi", 1.25), ("ffg", 0.85)):
            for blade in range(-3, 4):
                length = round(size * scale * (1 - abs(blade) * 0.11)) + rng.randint(0, 2)
                for step in range(length):
                    t = step / length
                    px = round(x + blade * 2 + blade * t * t * size * 0.16)
                    art[px, HEIGHT - 1 - step] = ramp[1 if t < 0.6 else 2]
                    if t < 0.7:
                        art[px + 1, HEIGHT - 1 - step] = ramp[0]
        if size > 10:
            flower = parse(".w. wzw .w. .h. .h. .g. .g." if size % 2 else ".Q. QzP .P. .h. .h. .g. .g.")
            art |= shift(flower, x + 3, HEIGHT - size - 5)
    for x in range(WIDTH):
        height = round(2 + wave(x, 5) + (0, 2, 1, 0, 1)[x % 5])
        art |= rect(x, HEIGHT - height, 1, height, "f")
    return art


def draw() -> None:
    for layer in (sky, clouds, mountains, hills, forest, ground, tufts):
        save_backdrop(layer.__name__, layer())
