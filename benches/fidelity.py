"""Measures how far the pictures that a file shows are from the frames that were drawn."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

BLOCK = 4
BLURRED_FRAMES = 8


@dataclass
class Fidelity:
    """Errors are mean squared errors of a channel."""

    mean: float = 0
    blurred: float = 0  # after a 3x3 blur, which credits dithering
    worst_frame: float = 0
    worst_block: float = 0
    worst_flat: int = 0  # the most levels that a channel is off in a block that was drawn in one colour
    flickers: int = 0  # pixels that changed in the file while they were still in the scene

    def __str__(self) -> str:
        if not self.mean:
            return "exact"
        return (
            f"{psnr(self.mean):.1f} dB, blurred {psnr(self.blurred):.1f}, worst frame {psnr(self.worst_frame):.1f},"
            f" worst block {psnr(self.worst_block):.1f}; flat off by {self.worst_flat}; {self.flickers} flicker"
        )


def psnr(error: float) -> float:
    return float(10 * np.log10(255**2 / error)) if error else float("inf")


def flattened(picture: Image.Image) -> Image.Image:
    """Over magenta, so that a wrong alpha counts."""
    return Image.alpha_composite(Image.new("RGBA", picture.size, "#f0f"), picture.convert("RGBA"))


def blocks(plane: NDArray[np.integer]) -> list[NDArray[np.integer]]:
    """For each place in a block, that pixel of every whole block."""
    height, width = (side // BLOCK * BLOCK for side in plane.shape[:2])
    return [plane[y:height:BLOCK, x:width:BLOCK] for y in range(BLOCK) for x in range(BLOCK)]


def measure(shown: Iterable[Image.Image], drawn: NDArray[np.uint8]) -> Fidelity | None:
    """Looks at every frame. `None` if some are missing."""
    result = Fidelity()
    errors, blurred_errors = [], []
    before = None
    for number, picture in enumerate(shown):
        pictures = flattened(picture), flattened(Image.fromarray(drawn[number]))
        actual, expected = (np.asarray(each) for each in pictures)
        actual_words, expected_words = (each.view(np.uint32)[..., 0] for each in (actual, expected))
        if before:
            result.flickers += int(np.count_nonzero((expected_words == before[1]) & (actual_words != before[0])))
        before = actual_words, expected_words
        if np.array_equal(actual_words, expected_words):
            errors.append(0.0)
            continue

        off = [np.abs(actual[..., channel].astype(np.int32) - expected[..., channel]) for channel in range(3)]
        squared = off[0] ** 2 + off[1] ** 2 + off[2] ** 2
        errors.append(float(squared.mean()) / 3)
        result.worst_block = max(result.worst_block, np.max(sum(blocks(squared)), initial=0) / (3 * BLOCK**2))
        first, *others = blocks(expected_words)
        is_flat = np.logical_and.reduce([other == first for other in others])
        furthest = np.maximum.reduce(blocks(np.maximum.reduce(off)))
        result.worst_flat = max(result.worst_flat, int(np.max(furthest[is_flat], initial=0)))
        if number % max(1, len(drawn) // BLURRED_FRAMES) == 0:
            a, b = (np.asarray(each.convert("RGB").filter(ImageFilter.BoxBlur(1)), np.float32) for each in pictures)
            blurred_errors.append(float(np.mean((a - b) ** 2)))
    if len(errors) != len(drawn):
        return None
    result.mean = float(np.mean(errors))
    result.worst_frame = max(errors)
    result.blurred = float(np.mean(blurred_errors or [0]))
    return result
