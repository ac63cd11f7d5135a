"""A bold font of capitals for titles, as a BMFont."""

from pixels import OUT, Art, parse_strip, save

CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ!'.,"
GLYPHS = """
.####. #####. .####. #####. ###### ###### .####. ##..## #### ...### ##..## ##.... ##...## ##...## .####.
##..## ##..## ##..## ##..## ##.... ##.... ##..## ##..## .##. ....## ##.##. ##.... ###.### ###..## ##..##
##..## ##..## ##.... ##..## ##.... ##.... ##.... ##..## .##. ....## ####.. ##.... ####### ####.## ##..##
###### #####. ##.... ##..## #####. #####. ##.### ###### .##. ....## ###... ##.... ##.#.## ##.#### ##..##
##..## ##..## ##.... ##..## ##.... ##.... ##..## ##..## .##. ##..## ####.. ##.... ##...## ##..### ##..##
##..## ##..## ##..## ##..## ##.... ##.... ##..## ##..## .##. ##..## ##.##. ##.... ##...## ##...## ##..##
##..## #####. .####. #####. ###### ##.... .##### ##..## #### .####. ##..## ###### ##...## ##...## .####.

#####. .####. #####. .##### ###### ##..## ##..## ##...## ##..## ##..## ###### ## ## .. ..
##..## ##..## ##..## ##.... ..##.. ##..## ##..## ##...## ##..## ##..## ....## ## ## .. ..
##..## ##..## ##..## ###... ..##.. ##..## ##..## ##...## .####. ##..## ...##. ## .# .. ..
#####. ##..## #####. .####. ..##.. ##..## ##..## ##.#.## ..##.. .####. ..##.. ## .. .. ..
##.... ##.### ####.. ...### ..##.. ##..## ##..## ####### .####. ..##.. .##... ## .. .. ##
##.... ##.##. ##.##. ....## ..##.. ##..## .####. ###.### ##..## ..##.. ##.... .. .. ## ##
##.... .##.## ##..## #####. ..##.. .####. ..##.. ##...## ##..## ..##.. ###### ## .. ## .#
"""
CELL = (16, 16)
# The colour of each row from the top, so that the letters shine like gold.
SHINE = "ZZzzzzzyyyyyXX"
KERNING = ("AV", "VA", "LT", "LY", "F.", "T.")


def gilded(glyph: Art) -> Art:
    """Twice the size, with its outer corners rounded and a dark edge below."""
    doubled = {(2 * x + i, 2 * y + j) for x, y in glyph for i in (0, 1) for j in (0, 1)}

    def is_corner(x: int, y: int) -> bool:
        return all(
            sum((x + side * dx, y + side * dy) in doubled for side in (-1, 1)) == 1 for dx, dy in ((1, 0), (0, 1))
        )

    face = {(x, y): SHINE[y] for x, y in doubled if not is_corner(x, y)}
    return {(x, y + drop): "x" for x, y in face for drop in (1, 2)} | face


def draw() -> None:
    glyphs = [gilded(glyph) for strip in GLYPHS.split("\n\n") for glyph in parse_strip(strip)]
    save("title", CELL, [glyphs[start : start + 10] for start in range(0, len(glyphs), 10)])
    lines = [
        'info face="Title" size=16',
        "common lineHeight=20 base=16 scaleW=160 scaleH=48 pages=1",
        'page id=0 file="title.png"',
        "char id=32 x=0 y=0 width=0 height=0 xoffset=0 yoffset=0 xadvance=8 page=0",
    ]
    for place, (character, glyph) in enumerate(zip(CHARACTERS, glyphs, strict=True)):
        width = max(x for x, _ in glyph) + 1
        rect = f"x={place % 10 * CELL[0]} y={place // 10 * CELL[1]} width={width} height={CELL[1]}"
        lines.append(f"char id={ord(character)} {rect} xoffset=1 yoffset=2 xadvance={width + 2} page=0")
    lines += [f"kerning first={ord(pair[0])} second={ord(pair[1])} amount=-2" for pair in KERNING]
    (OUT / "title.fnt").write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")
