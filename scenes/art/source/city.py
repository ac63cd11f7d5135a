"""A city skyline at night, behind a street."""

from random import Random

from pixels import WIDTH, Art, bands, dither, ellipse, parse, rect, save_backdrop, shift

STREET = 126


def night_sky(rng: Random) -> Art:
    art = bands("k12MN", (14, 44, 72, 93), 14)
    for _ in range(70):
        art[rng.randrange(WIDTH), int(rng.random() ** 1.5 * 75)] = rng.choice("33445v")
    for x, y in ((31, 17), (104, 29), (146, 9)):
        art |= shift(parse(".4. 4w4 .4."), x, y)
    art |= {(x, y): "2" for x, y in ellipse(196, 27, 17, 17, "2") if dither(x, y, 0.5)}
    art |= ellipse(196, 27, 14, 14, "2") | ellipse(196, 27, 11, 11, "3")
    moon = ellipse(196, 27, 9, 9, "6")
    art |= moon | {p: "w" for p in ellipse(194.5, 25.5, 9, 9, "w") if p in moon}
    for x, y, radius in ((193, 24, 2), (199, 28, 1.5), (194, 31, 1), (199, 22, 1)):
        art |= ellipse(x, y, radius, radius, "v")
    return art


def tower(rng: Random, x: int, width: int, height: int, colours: str, lights: str) -> Art:
    """The colours are wall, moonlit edge and dark window."""
    wall, edge, dark = colours[0], colours[1], colours[2]
    top, middle = STREET - height, x + width // 2
    art = rect(x, top, width, height, wall) | rect(x, top, width, 1, edge) | rect(x + width - 1, top, 1, height, edge)
    roof = rng.randrange(4)
    if roof == 0:
        art |= rect(x + 2, top - 3, width - 4, 3, wall) | rect(middle - 2, top - 6, 4, 3, wall)
        art |= rect(middle, top - 13, 1, 7, wall) | {(middle, top - 14): "G"}
    elif roof == 1:
        art |= shift(parse("..k.. .kkk. kkkkk kkkkk kkkkk .k.k.".replace("k", wall)), x + 2, top - 6)
    elif roof == 2:
        art |= rect(middle, top - 2, width // 3, 2, wall) | rect(x + 2, top - 5, 1, 5, wall)
    pane_width, pane_height = rng.choice(((2, 2), (1, 2), (2, 1))) if wall == "k" else (1, 1)
    for y in range(top + 3, STREET - 3, pane_height + 2):
        busy, light = rng.choice((0.1, 0.3, 0.7)), rng.choice(lights)
        for px in range(x + 2, x + width - 1 - pane_width, pane_width + 1 + (wall == "k")):
            art |= rect(px, y, pane_width, pane_height, light if rng.random() < busy else dark)
    return art


def draw() -> None:
    rng = Random(12)
    art = night_sky(rng)
    for low, high, gap, colours, lights in (
        (20, 42, 0, "333", "45"),
        (22, 54, 9, "121", "xyc4"),
        (13, 34, 5, "k21", "zzyZd"),
    ):
        x = 0
        while x < WIDTH - 5:
            width = min(rng.randint(10, 17) + 4 * (colours[0] == "k"), WIDTH - x)
            if WIDTH - x - width <= 5:
                width = WIDTH - x
            art |= tower(rng, x, width, rng.randint(low, high), colours, lights)
            x += width + rng.randint(0, gap)
    art |= rect(0, STREET, WIDTH, 9, "1") | rect(0, STREET, WIDTH, 1, "4") | rect(0, STREET + 1, WIDTH, 2, "2")
    for x in range(0, WIDTH, 12):
        art |= rect(x, STREET + 1, 1, 2, "1") | rect(x + 3, STREET + 6, 5, 1, "2")
    for x in range(28, WIDTH, 60):
        art |= shift(parse("..3.. .333. .zwz. .yZy. ..3.. " + "..3.. " * 7 + ".333."), x, STREET - 13)
        art |= rect(x - 4, STREET, 13, 1, "D") | rect(x - 1, STREET, 7, 1, "z")
        art |= rect(x - 1, STREET + 4, 7, 1, "B") | rect(x + 1, STREET + 7, 3, 1, "B")
    save_backdrop("city", art)
