"""Two ships and a star field."""

import math
from random import Random

from pixels import (
    HEIGHT,
    WIDTH,
    Art,
    dither,
    outline,
    parse,
    parse_strip,
    recolour,
    rect,
    save,
    save_backdrop,
    shift,
    wave,
)

# Left halves. The right half is the mirror image, in shade.
DART = parse("""
    ..........w
    ..........w
    .........wv
    .........wv
    ........wva
    ........wae
    ..G.....wad
    ..v....uwac
    ..v...utwab
    ..u..wwtwva
    ..uwwwvtwvv
    .Gwwvvvtvwb
    HGwbbvutvwb
    GGvbbutsvvb
    GFuut.tsuuu
    GF.......st
""")
CRAB = parse("""
    .....z.....
    ....Hy.....
    ...HGF.....
    ..HGGF.....
    ..HGF....HH
    .HGGF...HGE
    .HGF...HGEZ
    .HGGF..HGEz
    .zzGGtuHGEy
    .HGzzstHGGE
    .GGGGstGGHG
    .FGGGFsGGzz
    ..FGGFsFGGG
    ..FGF..sFFF
    ...FF...tuu
    ....F....st
""")
FLAMES = parse_strip("""
    ZwwZ ZwwZ zwwz
    zZZz zwwz yZZy
    yzzy yZZy XzzX
    .yy. XzzX .XX.
    .XX. .yy. ....
    .... .XX. .X..
    .... ..X. ....
""")


def ship(half: Art, flame: Art) -> Art:
    shaded = recolour(half, "wvuHGZed", "vutGFzdc")
    hull = half | {(21 - x, y): c for (x, y), c in shaded.items()}
    return outline(shift(hull, 1, 1)) | shift(flame, 10, 17)


def stars() -> Art:
    """Tiles both ways: the nebula is periodic, and stars wrap."""
    rng = Random(4)
    art = {}
    for x, y in rect(0, 0, WIDTH, HEIGHT, "k"):
        turn = math.tau * y / HEIGHT
        density = 0.7 * wave(x, 1, turn + 0.6 * wave(x, 2, -turn)) + 0.25 * wave(x, 3, -2 * turn + wave(x, 2, turn))
        density += 0.12 * wave(x, 7, 3 * turn) + 0.08 * wave(x, 11, -5 * turn + wave(x, 4))
        art[x, y] = "k12"[sum(dither(x, y, round((density - level) * 10) / 4) for level in (-0.25, 0.55))]
    kinds = [("3", 110), ("4", 60), ("u", 30), ("w", 14), (".b. bwb .b.", 8), (".x. xZx .x.", 4)]
    kinds.append(("...3... ...5... ...e... 35ewe53 ...e... ...5... ...3...", 3))
    for pixels, count in kinds:
        for _ in range(count):
            star = shift(parse(pixels), rng.randrange(WIDTH), rng.randrange(HEIGHT))
            art |= {(x % WIDTH, y % HEIGHT): c for (x, y), c in star.items()}
    return art


def draw() -> None:
    darts = [ship(DART, recolour(flame, "XyzZ", "bcde")) for flame in FLAMES]
    crabs = [ship(CRAB, flame) for flame in FLAMES]
    save("ships", (24, 24), [darts, crabs], {"dart": "row = 0, fps = 15", "crab": "row = 1, fps = 15"})
    save_backdrop("stars", stars())
