#!/usr/bin/env python3
"""Builds an earlier commit, and gives our GIF's time and size as a share of that commit's, for each scene.

    released.py SPRITEANIM COMMIT [SCENE.toml...] [--runs N]

SPRITEANIM should be a release build. Without scenes, it takes those in benches/scenes and two random ones of each kind.
The earlier build is kept under target/released.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import random_scenes

ROOT = Path(__file__).resolve().parent.parent
# Not those of guard.py, so that its figures cannot be kept at the cost of others.
SEEDS = range(100, 102)


def build(commit: str) -> Path:
    name = subprocess.check_output(["git", "rev-parse", "--verify", f"{commit}^{{commit}}"], cwd=ROOT, text=True)
    folder = ROOT / "target" / "released" / name.strip()
    binary = folder / "target" / "release" / "spriteanim"
    if not binary.exists():
        folder.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "archive", name.strip()], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        subprocess.run(["cargo", "build", "--release", "--locked", "--target-dir", "target"], cwd=folder, check=True)
    return binary


def measure(binaries: list[Path], scene: Path, out: Path, runs: int) -> list[tuple[float, int]]:
    """The median seconds and the bytes of each program. They take turns, so that a slow spell costs both alike."""
    times: list[list[float]] = [[] for _ in binaries]
    sizes = [0 for _ in binaries]
    for _ in range(runs):
        for number, binary in enumerate(binaries):
            out.unlink(missing_ok=True)
            start = time.perf_counter()
            subprocess.run([binary, "--quiet", "render", scene, "-o", out], check=True)
            times[number].append(time.perf_counter() - start)
            sizes[number] = out.stat().st_size
    return list(zip(map(statistics.median, times), sizes))


def main(args: argparse.Namespace, folder: Path) -> None:
    binaries = [args.binary.resolve(), build(args.commit)]
    scenes = args.scenes or [*sorted(ROOT.glob("benches/scenes/*.toml")), *random_scenes.write_scenes(folder, SEEDS, 2)]
    ratios = []
    for scene in scenes:
        (seconds, size), (seconds_before, size_before) = measure(binaries, scene, folder / "out.gif", args.runs)
        ratios.append((seconds / seconds_before, size / size_before))
        print(f"{scene.stem:18}{seconds * 1000:8.1f} ms {ratios[-1][0]:6.2f}x {size:12,} B {ratios[-1][1]:6.3f}x")
    for title, summary in ("geometric mean", statistics.geometric_mean), ("worst", max):
        time_ratio, size_ratio = (summary(column) for column in zip(*ratios))
        print(f"{title:30}{time_ratio:6.2f}x {size_ratio:21.3f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("commit")
    parser.add_argument("scenes", nargs="*", type=Path)
    parser.add_argument("--runs", type=int, default=7)
    with tempfile.TemporaryDirectory() as name:
        main(parser.parse_args(), Path(name))
