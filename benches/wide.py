#!/usr/bin/env python3
"""Times spriteanim on unusual workloads, each at a tenth of its size and in full.

    wide.py SPRITEANIM [NAME...]
    wide.py SPRITEANIM [NAME...] --everything LIBRARY

The second form times every command, and the library, on each workload's input. LIBRARY is the program that
`cargo bench --bench library --no-run` names.

Time and memory should follow the work: about ten times the time where there is ten times as much to do, and the same
memory where only the length grows. Needs Pillow and GNU time.
"""

import argparse
import json
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from pathlib import Path

from PIL import Image

ART = Path(__file__).resolve().parent.parent / "scenes" / "art"
SHEETS = "".join(f"sheets.{name}.file = '{ART / name}.png'\n" for name in ["city", "sky", "forest", "ground", "puff"])
SHEETS += "".join(f"sheets.{name}.file = '{ART / name}.sheet.toml'\n" for name in ["hero", "coin"])
BACKDROP = "[[sprites]]\nsheet = 'city'\ntile = 'xy'\n"
SPIN = "{ type = 'tween', by = { rotation = 360 }, duration = { min = '1s', max = '3s' }, loop = true }"

# Takes a folder and a share of the full size, writes its files, and gives the arguments to time.
Workload = Callable[[Path, float], list[str]]


def movers(count: int, width: int, height: int, keys: str = "sheet = 'hero'\nplay = 'walk'", also: str = "") -> str:
    move = "{ type = 'move', velocity = [{ min = -3, max = 3 }, { min = -3, max = 3 }], edge = 'bounce' }"
    position = f"[{{ min = 0, max = {width - 32} }}, {{ min = 0, max = {height - 32} }}]"
    return f"[[sprites]]\n{keys}\ncount = {count}\nposition = {position}\nactions = [{move}, {also}]\n"


def scene(folder: Path, size: tuple[int, int], frames: float, body: str, out: str = "out.gif") -> list[str]:
    (folder / "scene.toml").write_text(f"size = [{size[0]}, {size[1]}]\nframes = {int(frames)}\n{SHEETS}{body}")
    return ["render", "scene.toml", "-o", out]


def large(out: str) -> Workload:
    return lambda folder, share: scene(folder, (3840, 2160), 100 * share, BACKDROP + movers(20, 3840, 2160), out)


def long(folder: Path, share: float) -> list[str]:
    return scene(folder, (240, 135), 100_000 * share, BACKDROP + movers(3, 240, 135))


def late_range(folder: Path, share: float) -> list[str]:
    frames = int(100_000 * share)
    return [*scene(folder, (640, 360), frames, BACKDROP + movers(100, 640, 360)), "--range", f"{frames - 30}-"]


def crowd(folder: Path, share: float) -> list[str]:
    return scene(folder, (1920, 1080), 30, movers(int(100_000 * share), 1920, 1080, "sheet = 'coin'"))


def collisions(folder: Path, share: float) -> list[str]:
    """100 frames at the same density; `check` simulates and draws nothing."""
    side = int(12_000 * share**0.5)
    answer = "{ type = 'reverse', when = { hits = 'coin' } }"
    body = movers(int(100_000 * share), side, side, "name = 'coin'\nsheet = 'coin'", answer)
    scene(folder, (64, 64), 100, body.replace("edge =", f"area = [0, 0, {side}, {side}], edge ="))
    return ["check", "scene.toml"]


def zoom(folder: Path, share: float) -> list[str]:
    return [*scene(folder, (240, 135), 100 * share, BACKDROP + movers(5, 240, 135)), "--zoom", "16"]


def fade(folder: Path, share: float) -> list[str]:
    tween = "{ type = 'tween', to = { opacity = 0 }, duration = '1s', yoyo = true, loop = true }"
    veil = f"[[sprites]]\ncolor = 'black'\nsize = [1280, 720]\nactions = [{tween}]\n"
    return scene(folder, (1280, 720), 300 * share, BACKDROP + movers(10, 1280, 720) + veil)


def rotation(keys: str) -> Workload:
    sprites = movers(200, 1280, 720, f"sheet = 'hero'\nplay = 'walk'\nscale = 2\n{keys}", SPIN)
    return lambda folder, share: scene(folder, (1280, 720), 300 * share, BACKDROP + sprites)


def trails(folder: Path, share: float) -> list[str]:
    return scene(folder, (1920, 1080), 1000 * share, "clear = false\nbackground = 'navy'\n" + movers(5, 1920, 1080))


def camera(folder: Path, share: float) -> list[str]:
    layer = "[[sprites]]\nsheet = '{}'\ntile = 'x'\nscale = 4\nparallax = {}\n"
    layers = "".join(layer.format(*pair) for pair in [("sky", 0), ("forest", 0.5), ("ground", 1)])
    pan = "camera.actions = [{ type = 'move', velocity = [3, 0] }]\n"
    return scene(folder, (960, 540), 1000 * share, pan + layers + movers(10, 960, 540))


def framed(*options: str) -> Workload:
    return lambda folder, share: [*camera(folder, share), *options]


def size_limit(folder: Path, share: float) -> list[str]:
    return [*rotation("filter = 'smooth'")(folder, share), "--max-size", f"{int(40_000 * share)}kB"]


def camera_zoom(folder: Path, share: float) -> list[str]:
    tween = "{ type = 'tween', to = { zoom = 3 }, duration = '2s', yoyo = true, loop = true }"
    return scene(folder, (960, 540), 300 * share, f"camera.actions = [{tween}]\n" + BACKDROP + movers(50, 960, 540))


def captions(folder: Path, share: float) -> list[str]:
    """One after another, for a frame each."""
    count = int(5000 * share)
    show = "{{ type = 'set', visible = true, delay = '{0}f' }}, {{ type = 'remove', delay = '{1}f' }}"
    caption = "[[sprites]]\ntext = 'Caption {0}'\nvisible = false\nactions = [" + show + "]\n"
    return scene(folder, (240, 135), count, "".join(caption.format(n, n + 1) for n in range(count)))


def typing(folder: Path, share: float) -> list[str]:
    """A new page of 1,000 characters in each frame."""
    count = int(2000 * share)
    pages = ", ".join(f"{{ type = 'set', text = '{f'word {n:04} ' * 100}', when = '{n}f' }}" for n in range(count))
    return scene(folder, (480, 270), count, f"[[sprites]]\ntext = ''\nwidth = 480\nactions = [{pages}]\n")


def turns(folder: Path, share: float) -> list[str]:
    """Each plays a sequence all along, and shows for one frame."""
    count = int(20_000 * share)
    show = "{ type = 'toggle', when = { from = '0f', by = '1f' } }, { type = 'toggle', when = 'then', delay = '1f' }"
    hero = f"[[sprites]]\nsheet = 'hero'\nplay = 'walk'\nvisible = false\ncount = {count}\nactions = [{show}]\n"
    return scene(folder, (64, 64), count, hero)


def credits(folder: Path, share: float) -> list[str]:
    """Outlined lines in a BMFont, which scroll by."""
    lines = int(800 * share)
    text = "A LINE OF THE CREDITS\\n" * lines
    roll = "{ type = 'move', velocity = [0, -4] }"
    sprite = f"[[sprites]]\ntext = \"{text}\"\nfont = 'title'\noutline = 'navy'\nactions = [{roll}]\n"
    return scene(folder, (480, 270), lines, f"fonts.title.file = '{ART}/title.fnt'\n{BACKDROP}{sprite}")


def large_map(folder: Path, share: float) -> list[str]:
    """The view and the length stay the same, and only the map grows."""
    side = int(2000 * share**0.5)
    tiles = ",".join(str(1 + n * 7 % 31 % 8) for n in range(side * side))
    (folder / "map.tmx").write_text(
        f'<map orientation="orthogonal" width="{side}" height="{side}" tilewidth="32" tileheight="32">'
        f'<tileset firstgid="1" tilewidth="32" tileheight="32"><image source="{ART}/hero.png"/></tileset>'
        f'<layer name="ground" width="{side}" height="{side}"><data encoding="csv">{tiles}</data></layer></map>'
    )
    pan = "sheets.map.file = 'map.tmx'\ncamera.actions = [{ type = 'move', velocity = [3, 2] }]\n"
    return scene(folder, (640, 360), 100, pan + "[[sprites]]\nsheet = 'map'\n")


def nested(folder: Path, share: float) -> list[str]:
    scene(folder, (640, 360), 1000 * share, BACKDROP + movers(20, 640, 360))
    (folder / "scene.toml").rename(folder / "shot.toml")
    return scene(folder, (640, 360), 1000 * share, "sheets.shot.file = 'shot.toml'\n[[sprites]]\nsheet = 'shot'\n")


def nested_level(folder: Path, share: float) -> list[str]:
    """The view and the length stay the same, and only the scene inside grows."""
    side = int(8000 * share**0.5)
    scene(folder, (side, side), 100, BACKDROP + movers(20, 640, 360))
    (folder / "scene.toml").rename(folder / "level.toml")
    pan = "sheets.level.file = 'level.toml'\ncamera.actions = [{ type = 'move', velocity = [3, 2] }]\n"
    return scene(folder, (640, 360), 100, pan + "[[sprites]]\nsheet = 'level'\n")


def godot_project(folder: Path, share: float) -> list[str]:
    (folder / "project.godot").touch()
    for n in range(int(2000 * share)):
        (folder / f"{n}.png").write_bytes((ART / "hero.png").read_bytes())
        text = '[gd_resource type="SpriteFrames" format=3]\n'
        text += f'[ext_resource type="Texture2D" path="res://{n}.png" id="1"]\n'
        for cell in range(8):
            text += f'[sub_resource type="AtlasTexture" id="{cell}"]\n'
            text += f'atlas = ExtResource("1")\nregion = Rect2({32 * cell}, 32, 32, 32)\n'
        frames = ", ".join(f'{{"texture": SubResource("{cell}")}}' for cell in range(8))
        text += f'[resource]\nanimations = [{{"frames": [{frames}], "loop": true, "name": &"run", "speed": 10}}]\n'
        (folder / f"{n}.tres").write_text(text)
    return ["render", ".", "--recursive", "-o", "out/{name}.gif"]


def unity_project(folder: Path, share: float) -> list[str]:
    assets = folder / "Assets"
    assets.mkdir()
    for n in range(int(2000 * share)):
        (assets / f"{n}.png").write_bytes((ART / "hero.png").read_bytes())
        meta = (
            f"fileFormatVersion: 2\nguid: a{n:031}\nTextureImporter:\n  spriteMode: 2\n  spriteSheet:\n    sprites:\n"
        )
        clip = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!74 &1\nAnimationClip:\n  m_PPtrCurves:\n  - curve:\n"
        for cell in range(1, 8):
            meta += f"    - name: run_{cell}\n      internalID: {cell}\n"
            meta += f"      rect: {{x: {32 * cell}, y: 32, width: 32, height: 32}}\n"
            clip += f"    - time: {(cell - 1) / 10}\n      value: {{fileID: {cell}, guid: a{n:031}, type: 3}}\n"
        (assets / f"{n}.png.meta").write_text(meta)
        (assets / f"{n}.anim").write_text(clip + "    attribute: m_Sprite\n  m_SampleRate: 10\n")
    return ["render", ".", "--recursive", "-o", "out/{name}.gif"]


def atlas(*arguments: str) -> Workload:
    def write(folder: Path, share: float) -> list[str]:
        count, cell = int(5000 * share), 112
        across = int(count**0.5) + 1
        page, hero = Image.new("RGBA", (int(8192 * share**0.5),) * 2), Image.open(ART / "hero.png")
        frames = {}
        for n in range(count):
            x, y = n % across * cell, n // across * cell
            page.paste(hero.crop((n % 8 * 32, 32, n % 8 * 32 + 32, 64)).resize((96, 96), 0), (x + n % 13, y))
            frames[f"move{n // 10}_{n % 10}"] = {"frame": {"x": x, "y": y, "w": cell, "h": cell}}
        page.save(folder / "atlas.png", compress_level=1)
        (folder / "atlas.json").write_text(json.dumps({"frames": frames, "meta": {"image": "atlas.png"}}))
        return [arguments[0], "atlas.json", *arguments[1:]]

    return write


def aseprite(*arguments: str) -> Workload:
    def chunk(kind: int, data: bytes) -> bytes:
        return struct.pack("<IH", len(data) + 6, kind) + data

    def write(folder: Path, share: float) -> list[str]:
        count, hero = int(500 * share), Image.open(ART / "hero.png").convert("RGBA")
        cels = [zlib.compress(hero.crop((n * 32, 32, n * 32 + 32, 64)).resize((64, 64), 0).tobytes()) for n in range(8)]
        body = b""
        for frame in range(count):
            layer = struct.pack("<6HB3xH", 1, 0, 0, 0, 0, 0, 255, 2)
            chunks = [chunk(0x2004, layer + b"%02d" % n) for n in range(0 if frame else 40)]
            for n in range(40):
                place = struct.pack("<HhhBHh5xHH", n, (n * 37 + frame) % 192, n * 53 % 192, 255, 2, 0, 64, 64)
                chunks.append(chunk(0x2005, place + cels[(n + frame) % 8]))
            data = b"".join(chunks)
            body += struct.pack("<IHHH2xI", len(data) + 16, 0xF1FA, len(chunks), 50, len(chunks)) + data
        header = struct.pack("<I5HI", len(body) + 128, 0xA5E0, count, 256, 256, 32, 1).ljust(128, b"\0")
        (folder / "big.aseprite").write_bytes(header + body)
        return [arguments[0], "big.aseprite", *arguments[1:]]

    return write


def goldens(folder: Path, share: float) -> list[str]:
    sheet = f"sheets.hero.file = '{ART}/hero.sheet.toml'\n"
    for n in range(int(1000 * share)):
        (folder / f"{n}.toml").write_text(f"size = [96, 64]\nframes = 16\nseed = {n}\n{sheet}{movers(2, 96, 64)}")
    subprocess.run([BINARY, "--quiet", "test", "--update"], cwd=folder, check=True)
    return ["test"]


def previews(folder: Path, share: float) -> list[str]:
    for n in range(int(400 * share)):
        (folder / f"{n}.png").write_bytes((ART / "hero.png").read_bytes())
    return ["render", ".", "--recursive", "--cell", "32", "--zoom", "4", "-o", "out/{name}.gif"]


def git_review(folder: Path, share: float) -> list[str]:
    """One changed sheet among many."""
    previews(folder, share * 10)
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    for command in "init --quiet", "add .", "commit --quiet --message art":
        subprocess.run([*git, *command.split()], cwd=folder, check=True)
    Image.open(ART / "hero.png").transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(folder / "0.png")
    return ["diff", "--git", "HEAD"]


WORKLOADS: dict[str, Workload] = {
    "4k-gif": large("out.gif"),
    "4k-apng": large("out.png"),
    "4k-webp": large("out.webp"),
    "4k-frames": large("out/"),
    "100000-frames": long,
    "late-range": late_range,
    "100000-sprites": crowd,
    "100000-colliding": collisions,
    "zoom-16": zoom,
    "fade": fade,
    "rotation": rotation(""),
    "rotation-smooth": rotation("filter = 'smooth'"),
    "trails": trails,
    "camera": camera,
    "camera-zoom": camera_zoom,
    "trim": framed("--trim", "--pad", "8"),
    "shrink": framed("--size", "320x180"),
    "max-size": size_limit,
    "5000-captions": captions,
    "2000-pages": typing,
    "20000-turns": turns,
    "credits": credits,
    "map": large_map,
    "nested-scene": nested,
    "nested-level": nested_level,
    "godot-project": godot_project,
    "unity-project": unity_project,
    "atlas-all": atlas("render", "-o", "out.gif"),
    "atlas-sequence": atlas("render", "--sequence", "move7", "-o", "out.gif"),
    "atlas-info": atlas("info"),
    "atlas-check": atlas("check"),
    "aseprite-all": aseprite("render", "-o", "out.gif"),
    "aseprite-ten": aseprite("render", "--frames", "20-29", "-o", "out.gif"),
    "1000-goldens": goldens,
    "400-previews": previews,
    "git-review": git_review,
}


# Each command, and which of a workload's options it takes. `render` takes them all.
SHEET_OPTIONS = ["--sequence", "--frames", "--cell"]
COMMANDS: dict[str, list[str] | None] = {
    "render": None,
    "info": SHEET_OPTIONS,
    "check": SHEET_OPTIONS,
    "trace": ["--range"],
    "test --update": ["--sequence", "--cell"],
    "test": ["--sequence", "--cell"],
    "diff": [*SHEET_OPTIONS, "--range", "--zoom"],
}
# `trace` prints every sprite in every frame, which for these is gigabytes.
NOT_TRACED = ["5000-captions", "20000-turns"]
LIBRARY_CALLS = ["open", "save", "in order", "seeking"]


def run(folder: str, arguments: list[str]) -> tuple[float, float, float]:
    """The seconds that a command takes, its seconds of processor time, and its peak megabytes."""
    start = time.perf_counter()
    # Through `time`, because a child forked from here would start with this script's own peak memory.
    command = ["time", "--format", "%M %U %S", BINARY, "--quiet", *arguments]
    done = subprocess.run(
        command, check=False, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    seconds = time.perf_counter() - start
    if done.returncode > 1:
        sys.exit(done.stderr)
    peak, user, system = map(float, done.stderr.split()[-3:])
    return seconds, user + system, peak / 1024


def measure(workload: Workload, share: float) -> str:
    with tempfile.TemporaryDirectory() as folder:
        return "{:8.3f} s {:6.2f} cpu {:5.0f} MB".format(*run(folder, workload(Path(folder), share)))


def chosen(options: list[str], names: list[str] | None) -> list[str]:
    """The options with these names, each with its value; all of them for `None`."""
    if names is None:
        return options
    return [word for at, name in enumerate(options) if name in names for word in options[at : at + 2]]


def measure_everything(title: str, share: float, library: Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        arguments = WORKLOADS[title](Path(folder), share)
        if len(arguments) < 2 or not Path(folder, arguments[1]).is_file():
            return "many inputs"
        _, source, *options = arguments
        cells = []
        for command, names in COMMANDS.items():
            if command == "trace" and (title in NOT_TRACED or not Path(folder, "scene.toml").exists()):
                cells.append("-")
                continue
            inputs = [source, source] if command == "diff" else [source]
            seconds, _, peak = run(folder, [*command.split(), *inputs, *chosen(options, names)])
            cells.append(f"{seconds:.2f} {peak:4.0f}M")
        said = subprocess.run([library, source], check=True, cwd=folder, stdout=subprocess.PIPE, text=True).stdout
        return columns(cells + [f"{float(seconds):.2f}" for seconds in said.split()])


def columns(cells: list[str]) -> str:
    return "".join(f"{cell:>14}" for cell in cells)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--everything", type=Path, metavar="LIBRARY")
    args = parser.parse_args()
    BINARY = str(args.binary.resolve())
    print(f"{'':23}{columns([*COMMANDS, *LIBRARY_CALLS])}" if args.everything else f"{'a tenth':>48}{'in full':>33}")
    for title in args.names or WORKLOADS:
        if args.everything:
            for share in 0.1, 1:
                row = measure_everything(title, share, args.everything.resolve())
                print(f"{title:18}{share:5.0%}{row}", flush=True)
        else:
            print(f"{title:18}{measure(WORKLOADS[title], 0.1)}   {measure(WORKLOADS[title], 1)}", flush=True)
