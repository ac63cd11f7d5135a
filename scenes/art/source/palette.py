"""The palette. Each colour has a one-character name, which pixel maps and procedures both use."""

# Ramps run from dark to light: shadows lean to violet, lights to yellow.
RAMPS = {
    "ink": ("k", "1a1428"),
    "dusk": ("123456", "231e44 332e5e 4a4580 6f68a8 968cc4 c4b0d8"),
    "stone": ("stuvw", "4a5274 7180a6 a3b4d2 d5e0f0 fffaf0"),
    "blue": ("abcde", "28408f 3470c8 55a4e6 86c8f0 b8e4f2"),
    "green": ("fghijl", "173a48 1f5a54 2f8456 5cb350 a3d95c e0f28f"),
    "haze": ("mno", "38787c 549a98 84bcb4"),
    "red": ("EFGH", "5e1f45 a12c4c e0484a f58870"),
    "gold": ("xXyzZ", "b4502e e6782e f7a63e ffd45e fff0b8"),
    "cream": ("TS", "eeac90 ffdab8"),
    "earth": ("ABCD", "3f2638 643840 925640 c48a58"),
    "pink": ("MNPQ", "5c2c7c 9c44a4 e46cb4 ffb4d0"),
}

COLOURS = {
    name: (*bytes.fromhex(code), 255)
    for names, codes in RAMPS.values()
    for name, code in zip(names, codes.split(), strict=True)
}
