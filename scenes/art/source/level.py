"""A tileset, and the Tiled map of a level that stands before the landscape."""

from random import Random

from pixels import OUT, Art, fill, parse, recolour, rect, save, shift

TILE = 16
# The first rows are sky. `#` is earth, `=` is stone and `~` is water.
TERRAIN = """
..............................
..............................
..............................
..............................
..............................
..............===========.....
..............===========.....
###########~~~################
###########~~~################
"""
# What stands on the terrain: `f` flowers, `g` grass, `p` a post and `b` a banner.
PROPS = """
..............................
..............................
..............................
.......................b......
...............g.....f.p......
..............................
.g.f..g..f.................g..
..............................
..............................
"""
# Back to front, with each one's parallax.
BACKDROPS = {"sky": 0, "clouds": 0.1, "mountains": 0.2, "hills": 0.35, "forest": 0.6}


def turf(art: Art, depth: int) -> Art:
    for x in range(TILE):
        fringe = (0, 1, 2, 1, 0, 0, 1, 1)[x % 8]
        column = "lj"[x % 5 > 1] + "ji"[x % 4 > 0] + "i" * (fringe + depth) + "hg"
        art = art | {(x, y): c for y, c in enumerate(column)}
    return art


def earth(seed: int, is_deep: bool) -> Art:
    rng = Random(seed)
    art = rect(0, 0, TILE, TILE, "B" if is_deep else "C")
    for x in range(TILE):
        edge = (11, 11, 12, 13, 13, 12, 11, 10)[x % 8]
        art |= {} if is_deep else rect(x, edge, 1, TILE - edge, "B")
    stones = [".CC. CCBA .AA.", "CC AA", ".tt. tsss .AA."] if is_deep else [".DD. DDCB .BB.", "DD BB", ".ut. utts .ss."]
    for x in (1, 9):
        art |= shift(
            parse(rng.choice(stones)), x + rng.randint(0, 2), rng.randint(1, 3) if is_deep else rng.randint(7, 8)
        )
    return art if is_deep else turf(art, 1)


def stone(seed: int, end: bool) -> Art:
    """Two courses of blocks. An `end` has the wall's left edge, and is flipped for its right."""
    rng = Random(seed)
    art = rect(0, 0, TILE, TILE, "2")
    for top, left in ((0, 0), (8, -8), (8, 8)):
        block = rect(left, top, 15, 7, "s") | rect(left, top, 14, 6, "t") | rect(left + 1, top, 12, 1, "u")
        art |= {(x, y): c for (x, y), c in block.items() if 0 <= x < TILE}
    for _ in range(3):
        art |= rect(rng.randint(1, 4) + rng.choice((0, 8)), rng.choice((2, 3, 4, 11, 12)), 2, 1, rng.choice("ssu"))
    moss = shift(parse("hi.h .h.."), rng.randint(2, 10), 7) if seed % 2 else {}
    return art | moss | (rect(0, 0, 1, TILE, "k") if end else {})


def water(step: int) -> Art:
    art = rect(0, 5, TILE, 11, "b")
    for x in range(TILE):
        crest = 4 + (0, 0, 0, 0, 1, 1, 1, 1)[(x + 2 * step) % 8]
        art |= {(x, crest): "w" if crest == 4 else "e", (x, crest + 1): "d"} | rect(x, crest + 2, 1, 2, "c")
    return art | fill((((x - 4 * step) % TILE, y) for x, y in ((2, 11), (3, 11), (4, 11), (10, 14), (11, 14))), "c")


def post() -> Art:
    return rect(3, 0, 1, TILE, "D") | rect(4, 0, 1, TILE, "B")


def banner(step: int) -> Art:
    art = {(x, y): c for (x, y), c in post().items() if y > 2} | shift(parse("zy yX"), 3, 1)
    for x in range(11):
        sway = (0, 0, 1, 1, 1, 0, 0, -1)[(x - 2 * step) % 8] * (x > 1)
        height = 8 - x * 6 // 10
        top = 4 + sway + (8 - height) // 2
        art |= rect(5 + x, top, 1, height, "G") | {(5 + x, top): "H", (5 + x, top + height - 1): "F"}
    return art


def tiles() -> dict[str, list[Art]]:
    """The variants of each kind of tile. Those of water and of the banner are the frames of an animation."""
    flower = parse(".Q. QzQ .Q. .i. .h.")
    return {
        "turf": [earth(seed, False) for seed in (1, 2, 5)],
        "earth": [earth(seed, True) for seed in (3, 4)],
        "wall": [stone(seed, False) for seed in (1, 2, 4)],
        "wall top": [turf(stone(seed, False), 0) for seed in (2, 6)],
        "end": [stone(3, True)],
        "end top": [turf(stone(2, True), 0)],
        "water": [water(step) for step in range(4)],
        "depths": [
            rect(0, 0, TILE, TILE, "b") | rect(0, 3, TILE, 13, "a") | fill(((x, 2) for x in range(0, TILE, 2)), "a")
        ],
        "f": [shift(flower, 3, 11) | shift(recolour(parse(".Q. QzQ .Q. .i."), "Q", "w"), 10, 12)],
        "g": [shift(parse("..j...j j.i.j.i i.i.i.h"), 4, 13)],
        "p": [post()],
        "b": [banner(step) for step in range(4)],
    }


def kind_at(rows: list[str], x: int, y: int) -> tuple[str | None, bool]:
    """The kind of terrain in a square, and whether its tile is flipped."""
    here, is_top = rows[y][x], rows[y - 1][x] != rows[y][x]
    if here == "=":
        is_end = "." in (rows[y][x - 1], rows[y][x + 1])
        return ("end" if is_end else "wall") + " top" * is_top, rows[y][x + 1] == "."
    return {"#": "turf" if is_top else "earth", "~": "water" if is_top else "depths"}.get(here), False


def draw() -> None:
    kinds = tiles()
    pictures = [art for variants in kinds.values() for art in variants]
    save("tiles", (TILE, TILE), [pictures[start : start + 8] for start in range(0, len(pictures), 8)])
    first = {kind: sum(map(len, list(kinds.values())[:place])) for place, kind in enumerate(kinds)}
    animated = ("water", "b")
    rng = Random(2)

    def tile_id(kind: str | None, is_flipped: bool = False) -> int:
        if kind not in kinds:
            return 0
        return 1 + first[kind] + (0 if kind in animated else rng.randrange(len(kinds[kind]))) + (is_flipped << 31)

    rows = TERRAIN.split()
    size = f'width="{len(rows[0])}" height="{len(rows)}"'
    layers = {
        "props": [[tile_id(kind) for kind in row] for row in PROPS.split()],
        "terrain": [[tile_id(*kind_at(rows, x, y)) for x in range(len(row))] for y, row in enumerate(rows)],
    }
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<map version="1.10" orientation="orthogonal" {size} tilewidth="16" tileheight="16" parallaxoriginx="120">',
        ' <tileset firstgid="1" name="tiles" tilewidth="16" tileheight="16" columns="8">',
        '  <image source="tiles.png"/>',
    ]
    for kind in animated:
        frames = "".join(f'<frame tileid="{first[kind] + step}" duration="200"/>' for step in range(4))
        lines.append(f'  <tile id="{first[kind]}"><animation>{frames}</animation></tile>')
    lines.append(" </tileset>")
    for name, parallax in BACKDROPS.items():
        image = f'<image source="{name}.png"/>'
        lines.append(f' <imagelayer name="{name}" parallaxx="{parallax}" repeatx="1">{image}</imagelayer>')
    for name, ids in layers.items():
        data = ",\n".join(",".join(map(str, row)) for row in ids)
        lines.append(f' <layer name="{name}" {size}><data encoding="csv">\n{data}\n</data></layer>')
    (OUT / "level.tmx").write_text("\n".join([*lines, "</map>\n"]), encoding="utf-8", newline="\n")
