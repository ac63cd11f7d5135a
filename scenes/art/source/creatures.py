"""The slime and the birds."""

import math

from pixels import Art, ellipse, globe, outline, parse, parse_strip, recolour, rect, save, shift

SLIME_FACES = {
    "calm": parse("wk...wk. kk...kk. kk...kk. Q.M.M..Q ...M...."),
    "hurt": parse("k.....k .k...k. k.....k ..kkk.. ..kGk.."),
}
BIRD = parse("""
    .........ccc...
    ........cccwk..
    a.......bcckkzz
    bb..bbbbbbSSSy.
    .abbbbbbbHHSS..
    ..aabbbHHHHH...
    .....SSSSHH....
""")
WINGS = parse_strip("""
    .dd..... ........ ........ ........ ........ ........
    .cdd.... ........ ........ ........ ........ ...dd...
    .acdd... dddd.... ........ ........ ........ ..acdd..
    ..ccdd.. acccdd.. ........ ........ ........ ..accd..
    ..accdd. .aacccd. ........ ........ ........ ...accd.
    ...accc. ...accc. .dddddd. ...cddd. ...cddd. ...accc.
    ....acc. ....acc. aaccccc. ..acccd. .accccd. ....acc.
    ........ ........ ..aaaa.. ..acccd. ..acccd. ........
    ........ ........ ........ ...accda .acccda. ........
    ........ ........ ........ ...accda .accda.. ........
    ........ ........ ........ ...acda. .ccd.... ........
    ........ ........ ........ ...ccd.. ........ ........
    ........ ........ ........ ...cd... ........ ........
""")


def slime(half_width: float, height: float, face: str | None) -> Art:
    """A dome that rests on the bottom of a 24 x 24 cell."""
    art = globe(12, 23 - height * 0.4, half_width, height * 0.6, "NNPP")
    art = {(x, y): c for (x, y), c in art.items() if y < 23}
    art |= {(x, y): "N" for x, y in art if y == 22}
    art |= {(x, y): "M" for x, y in art if y == 22 and x > 11}
    art |= {(x, y): "P" for x, y in art if (x + 2, y) not in art and (x + 1, y) in art and 23 - height * 0.5 < y < 21}
    gloss = ellipse(12 - half_width * 0.3, 23 - height * 0.8, half_width * 0.34, height * 0.12, "Q")
    art |= {p: c for p, c in gloss.items() if p in art}
    if face:
        art |= rect(round(12 - half_width * 0.45), round(22.4 - height * 0.8), 2, 1, "w")
        art |= shift(SLIME_FACES[face], round(14.4 - half_width), round(21.6 - height * 0.5))
    return outline(art)


def splash(spread: float, rise: float, size: int, floor: int = 18) -> Art:
    drop = outline(parse(("P", "QP PN", ".Q. QPP .N.")[size]))
    art: Art = {}
    for angle in (-75, -35, 0, 40, 72):
        x, y = spread * math.sin(math.radians(angle)), rise * math.cos(math.radians(angle))
        art |= shift(drop, round(11 + x), round(floor - y))
    return art


def draw() -> None:
    idle = [slime(w, h, "calm") for w, h in ((8.4, 13), (9.4, 11.4), (8.4, 13), (7.4, 15))]
    die = [
        recolour(slime(10, 11, "hurt"), "MNPQ", "QQww"),
        slime(7, 18, "hurt"),
        slime(9, 7, None) | splash(8, 10, 2),
        slime(10.5, 4, None) | splash(10, 15, 1),
        splash(10.5, 0, 0, floor=22) | slime(7, 2, None),
    ]
    save(
        "slime",
        (24, 24),
        [idle, die],
        {
            "idle": "row = 0, fps = 6",
            "die": "row = 1, fps = 10, loop = false",
        },
    )

    bobs = (1, 1, 0, -1, -1, 0)
    blue = [shift(outline(shift(BIRD, 1, 6) | shift(w, 2, 3)), 0, bob - 1) for w, bob in zip(WINGS, bobs, strict=True)]
    red = [recolour(frame, "abcdH", "EFGHz") for frame in blue]
    save("bird", (18, 18), [blue, red], {"flap": "row = 0, fps = 10", "flap-red": "row = 1, fps = 10"})
