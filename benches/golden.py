"""Times `spriteanim test` against odiff comparing the same frames as finished PNG pairs.

    npm install odiff-bin
    python3 benches/golden.py --odiff node_modules/@odiff/linux-x64/odiff scenes/*.toml

A golden that still has its digest passes without being decoded. With --without-digest each has lost it, as one has that
version 0.1.0 wrote or an optimiser rewrote.

The exit status is 1 if spriteanim is less than four times as fast on any scene.
"""

import argparse
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

TARGET = 4.0
DIGEST_CHUNK_BYTES = 28


class Seconds(NamedTuple):
    wall: float
    cpu: float


def run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(work: Callable[[], None]) -> Seconds:
    wall, cpu = time.perf_counter(), children_cpu()
    work()
    return Seconds(time.perf_counter() - wall, children_cpu() - cpu)


def median(samples: list[Seconds]) -> Seconds:
    return Seconds(statistics.median(each.wall for each in samples), statistics.median(each.cpu for each in samples))


def mirror(scene: Path, root: Path) -> Path:
    """The scene's place in a tree of links under `root`, where its paths resolve and its golden is our own."""
    real, linked = Path(scene.anchor), root
    for part in scene.parts[1:]:
        linked.mkdir()
        for entry in real.iterdir():
            if entry.name != part and (entry.name != "golden" or real != scene.parent):
                (linked / entry.name).symlink_to(entry)
        real, linked = real / part, linked / part
    shutil.copy(scene, linked)
    return linked


def strip_digest(golden: Path) -> None:
    data = golden.read_bytes()
    start = data.rindex(b"spDG") - 4
    golden.write_bytes(data[:start] + data[start + DIGEST_CHUNK_BYTES :])


def race(original: Path, args: argparse.Namespace) -> tuple[int, Seconds, Seconds]:
    """The number of frames, our time and odiff's."""
    spriteanim = args.spriteanim.resolve()
    odiff = args.odiff.resolve()
    with tempfile.TemporaryDirectory() as folder:
        scene = mirror(original.resolve(), Path(folder, "tree"))
        expected, actual = Path(folder, "expected"), Path(folder, "actual")
        run(spriteanim, "test", scene, "--update", "--quiet")
        if args.without_digest:
            strip_digest(scene.parent / "golden" / f"{scene.stem}.png")
        run(spriteanim, "render", scene, "-o", f"{expected}/", "-o", f"{actual}/", "--quiet")
        names = sorted(frame.name for frame in expected.iterdir())

        def ours() -> None:
            run(spriteanim, "test", scene, "--quiet", "--threads", str(args.jobs))

        def theirs() -> None:
            with ThreadPoolExecutor(args.jobs) as pool:
                list(pool.map(lambda name: run(odiff, expected / name, actual / name), names))

        # Taking turns, so that a busy spell costs both alike.
        samples = [(timed(ours), timed(theirs)) for _ in range(args.runs)]
    return len(names), median([each[0] for each in samples]), median([each[1] for each in samples])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenes", nargs="+", type=Path)
    parser.add_argument("--spriteanim", type=Path, default=Path("target/release/spriteanim"))
    parser.add_argument("--odiff", type=Path, required=True, help="the native program, not a Node wrapper")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=2, help="our threads, and odiff processes at a time")
    parser.add_argument("--without-digest", action="store_true")
    args = parser.parse_args()

    print("| Scene | Frames | spriteanim test | odiff | Times as fast | By CPU time |")
    print("|---|--:|--:|--:|--:|--:|")
    ratios = []
    for scene in args.scenes:
        frames, ours, theirs = race(scene, args)
        ratios.append(theirs.wall / ours.wall)
        times = f"{ours.wall:.3f} s | {theirs.wall:.3f} s"
        print(f"| {scene.stem} | {frames} | {times} | {ratios[-1]:.1f} | {theirs.cpu / ours.cpu:.1f} |", flush=True)
    return int(min(ratios) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
