#!/usr/bin/env python3
"""Fails if a GIF of a seeded scene has got larger or poorer, or if `gifsicle -O3` can shrink an exact one.

    guard.py SPRITEANIM [--record]

The figures to keep are in guard.json, which --record rewrites. Record them when they have improved, or when a loss buys
something that is worth more. A scene of over 256 colours is also checked at a lower quality.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import compare
import fidelity
import random_scenes

RECORD = Path(__file__).with_suffix(".json")
SEEDS = range(6)
LOWER_QUALITY = "80"
# For each figure, 1 if more is better, and -1 if less is. An exact GIF has only the first.
BETTER = {"bytes": -1, "dB": 1, "worst frame": 1, "worst block": 1, "flat off by": -1, "flicker": -1}

Figures = dict[str, float]


def figures_of(gif: Path, job: compare.Job) -> Figures:
    quality = fidelity.measure(compare.shown(gif, job), job.frames())
    if quality is None:
        raise SystemExit(f"{gif.name}: frames are missing")
    if not quality.mean:
        return {"bytes": gif.stat().st_size}
    decibels = [round(fidelity.psnr(error), 2) for error in (quality.mean, quality.worst_frame, quality.worst_block)]
    return dict(zip(BETTER, [gif.stat().st_size, *decibels, quality.worst_flat, quality.flickers]))


def measure(binary: str, scene: Path) -> tuple[dict[str, Figures], list[str]]:
    """The figures of a scene's GIFs by name, and a complaint if gifsicle does better."""
    gif = scene.with_suffix(".gif")
    raw = scene.with_suffix(".rgba")
    render = [binary, "--quiet", "render", str(scene), "-o", str(gif)]
    subprocess.run([*render, "-o", raw], check=True)
    job = compare.job_for(scene, raw)
    found = {scene.stem: figures_of(gif, job)}
    complaints = []
    if "dB" in found[scene.stem]:
        subprocess.run([*render, "--quality", LOWER_QUALITY], check=True)
        found[f"{scene.stem} at {LOWER_QUALITY}"] = figures_of(gif, job)
    else:
        shrunk = subprocess.run(["gifsicle", "--no-warnings", "-O3", gif], check=True, stdout=subprocess.PIPE).stdout
        if len(shrunk) < gif.stat().st_size:
            complaints.append(f"{scene.stem}: {gif.stat().st_size} bytes, which gifsicle -O3 makes {len(shrunk)}")
    raw.unlink()
    return found, complaints


def regressions(found: dict[str, Figures], recorded: dict[str, Figures]) -> Iterator[str]:
    for name, figures in found.items():
        for figure, value in figures.items():
            before = recorded.get(name, {}).get(figure)
            if before is None:
                yield f"{name}: {figure} is {value}, and none is recorded"
            elif (value - before) * BETTER[figure] < 0:
                yield f"{name}: {figure} is {value}, and was {before}"


def main(binary: str, records: bool) -> int:
    found: dict[str, Figures] = {}
    complaints: list[str] = []
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor() as pool:
        scenes = random_scenes.write_scenes(Path(folder), SEEDS)
        for figures, more in pool.map(partial(measure, binary), scenes):
            found |= figures
            complaints += more
    if records:
        lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(figures)}" for name, figures in found.items())
        RECORD.write_text(f"{{\n{lines}\n}}\n")
    complaints += regressions(found, json.loads(RECORD.read_text()))
    print(*complaints, f"{len(scenes)} scenes, {len(complaints)} complaints", sep="\n")
    return 1 if complaints else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("--record", action="store_true")
    args = parser.parse_args()
    sys.exit(main(args.binary, args.record))
