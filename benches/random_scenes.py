#!/usr/bin/env python3
"""Writes seeded random scenes of each kind that a GIF encoder finds hard, for compare.py.

    random_scenes.py FOLDER [--seed N] [--count N] [--art CATALOG.toml]

Without --art they use the art in scenes/art and a painting made of noise. A catalog names other art, from its own
folder: `layers` and `paintings` list images, and `sprites` lists [image, cell width, cell height, cells to play].
"""

import argparse
import random
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

OWN_ART = Path(__file__).resolve().parent.parent / "scenes" / "art"
FLAT_COLORS = ["red", "magenta", "lime", "cyan", "#ff8800", "white", "#4422aa", "gold"]


@dataclass
class Art:
    layers: list[Path]
    paintings: list[Path]
    sprites: list[tuple[Path, int, int, int]]


def own_art(folder: Path) -> Art:
    noise = np.random.default_rng(1)
    octaves = [Image.fromarray(noise.integers(0, 256, (side, side, 3), np.uint8)) for side in (3, 12, 48, 200)]
    enlarged = [np.asarray(octave.resize((700, 500), Image.Resampling.BICUBIC)) for octave in octaves]
    painting = folder.resolve() / "painting.png"
    Image.fromarray(np.average(enlarged, axis=0, weights=[10, 4, 2, 1]).astype(np.uint8)).save(painting)
    layers = [OWN_ART / f"{name}.png" for name in ("sky", "clouds", "mountains", "hills", "forest", "ground")]
    sprites = [("hero", 32, 32, 4), ("bird", 18, 18, 6), ("coin", 12, 12, 6), ("ships", 24, 24, 2)]
    return Art(layers, [painting], [(OWN_ART / f"{name}.png", w, h, cells) for name, w, h, cells in sprites])


def catalog_art(path: Path) -> Art:
    catalog = tomllib.loads(path.read_text())
    folder = path.resolve().parent
    sprites = [(folder / name, w, h, cells) for name, w, h, cells in catalog["sprites"]]
    return Art([folder / name for name in catalog["layers"]], [folder / name for name in catalog["paintings"]], sprites)


class Scene:
    """A scene being written."""

    def __init__(self, art: Art, dice: random.Random, zooms: tuple[int, ...] = (1,), background: str = "#203040"):
        self.art = art
        self.dice = dice
        self.width = dice.randrange(240, 480)
        self.height = dice.randrange(135, 270)
        self.frames = dice.randrange(50, 100)
        self.text = f"size = [{self.width}, {self.height}]\nfps = {dice.choice([10, 20, 25, 25, 30, 30])}\n"
        self.text += f"frames = {self.frames}\nzoom = {dice.choice(zooms)}\nbackground = '{background}'\n"

    def add(self, keys: str, actions: list[str], sheet: str = "") -> None:
        if sheet:
            name = f"s{len(self.text)}"
            self.text += f"[sheets.{name}]\n{sheet}\n"
            keys += f"\nsheet = '{name}'"
        self.text += f"[[sprites]]\n{keys}\nactions = [{', '.join(f'{{ {action} }}' for action in actions)}]\n"

    def place(self) -> str:
        return f"position = [{{ min = 0, max = {self.width - 30} }}, {{ min = 0, max = {self.height - 30} }}]"

    def layer(self, image: Path, speed: float) -> None:
        with Image.open(image) as picture:
            top = self.height - picture.height
        moves = [f"type = 'move', velocity = [{-speed}, 0]"] if speed else []
        self.add(f"position = [0, {top}]\ntile = 'x'", moves, f"file = '{image}'")

    def sprites(self, count: int, actions: list[str], keys: str = "", small: bool = False) -> None:
        choices = sorted(self.art.sprites, key=lambda sprite: sprite[1])[:3] if small else self.art.sprites
        image, width, height, cells = self.dice.choice(choices)
        sheet = f"file = '{image}'\ncell = [{width}, {height}]\nsequences.go = {{ frames = '0-{cells - 1}', fps = 10 }}"
        self.add(f"{self.place()}\ncount = {count}\nplay = 'go'\n{keys}", actions, sheet)

    def wanderers(self, count: int, small: bool = False) -> None:
        speed = "{ min = -4, max = 4 }"
        self.sprites(count, [f"type = 'move', velocity = [{speed}, {speed}], edge = 'bounce'"], small=small)

    def briefly(self) -> list[str]:
        """Actions that show a hidden sprite for a few frames."""
        start = self.dice.randrange(1, self.frames - 8)
        return [f"type = 'toggle', when = '{frame}f'" for frame in (start, start + self.dice.randrange(1, 8))]


def still(art: Art, dice: random.Random) -> Scene:
    scene = Scene(art, dice, (1, 2, 3))
    for image in art.layers:
        scene.layer(image, 0)
    for _ in range(3):
        scene.wanderers(dice.randrange(1, 4))
    return scene


def scrolling(art: Art, dice: random.Random) -> Scene:
    scene = Scene(art, dice, (1, 2, 2))
    for depth, image in enumerate(art.layers):
        scene.layer(image, depth * dice.choice([0.5, 1]))
    scene.wanderers(2)
    return scene


def crowd(art: Art, dice: random.Random) -> Scene:
    scene = Scene(art, dice)
    scene.text = scene.text.replace(f"[{scene.width}, {scene.height}]", f"[{scene.width * 3}, {scene.height * 3}]")
    scene.width *= 3
    scene.height *= 3
    for _ in range(3):
        scene.wanderers(dice.randrange(200, 900), small=True)
    return scene


def cutout(art: Art, dice: random.Random) -> Scene:
    """Sprites over transparency, with or without still scenery."""
    scene = Scene(art, dice, (1, 2), "transparent")
    if dice.random() < 0.6:
        scene.layer(art.layers[-1], 0)
    for _ in range(dice.randrange(1, 3)):
        scene.wanderers(1)
    return scene


def fading(art: Art, dice: random.Random) -> Scene:
    """A small sprite that fades or changes tint over still scenery."""
    scene = Scene(art, dice, (1, 2))
    for image in art.layers:
        scene.layer(image, 0)
    goal = dice.choice(["opacity = 0", "tint = 'red'"])
    scene.sprites(1, [f"type = 'tween', to = {{ {goal} }}, duration = '{scene.frames}f'"], small=True)
    return scene


def effects(art: Art, dice: random.Random) -> Scene:
    """A painting with brief sprites, labels, flashes and fades."""
    scene = Scene(art, dice)
    scene.layer(dice.choice(art.paintings), dice.choice([0, 0, 1, 2]))
    scene.wanderers(dice.randrange(1, 3))
    scene.sprites(1, scene.briefly(), "visible = false")
    for color in dice.sample(FLAT_COLORS, 3):
        look = dice.choice(["text = 'Level 1'", "size = [6, 5]"])
        scene.add(f"{scene.place()}\n{look}\ncolor = '{color}'\nvisible = false", scene.briefly())
    for _ in range(dice.randrange(3)):
        size = [scene.width, scene.height // dice.choice([1, 1, 3])]
        fade = f"type = 'tween', to = {{ opacity = {dice.choice([0.6, 1])} }}, duration = '{dice.randrange(2, 7)}f'"
        fade += f", yoyo = true, when = '{dice.randrange(scene.frames - 10)}f'"
        scene.add(f"size = {size}\ncolor = '{dice.choice(['black', 'white', 'red'])}'\nopacity = 0", [fade])
    return scene


KINDS: list[Callable[[Art, random.Random], Scene]] = [still, scrolling, crowd, cutout, fading, effects]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=4, help="of each kind")
    parser.add_argument("--art", type=Path)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    chosen_art = catalog_art(args.art) if args.art else own_art(args.folder)
    for kind in KINDS:
        for seed in range(args.seed, args.seed + args.count):
            text = kind(chosen_art, random.Random(f"{kind.__name__} {seed}")).text
            (args.folder / f"{kind.__name__}-{seed}.toml").write_text(text)
