"""Compares maps with Tiled's `tmxrasterizer`: the pixels of random maps, and processor time.

    python3 benches/maps.py pixels target/release/spriteanim [COUNT]
    python3 benches/maps.py speed target/release/spriteanim

It needs Pillow and NumPy, and `tmxrasterizer` (Debian's package `tiled`).
"""

import base64
import gzip
import os
import random
import resource
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

# Qt blends premultiplied colours, and rounds each layer.
TOLERANCE = 3
RUNS = 5


def run(*command: str | Path) -> float:
    """Runs a program, and gives the processor time that it took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen"}
    subprocess.run([str(word) for word in command], check=True, capture_output=True, env=environment)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def write_tiles(path: Path, width: int, height: int, has_holes: bool) -> None:
    """Short runs of 24 colours, as pixel art has."""
    generator = np.random.default_rng(1)
    palette = generator.integers(0, 256, (24, 4), dtype=np.uint8)
    palette[:, 3] = 255
    if has_holes:
        palette[:6] = 0
    runs = generator.integers(0, 24, (height, width // 3 + 1))
    Image.fromarray(palette[runs.repeat(3, axis=1)[:, :width]]).save(path)


def encoded(ids: list[int], form: str) -> str:
    if form == "csv":
        return ",".join(map(str, ids))
    packed = struct.pack(f"<{len(ids)}I", *ids)
    if form:
        packed = zlib.compress(packed) if form == "zlib" else gzip.compress(packed)
    return base64.b64encode(packed).decode()


def data_tag(form: str) -> str:
    return '<data encoding="csv">' if form == "csv" else f'<data encoding="base64" compression="{form}">'


def random_map(seed: int) -> str:
    chance = random.Random(seed)
    orientation = chance.choice(["orthogonal", "orthogonal", "isometric", "staggered", "hexagonal"])
    # tmxrasterizer 1.8 misplaces infinite isometric maps.
    is_infinite = orientation != "isometric" and chance.random() < 0.3
    width = chance.randint(1, 9)
    height = chance.randint(1, 9)

    def tile_id() -> int:
        # Tiles of a hexagonal map turn by sixths, where the two programs may sample differently.
        flags = chance.randrange(4) * 2 if orientation == "hexagonal" else chance.randrange(8)
        return chance.choice([chance.randint(1, 6), chance.randint(101, 104)]) | flags << 29

    def ids(count: int) -> list[int]:
        return [tile_id() if chance.random() < 0.6 else 0 for _ in range(count)]

    def layer(depth: int) -> str:
        look = chance.choice(["", "", 'opacity="0.6"', 'tintcolor="#80c0ff"', 'visible="0"'])
        if chance.random() < 0.4:
            look += f' offsetx="{chance.randint(-20, 20)}" offsety="{chance.randint(-20, 20)}"'
        kind = chance.choice(["tiles", "tiles", "tiles", "objects", "image", "group" if depth < 2 else "tiles"])
        if kind == "group":
            return f"<group {look}>{layer(depth + 1)}{layer(depth + 1)}</group>"
        if kind == "image":
            repeats = f'repeatx="{chance.randrange(2)}" repeaty="{chance.randrange(2)}"'
            return f'<imagelayer {look} {repeats}><image source="tiles.png"/></imagelayer>'
        if kind == "objects":
            objects = ""
            for _ in range(4):
                place = f'x="{2 * chance.randint(0, 40)}" y="{2 * chance.randint(0, 40)}"'
                size = chance.choice(["", 'width="32" height="48"'])
                turn = chance.choice([0, 0, 90, 180, -90])
                objects += f'<object gid="{tile_id() & ~(1 << 29)}" {place} {size} rotation="{turn}"/>'
            return f'<objectgroup {look} draworder="{chance.choice(["index", "topdown"])}">{objects}</objectgroup>'
        form = chance.choice(["csv", "", "zlib", "gzip"])
        if is_infinite:
            corners = chance.sample([(x, y) for x in (-16, 0, 16) for y in (-16, 0)], 2)
            data = "".join(
                f'<chunk x="{x}" y="{y}" width="16" height="16">{encoded(ids(256), form)}</chunk>' for x, y in corners
            )
        else:
            data = encoded(ids(width * height), form)
        return f'<layer width="{width}" height="{height}" {look}>{data_tag(form)}{data}</data></layer>'

    order = chance.choice(["right-down", "right-up", "left-down", "left-up"])
    stagger = f'staggeraxis="{chance.choice("xy")}" staggerindex="{chance.choice(["odd", "even"])}"'
    alignment = chance.choice(["unspecified", "topleft", "center", "bottomright"])
    return f"""<map orientation="{orientation}" renderorder="{order}" width="{width}" height="{height}"
        tilewidth="16" tileheight="8" hexsidelength="4" {stagger} infinite="{int(is_infinite)}">
      <tileset firstgid="1" name="a" tilewidth="16" tileheight="8" margin="1" spacing="2">
        <image source="tiles.png"/>
      </tileset>
      <tileset firstgid="101" name="b" tilewidth="16" tileheight="24" objectalignment="{alignment}">
        <tileoffset x="{chance.randint(-4, 4)}" y="{chance.randint(-4, 4)}"/><image source="tiles.png"/>
      </tileset>
      {"".join(layer(0) for _ in range(chance.randint(1, 3)))}
    </map>"""


def premultiplied(path: Path) -> NDArray[np.float64]:
    pixels = np.asarray(Image.open(path).convert("RGBA"), dtype=float)
    pixels[..., :3] *= pixels[..., 3:] / 255
    return pixels


def pixels(program: str, folder: Path, count: int) -> int:
    write_tiles(folder / "tiles.png", 56, 50, has_holes=True)
    failures = 0
    for seed in range(count):
        (folder / "map.tmx").write_text(random_map(seed))
        run("tmxrasterizer", "--no-smoothing", folder / "map.tmx", folder / "expected.png")
        run(program, "render", folder / "map.tmx", "-o", folder / "actual.png")
        expected = premultiplied(folder / "expected.png")
        actual = premultiplied(folder / "actual.png")
        if expected.shape != actual.shape:
            failures += 1
            print(f"map {seed}: {actual.shape} for {expected.shape}")
            continue
        errors = np.abs(expected - actual).max(axis=2)
        if errors.max() > TOLERANCE:
            failures += 1
            print(
                f"map {seed}: {(errors > TOLERANCE).sum()} of {errors.size} pixels differ, by up to {errors.max():.0f}"
            )
    print(f"{count - failures} of {count} maps agree")
    return failures


def write_level(path: Path, side: int) -> None:
    """A full layer of 16-pixel tiles, and a sparse one over it."""
    chance = random.Random(side)
    layers = ""
    for share in (1, 0.1):
        ids = [chance.randint(1, 64) if chance.random() < share else 0 for _ in range(side * side)]
        layers += f'<layer width="{side}" height="{side}">{data_tag("zlib")}{encoded(ids, "zlib")}</data></layer>'
    tileset = '<tileset firstgid="1" name="a" tilewidth="16" tileheight="16"><image source="tiles.png"/></tileset>'
    size = f'width="{side}" height="{side}" tilewidth="16" tileheight="16"'
    path.write_text(f'<map orientation="orthogonal" {size}>{tileset}{layers}</map>')


def least_time(*command: str | Path) -> float:
    return min(run(*command) for _ in range(RUNS))


def speed(program: str, folder: Path) -> None:
    write_tiles(folder / "tiles.png", 128, 128, has_holes=False)
    for side in (32, 128, 256):
        write_level(folder / f"{side}.tmx", side)
        ours = least_time(program, "render", folder / f"{side}.tmx", "-o", folder / f"{side}.png")
        theirs = least_time("tmxrasterizer", "--no-smoothing", folder / f"{side}.tmx", folder / "theirs.png")
        print(f"a still of {side}x{side} tiles: {ours:.3f} s; tmxrasterizer {theirs:.3f} s")

    write_level(folder / "1000.tmx", 1000)
    for name, file, tile in (("map", "1000.tmx", "none"), ("image", "128.png", "xy")):
        (folder / f"{name}.toml").write_text(f"""size = [640, 360]
            frames = 300
            camera.actions = [{{ type = "move", velocity = [51, 52] }}]
            sheets.level.file = "{file}"
            sprites = [{{ sheet = "level", tile = "{tile}" }}]""")
    for output in ("out.gif", "out.apng"):
        times = [
            least_time(program, "render", folder / f"{name}.toml", "-o", folder / output) for name in ("map", "image")
        ]
        print(f"300 frames across 1000x1000 tiles, to {output}: {times[0]:.3f} s; across an image {times[1]:.3f} s")


def main() -> None:
    mode, program, *rest = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        if mode == "speed":
            speed(program, Path(folder))
        elif pixels(program, Path(folder), int(rest[0]) if rest else 200):
            sys.exit(1)


if __name__ == "__main__":
    main()
