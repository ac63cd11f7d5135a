#!/usr/bin/env python3
"""Times spriteanim beside other encoders on the same frames, and checks what each one wrote.

    compare.py SPRITEANIM SCENE.toml... [--format gif|png|apng|webp] [--runs N] [--peers A,B] [--shares 65,50]

spriteanim is timed on its whole job: start, load, simulate, draw, encode, write. A peer is timed on
encoding alone, from finished frames in the page cache, so the ratio understates the lead over any
real pipeline. The frames are spriteanim's own (`--format rgba`). Quality is PSNR over the decoded
file: its mean, its worst frame and its worst 4x4 block (see fidelity.py); `exact` means that no pixel differs.

With --shares, `--max-size` is set to each of those percentages of our default GIF, and compared with gifski and
`gifsicle --lossy` at the size that it reached. random_scenes.py writes scenes that nothing was tuned to.

Set-up (a peer that is not installed is reported as missing):
    apt-get install ffmpeg gifsicle imagemagick && pip install numpy pillow pyvips pyvips-binary
    cargo install gifski && cargo install --locked --path benches/crates-baseline --example crates-baseline \\
        --target-dir "$(mktemp -d)"
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageSequence

import fidelity

VIPS = """import pyvips, sys
raw, w, h, n, fps, out, save = sys.argv[1], *map(int, sys.argv[2:6]), *sys.argv[6:8]
im = pyvips.Image.rawload(raw, w, h * n, 4).copy(interpretation="srgb")
im.set_type(pyvips.GValue.gint_type, "page-height", h)
im.set_type(pyvips.GValue.array_int_type, "delay", [1000 // fps] * n)
import time; start = time.perf_counter()
im.write_to_file(out + save)
print("seconds", time.perf_counter() - start)"""


Command = list[str | int | Path]


@dataclass
class Job:
    raw: Path
    width: int
    height: int
    count: int
    fps: int

    def frames(self) -> NDArray[np.uint8]:
        return np.memmap(self.raw, np.uint8, "r", shape=(self.count, self.height, self.width, 4))

    def pngs(self) -> list[Path]:
        return [self.raw.with_name(f"{i:05}.png") for i in range(self.count)]

    def write_pngs(self) -> None:
        for path, frame in zip(self.pngs(), self.frames()):
            if not path.exists():
                Image.fromarray(frame).save(path, compress_level=1)


@dataclass
class Result:
    name: str
    seconds: float
    size: int
    quality: fidelity.Fidelity | None


def peers(job: Job, kind: str, out: Path) -> dict[str, Command]:
    ffmpeg: Command = [
        "ffmpeg",
        "-v",
        "error",
        "-y",
        "-f",
        "rawvideo",
        "-pix_fmt",
        "rgba",
        "-s",
        f"{job.width}x{job.height}",
        "-r",
        job.fps,
        "-i",
        job.raw,
    ]
    vips: Command = [sys.executable, "-c", VIPS, job.raw, job.width, job.height, job.count, job.fps, out]
    palette = "split[a][b];[a]palettegen[p];[b][p]paletteuse=diff_mode=rectangle:dither="
    gifski: Command = ["gifski", "-q", "-r", job.fps, "-W", job.width, "-H", job.height, "-o", out]
    crates: Command = ["crates-baseline", job.raw, job.width, job.height, job.fps, out]
    pngs = job.pngs()
    commands: dict[str, dict[str, Command]] = {
        "gif": {
            "crates": crates,
            "ffmpeg": [*ffmpeg, "-lavfi", palette + "none", out],
            "ffmpeg-dither": [*ffmpeg, "-lavfi", palette + "sierra2_4a", out],
            "vips-fast": [*vips, "[effort=1,dither=0]"],
            "vips": [*vips, ""],
            "gifski-fast": [*gifski, "--fast", *pngs],
            "gifski-100": [*gifski, "-Q", 100, *pngs],
            "imagemagick": [
                *f"convert -delay 1x{job.fps} -dispose background".split(),
                *pngs,
                *["-coalesce", "-layers", "OptimizePlus", "-layers", "OptimizeTransparency", "+map"],
                out,
            ],
        },
        "png": {
            "crates": crates,
            "ffmpeg-fast": [*ffmpeg, "-compression_level", 1, out / "%05d.png"],
            "ffmpeg": [*ffmpeg, out / "%05d.png"],
        },
        "apng": {"ffmpeg": [*ffmpeg, "-f", "apng", "-plays", 0, out]},
        "webp": {"vips-fast": [*vips, "[lossless,effort=0,Q=0]"], "vips": [*vips, "[lossless]"]},
    }
    return commands[kind]


def stored(animation: ImageFile.ImageFile, job: Job) -> Iterator[tuple[Image.Image, float]]:
    """Yields each stored frame with its duration in milliseconds."""
    decoder = None
    if animation.format == "PNG":  # Pillow and ffmpeg disagree on ffmpeg's own APNGs, which dispose to previous
        command = [
            "ffmpeg",
            "-v",
            "error",
            "-i",
            animation.filename,
            "-vsync",
            "0",
            "-f",
            "rawvideo",
            "-pix_fmt",
            "rgba",
            "-",
        ]
        decoder = subprocess.Popen(command, stdout=subprocess.PIPE)
    for picture in ImageSequence.Iterator(animation):
        picture.load()
        duration = picture.info["duration"]
        if decoder and decoder.stdout:
            picture = Image.frombytes("RGBA", animation.size, decoder.stdout.read(job.width * job.height * 4))
        yield picture, duration


def shown(out: Path, job: Job) -> Iterator[Image.Image]:
    """Yields the picture on screen in the middle of each frame, whichever frames the encoder merged."""
    if out.is_dir():
        yield from (Image.open(p) for p in sorted(out.glob("*.png")))
        return
    with Image.open(out) as animation:
        merged, elapsed, frame = getattr(animation, "n_frames", 1) != job.count, 0.0, 0
        for picture, duration in stored(animation, job):
            elapsed += duration if merged else 1000 / job.fps
            while frame < job.count and (frame + 0.5) * 1000 / job.fps < elapsed:
                frame += 1
                yield picture


def measure(name: str, command: Command, out: Path, job: Job, runs: int) -> Result:
    times: list[float] = []
    while len(times) < runs and sum(times) < 3:
        if out.is_dir():
            shutil.rmtree(out)
        out.unlink(missing_ok=True)
        if not out.suffix:
            out.mkdir()
        start = time.perf_counter()
        said = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout
        wall = time.perf_counter() - start
        times.append(float(said.split()[1]) if name.startswith("vips") else wall)  # Python's start is not libvips's
    size = sum(p.stat().st_size for p in out.iterdir()) if out.is_dir() else out.stat().st_size
    return Result(name, statistics.median(times), size, fidelity.measure(shown(out, job), job.frames()))


def measure_peers(job: Job, kind: str, folder: Path, runs: int, only: list[str] | None) -> list[Result]:
    out, results = folder / ("peer" if kind == "png" else f"peer.{kind}"), []
    for name, command in peers(job, kind, out).items():
        if only and name not in only:
            continue
        if not shutil.which(str(command[0])):
            print(f"  {name}: missing")
            continue
        if name.startswith(("gifski", "imagemagick")):
            job.write_pngs()
        results.append(measure(name, command, out, job, runs))
        if kind == "gif" and name == "ffmpeg" and (not only or "gifsicle" in only):
            source = out.rename(folder / "source.gif")
            results.append(measure("ffmpeg+gifsicle-O3", ["gifsicle", "-O3", "-j2", source, "-o", out], out, job, 1))
            results[-1].seconds += results[-2].seconds
    return results


def job_for(scene: Path, raw: Path) -> Job:
    spec = tomllib.loads(scene.read_text())
    width, height = (side * spec.get("zoom", 1) for side in spec["size"])
    return Job(raw, width, height, raw.stat().st_size // (width * height * 4), spec.get("fps", 30))


def at_size(name: str, command_for: Callable[[int], Command], levels: list[int], size: int, job: Job) -> Result:
    """A peer's file for the highest of its quality `levels` that is no smaller than `size`; else its largest."""
    out = job.raw.with_name("peer.gif")
    low, high = 0, len(levels) - 1
    while low < high:
        middle = (low + high) // 2
        subprocess.run(list(map(str, command_for(levels[middle]))), check=True, stderr=subprocess.DEVNULL)
        low, high = (low, middle) if out.stat().st_size >= size else (middle + 1, high)
    return measure(f"{name} {levels[low]}", command_for(levels[low]), out, job, 1)


def compare_lossy(render: Command, default: Path, job: Job, share: int, runs: int) -> list[Result]:
    """Ours under a limit, then the lossy peers at no less than the size that it reached, then gifski's speed."""
    ours, out = default.with_name("fitted.gif"), default.with_name("peer.gif")
    limit = default.stat().st_size * share // 100
    fitted = measure(f"--max-size {share}%", [*render, "--max-size", limit, "-o", ours], ours, job, runs)
    job.write_pngs()
    gifski: Command = ["gifski", "-q", "-r", job.fps, "-W", job.width, "-H", job.height, "-o", out, *job.pngs()]
    gifsicle: Command = ["gifsicle", "-O3", "-j2", default, "-o", out]
    return [
        fitted,
        at_size("gifski -Q", lambda level: [*gifski, "-Q", level], list(range(10, 101, 2)), fitted.size, job),
        at_size("gifsicle --lossy", lambda n: [*gifsicle, f"--lossy={n}"], list(range(256, 0, -2)), fitted.size, job),
        measure("gifski-fast", [*gifski, "--fast"], out, job, runs),
    ]


def compare(args: argparse.Namespace, scene: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        render: Command = [args.binary, "--quiet", "render", scene]
        subprocess.run(list(map(str, [*render, "--format", "rgba", "-o", folder / "frames.rgba"])), check=True)
        job = job_for(scene, folder / "frames.rgba")
        out = folder / ("ours" if args.format == "png" else f"ours.{args.format}")
        ours = measure("spriteanim", [*render, "-o", f"{out}/" if args.format == "png" else out], out, job, args.runs)
        show([ours, *([] if args.shares else measure_peers(job, args.format, folder, args.runs, args.peers))])
        for share in args.shares:
            show(compare_lossy(render, out, job, share, args.runs))


def show(results: list[Result]) -> None:
    first = results[0]
    for r in results:
        speed = f"{r.seconds:8.3f} s {r.seconds / first.seconds:6.1f}x"
        size = f"{r.size:12,} B {r.size / first.size:6.3f}x"
        print(f"  {r.name:22}{speed}{size}  {r.quality or 'frames are missing'}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("scenes", nargs="+", type=Path)
    parser.add_argument("--format", default="gif", choices=["gif", "png", "apng", "webp"])
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--peers", type=lambda names: names.split(","))
    parser.add_argument("--shares", type=lambda shares: [int(share) for share in shares.split(",")], default=[])
    arguments = parser.parse_args()
    for path in arguments.scenes:
        print(path.stem, flush=True)
        compare(arguments, path)
