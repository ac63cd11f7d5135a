"""Coin, sparkle, balls, fountain, water and smoke."""

import math

from palette import COLOURS
from PIL import Image
from pixels import OUT, Art, ellipse, globe, outline, parse, parse_strip, rect, save, shift

COINS = parse_strip("""
    ...ZZzz... ....ZzX... ....ZX.... ....Zz.... ....XZ.... ...XZz....
    .ZZzyyzzy. ...ZzzyX.. ...ZzXX... ....wZ.... ...XXZz... ..XZzzz...
    .Zyyzzzzy. ..ZyzzzyX. ...ZzyX... ....wZ.... ...XZzz... .XZyzzzy..
    ZzyzZyzzzy ..ZyZyzyX. ...ZyyX... ....Zz.... ...XZyz... .XZyZyzy..
    ZyzzZXzzZy ..ZyZXzyX. ...ZyyX... ....zy.... ...Xzyy... .XZyZXzy..
    zyzzZXzzZX ..zyZXzyx. ...zyyx... ....zy.... ...xzyy... .xzyZXzy..
    zzzzyXzZyX ..zyyXzyx. ...zyyx... ....yX.... ...xzyy... .xzyyXzy..
    .zzzzzZZX. ..zzzzZXx. ...zzXx... ....zy.... ...xzzy... .xzzzzZX..
    .yyyZZyXX. ...yyyXx.. ...yXxx... ....yX.... ...xxyX... ..xyyyX...
    ...yXXX... ....XXx... ....Xx.... ....XX.... ....xX.... ...xXX....
""")
# Upper left quarters, mirrored both ways about the last row and column.
SPARKLES = parse_strip("""
    ...... ...... .....z .....Z ......
    ...... ...... .....Z .....z .z....
    ...... .....z .....w ..Z... ......
    ...... .....Z ....zw ...z.. ......
    .....z ....zw ...zww ...... ......
    ....zw ..zZww zZwwww Zz...w y.....
""")
BALLS = {"red": "EFGH", "gold": "xXyz", "green": "ghij", "blue": "abcd", "pink": "MNPQ", "silver": "stuv"}


def sparkle(quarter: Art) -> Art:
    return {(px, py): c for (x, y), c in quarter.items() for px in (x, 10 - x) for py in (y, 10 - y)}


def ball(ramp: str) -> Art:
    art = globe(8, 8, 7.2, 7.2, ramp)
    bounce = {(x, y): ramp[1] for x, y in art if (x + 1, y + 1) not in art and y > 9 and x > 6}
    return outline(art | bounce | shift(parse(".ww ww. w.."), 4, 4))


def turned(top: int, halves: list[int], lift: int = 0) -> Art:
    """A round stone shape about the fountain's axis, from its half-width on each row."""
    art = {}
    for row, half in enumerate(halves):
        for x in range(24 - half, 24 + half):
            side = (x + 0.5 - 24) / half
            tone = 2 if side < -0.85 else 3 if side < -0.45 else 2 if side < 0.3 else 1 if side < 0.78 else 0
            art[x, top + row] = "stuvw"[tone + lift]
    return art


def basin(y: int, half: int, depth: float) -> Art:
    """A rim around rippling water."""
    art = ellipse(24, y + 1, half, depth, "t") | ellipse(24, y, half, depth, "v")
    art |= {(px, py): "w" for (px, py), c in art.items() if c == "v" and px < 20 and py >= y}
    water = ellipse(24, y, half - 2.5, depth - 1, "c")
    for px, py in water:
        art[px, py] = "b" if (px, py - 1) not in water else "e" if (px + py * 5) % 11 < 2 else "c"
    return art


def fountain() -> Art:
    wall: Art = {}
    for (x, _), colour in turned(0, [22]).items():
        sag = round(4 * math.sqrt(1 - ((x + 0.5 - 24) / 22) ** 2))
        darker = "sstu"["stuv".index(colour)]
        for y in range(28, 37):
            course = y - 28 - sag
            joint = course == 3 or (x + (4 if course > 3 else 0)) % 8 == 4
            wall[x, y] = darker if joint else colour
    moss = shift(parse("ji.i ihhh h.g."), 5, 34) | shift(parse("..ih hihg .gg."), 36, 35)
    lower = outline(wall | turned(37, [23], 1) | turned(38, [23]) | basin(27, 23, 4.5) | moss)
    column = outline(turned(17, [3, 4, 3, 2, 2, 3, 3, 3, 4, 5]), "s") | rect(18, 27, 12, 1, "e")
    bowl = outline(turned(12, [12, 11, 11, 9, 7, 4]) | basin(11, 13, 2.5))
    spout = outline(turned(2, [3, 2, 1, 2, 3, 3, 2, 2, 2]) | turned(1, [2], 1))
    return lower | column | bowl | {(x, y): c for (x, y), c in spout.items() if y < 9 or c != "k"}


def puff() -> Image.Image:
    """Soft lobes laid back to front, each lit from the upper left."""
    lobes = [(32, 19, 13), (44, 26, 12), (19, 27, 13), (46, 39, 12), (33, 45, 13), (19, 41, 11), (31, 31, 14)]
    image = Image.new("RGBA", (64, 64))
    for x, y in rect(0, 0, 64, 64, "w"):
        alpha, light = 0.0, 0.0
        for cx, cy, radius in lobes:
            u, v = (x + 0.5 - cx) / radius, (y + 0.5 - cy) / radius
            t = min(1.0, max(0.0, (1.2 - math.hypot(u, v)) / 0.5))
            cover = t * t * (3 - 2 * t) * 0.85
            light += (min(1.0, max(0.0, 0.7 - 0.3 * u - 0.45 * v)) - light) * cover
            alpha += (1 - alpha) * cover
        if opacity := round(alpha * 240):
            ends = zip(COLOURS["u"][:3], COLOURS["w"][:3], strict=True)
            image.putpixel((x, y), (*(round(a + (b - a) * light / alpha) for a, b in ends), opacity))
    return image


def draw() -> None:
    save("coin", (12, 12), [[outline(shift(coin, 1, 1), "A") for coin in COINS]], {"spin": "row = 0, fps = 10"})
    save("sparkle", (11, 11), [[sparkle(q) for q in SPARKLES]], {"burst": "row = 0, fps = 15, loop = false"})
    save("balls", (16, 16), [[ball(r) for r in BALLS.values()]], {n: f"frames = {i}" for i, n in enumerate(BALLS)})
    save("fountain", (48, 40), [[fountain()]])
    save("droplet", (3, 3), [[parse(".e. ewd .c.")]])
    save("rain", (3, 9), [[parse("..4 ..4 ..t .t. .t. .u. u.. e.. e..")]])
    puff().save(OUT / "puff.png", optimize=True)
