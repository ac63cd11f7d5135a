#!/usr/bin/env python3
"""Writes seeded random scenes of each kind that a GIF encoder finds hard, for the other scripts here.

    random_scenes.py FOLDER [--seed N] [--count N] [--scale N] [--art CATALOG.toml]

Without --art they use the art in scenes/art, and paintings made of noise. A catalog names other art, from its own
folder. `layers` and `sprites` are pixel art, and `paintings`, `soft_layers` and `soft_sprites` have many colours. A
sprite is [image, cell width, cell height, cells to play], and the others are images.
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

Sprite = tuple[Path, int, int, str]


@dataclass
class Art:
    layers: list[Path]
    sprites: list[Sprite]
    paintings: list[Path]
    soft_layers: list[Path]
    soft_sprites: list[Sprite]


def noise(seed: int, weights: dict[int, int], size: tuple[int, int]) -> Image.Image:
    """A sum of random pictures, of the sides and with the weights given, each enlarged smoothly."""
    dice = np.random.default_rng(seed)
    octaves = [Image.fromarray(dice.integers(0, 256, (side, side, 3), np.uint8)) for side in weights]
    enlarged = [np.asarray(octave.resize(size, Image.Resampling.BICUBIC)) for octave in octaves]
    return Image.fromarray(np.average(enlarged, axis=0, weights=list(weights.values())).astype(np.uint8))


def soft_hills(seed: int, height: int) -> Image.Image:
    """Smooth colours under a wavy edge that fades out."""
    hills = noise(seed, {2: 6, 6: 1}, (700, height))
    x, y = np.meshgrid(np.arange(hills.width), np.arange(height))
    depth = y - 30 * (1 + np.sin(x * 2 * np.pi * seed / hills.width))
    hills.putalpha(Image.fromarray(np.clip(depth * 12, 0, 230).astype(np.uint8)))
    return hills


def own_art(folder: Path) -> Art:
    def saved(name: str, picture: Image.Image) -> Path:
        path = folder.resolve() / f"{name}.png"
        picture.save(path)
        return path

    orb = noise(5, {2: 3, 8: 1}, (64, 64))
    orb.putalpha(Image.radial_gradient("L").resize(orb.size).point(lambda level: max(0, min(255, 900 - 5 * level))))
    sprites = [("hero", 32, 32, "0-3"), ("bird", 18, 18, "0-5"), ("coin", 12, 12, "0-5"), ("ships", 24, 24, "0-1")]
    return Art(
        layers=[OWN_ART / f"{name}.png" for name in ("sky", "clouds", "mountains", "hills", "forest", "ground")],
        sprites=[(OWN_ART / f"{name}.png", width, height, cells) for name, width, height, cells in sprites],
        paintings=[saved("painting", noise(1, {3: 10, 12: 4, 48: 2, 200: 1}, (700, 500)))],
        soft_layers=[saved("far", soft_hills(2, 240)), saved("near", soft_hills(3, 130))],
        soft_sprites=[(OWN_ART / "puff.png", 64, 64, "0"), (saved("orb", orb), 64, 64, "0")],
    )


def catalog_art(path: Path) -> Art:
    catalog = tomllib.loads(path.read_text())
    folder = path.resolve().parent

    def images(key: str) -> list[Path]:
        return [folder / name for name in catalog[key]]

    def sprites(key: str) -> list[Sprite]:
        return [(folder / name, width, height, cells) for name, width, height, cells in catalog[key]]

    return Art(
        images("layers"), sprites("sprites"), images("paintings"), images("soft_layers"), sprites("soft_sprites")
    )


class Scene:
    """A scene being written."""

    def __init__(self, art: Art, dice: random.Random, scale: float):
        self.art = art
        self.dice = dice
        self.width = int(dice.randrange(240, 480) * scale)
        self.height = int(dice.randrange(135, 270) * scale)
        self.frames = int(dice.randrange(20, 50) * scale)
        self.fps = dice.choice([10, 20, 25, 25, 30, 30])
        self.zoom = 1
        self.background = dice.choice(["#203040", "#6080c0"])
        self.sprite_tables = ""

    def text(self) -> str:
        header = f"size = [{self.width}, {self.height}]\nfps = {self.fps}\nframes = {self.frames}\n"
        return f"{header}zoom = {self.zoom}\nbackground = '{self.background}'\n{self.sprite_tables}"

    def add(self, keys: str, actions: list[str], sheet: str = "") -> None:
        if sheet:
            name = f"s{self.sprite_tables.count('[[')}"
            self.sprite_tables += f"[sheets.{name}]\n{sheet}\n"
            keys += f"\nsheet = '{name}'"
        self.sprite_tables += f"[[sprites]]\n{keys}\nactions = [{', '.join(f'{{ {each} }}' for each in actions)}]\n"

    def place(self) -> str:
        return f"position = [{{ min = 0, max = {self.width - 30} }}, {{ min = 0, max = {self.height - 30} }}]"

    def layer(self, image: Path, speed: float) -> None:
        with Image.open(image) as picture:
            spare = self.height - picture.height
        # Of a layer that is far too tall, the middle has the most in it.
        top = spare // 2 if picture.height > 2 * self.height else spare
        moves = [f"type = 'move', velocity = [{-speed}, 0]"] if speed else []
        self.add(f"position = [0, {top}]\ntile = 'x'", moves, f"file = '{image}'")

    def scenery(self, speed: float = 0) -> None:
        for depth, image in enumerate(self.art.layers[: self.dice.randint(1, len(self.art.layers) + 2)]):
            self.layer(image, (depth + 1) * speed)

    def sprites(self, sprite: Sprite, keys: str, actions: list[str]) -> None:
        image, width, height, cells = sprite
        rate = self.dice.choice([5, 10, 12])
        sheet = f"file = '{image}'\ncell = [{width}, {height}]\nsequences.go = {{ frames = '{cells}', fps = {rate} }}"
        self.add(f"play = 'go'\n{keys}", actions, sheet)

    def any_sprite(self) -> Sprite:
        return self.dice.choice(self.art.sprites)

    def small_sprite(self) -> Sprite:
        return self.dice.choice(sorted(self.art.sprites, key=lambda sprite: sprite[1])[:3])

    def wanderers(self, sprite: Sprite, count: int, keys: str = "", actions: tuple[str, ...] = ()) -> None:
        fastest = self.dice.choice([1, 2, 4, 8])
        speed = f"{{ min = {-fastest}, max = {fastest} }}"
        move = f"type = 'move', velocity = [{speed}, {speed}], edge = 'bounce'"
        phase = "" if sprite[3].isdigit() else f"first_step = {{ min = 0, max = {self.dice.randrange(2)} }}"
        self.sprites(sprite, f"{self.place()}\ncount = {count}\n{phase}\n{keys}", [move, *actions])

    def briefly(self) -> list[str]:
        """Actions that show a hidden sprite for a few frames."""
        start = self.dice.randrange(1, self.frames - 8)
        return [f"type = 'toggle', when = '{frame}f'" for frame in (start, start + self.dice.randrange(1, 8))]


def still(scene: Scene) -> None:
    """Sprites over still scenery."""
    scene.zoom = scene.dice.choice([1, 1, 2, 3])
    scene.scenery()
    for _ in range(scene.dice.randint(1, 3)):
        scene.wanderers(scene.any_sprite(), scene.dice.choice([1, 2, 4, 8, 20]))


def scattered(scene: Scene) -> None:
    """Sprites over one colour."""
    scene.zoom = scene.dice.choice([1, 1, 2, 4])
    scene.wanderers(scene.any_sprite(), scene.dice.choice([1, 3, 6, 20, 80]))


def scrolling(scene: Scene) -> None:
    scene.zoom = scene.dice.choice([1, 1, 2])
    scene.scenery(scene.dice.choice([0.25, 0.5, 1, 2]))
    scene.wanderers(scene.any_sprite(), 2)


def crowd(scene: Scene) -> None:
    scene.width = scene.width * 3 // 2
    scene.height = scene.height * 3 // 2
    if scene.dice.random() < 0.3:
        scene.scenery()
    for _ in range(scene.dice.randint(1, 3)):
        scene.wanderers(scene.small_sprite(), scene.width * scene.height // scene.dice.choice([600, 1500, 4000]))


def cutout(scene: Scene) -> None:
    """Sprites over transparency, with or without still scenery."""
    scene.zoom = scene.dice.choice([1, 2])
    scene.background = "transparent"
    if scene.dice.random() < 0.6:
        scene.layer(scene.art.layers[-1], 0)
    for _ in range(scene.dice.randint(1, 2)):
        scene.wanderers(scene.any_sprite(), scene.dice.choice([1, 1, 5]))


def cycle(scene: Scene) -> None:
    """One sprite in its own cell, as an artist previews it."""
    sprite = scene.any_sprite()
    _, scene.width, scene.height, _ = sprite
    scene.frames = scene.dice.randrange(4, 16)
    scene.fps = 10
    scene.zoom = scene.dice.choice([1, 2, 4, 8])
    scene.background = scene.dice.choice(["transparent", "transparent", "white"])
    scene.sprites(sprite, "", [])


def fading(scene: Scene) -> None:
    """A small sprite that fades or changes tint over still scenery."""
    scene.zoom = scene.dice.choice([1, 2])
    scene.scenery()
    goal = scene.dice.choice(["opacity = 0", "tint = 'red'"])
    tween = f"type = 'tween', to = {{ {goal} }}, duration = '{scene.frames}f'"
    scene.sprites(scene.small_sprite(), scene.place(), [tween])


def arriving(scene: Scene) -> None:
    """Still scenery that starts to scroll, and a crowd that comes later, so that no one frame speaks for the rest."""
    third = scene.frames // 3
    for depth, image in enumerate(scene.art.layers):
        move = f"type = 'move', velocity = [{-depth}, 0], when = '{third * scene.dice.randint(1, 2)}f'"
        scene.add("tile = 'x'", [move], f"file = '{image}'")
    scene.wanderers(scene.any_sprite(), 3)
    arrive = f"type = 'toggle', when = '{third * scene.dice.randint(1, 2)}f'"
    scene.wanderers(scene.small_sprite(), scene.width * scene.height // 500, "visible = false", (arrive,))


def soft(scene: Scene) -> None:
    """Soft layers that scroll, and soft sprites."""
    for depth, image in enumerate(scene.art.soft_layers):
        scene.layer(image, (depth + 1) * scene.dice.choice([1, 2]))
    for sprite in scene.dice.sample(scene.art.soft_sprites, 2):
        scene.wanderers(sprite, scene.dice.randint(1, 5))


def smoke(scene: Scene) -> None:
    """Soft sprites, some turning, over still scenery."""
    if scene.dice.random() < 0.5:
        scene.scenery()
    else:
        scene.layer(scene.dice.choice(scene.art.paintings), 0)
    turn = ("type = 'tween', to = { rotation = 360 }, duration = '4s'",)
    for sprite in scene.dice.sample(scene.art.soft_sprites, 2):
        scene.wanderers(sprite, scene.dice.randint(1, 6), "filter = 'smooth'", scene.dice.choice([(), (), turn]))


def effects(scene: Scene) -> None:
    """A painting with brief sprites, labels, flashes and fades."""
    dice = scene.dice
    scene.layer(dice.choice(scene.art.paintings), dice.choice([0, 0, 1, 2]))
    scene.wanderers(scene.any_sprite(), dice.randrange(1, 3))
    scene.sprites(scene.any_sprite(), f"{scene.place()}\nvisible = false", scene.briefly())
    for color in dice.sample(FLAT_COLORS, 3):
        look = dice.choice(["text = 'Level 1'", "size = [6, 5]"])
        scene.add(f"{scene.place()}\n{look}\ncolor = '{color}'\nvisible = false", scene.briefly())
    for _ in range(dice.randrange(3)):
        size = [scene.width, scene.height // dice.choice([1, 1, 3])]
        fade = f"type = 'tween', to = {{ opacity = {dice.choice([0.6, 1])} }}, duration = '{dice.randrange(2, 7)}f'"
        fade += f", yoyo = true, when = '{dice.randrange(scene.frames - 10)}f'"
        scene.add(f"size = {size}\ncolor = '{dice.choice(['black', 'white', 'red'])}'\nopacity = 0", [fade])


KINDS: list[Callable[[Scene], None]] = [
    *(still, scattered, scrolling, crowd, cutout, cycle, fading, arriving),
    *(soft, smoke, effects),
]


def write_scenes(folder: Path, seeds: range, scale: float = 1, catalog: Path | None = None) -> list[Path]:
    """One scene of each kind for each seed. `scale` multiplies their sides and their length."""
    folder.mkdir(parents=True, exist_ok=True)
    art = catalog_art(catalog) if catalog else own_art(folder)
    paths = []
    for kind in KINDS:
        for seed in seeds:
            scene = Scene(art, random.Random(f"{kind.__name__} {seed}"), scale)
            kind(scene)
            paths.append(folder / f"{kind.__name__}-{seed}.toml")
            paths[-1].write_text(scene.text())
    return paths


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=4, help="of each kind")
    parser.add_argument("--scale", type=float, default=2)
    parser.add_argument("--art", type=Path)
    args = parser.parse_args()
    write_scenes(args.folder, range(args.seed, args.seed + args.count), args.scale, args.art)
