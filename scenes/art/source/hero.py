"""The hero, a fox with a cloak and a sword: parts posed frame by frame, as three layers and as their stack."""

import math
from typing import NamedTuple

from pixels import Art, Point, ellipse, extend, line, outline, parse, parse_strip, recolour, save, shift

HEAD = parse("""
    .B.......B......
    .BB......BB.....
    .XTB.....xXB....
    .XSTX...xxXX....
    .XSSXyyyyyXX....
    .XXXyyzzzyyyX...
    .xXXXyyyyyyyy...
    xXXXXXwkyyyky...
    .xXXXXkkyyykyy..
    SwXXXXkkXXyyyyyA
    .SwwwXXXwwwwwwwA
    TSSwwwwwwCwwwS..
    ..TTSSSSSSCCS...
""")
FACES = {
    "open": {},
    "fierce": shift(parse("kkyyyyyk .Xkkyyky .Xwkyyky .XkkXXyy"), 5, 6),
}
TORSO = parse("""
    ..FGGG..
    .FGGGGG.
    FFGGGGGG
    FFGGHHGG
    FFGGGHGG
    FFFGGGGF
    AABBBzyB
    FFGGGGGF
    FFGG.FGG
""")
FREE_ARM = parse("HG Xy Xy Sw")
COLLAR = parse("""
    bcccccbbz
    abbbba...
    aba......
""")
CLOAKS = parse_strip("""
    ........bcc ........bcc ........bcc ........bcc
    .......bcbb ......bccbb .......bcbb .......bcbb
    ......bcbba .....bcbbba .....bccbba ......bcbba
    .....bcbbaa ....bcbbbaa ....bcbbbaa ......cbbaa
    .....cbbaba ....zbbbaba ....zbbbaba .....bcbaba
    .....zbbaba .....zzbaba .....zzbaba .....zbbaba
    ......zzyba .......zyyy .......zyba ......zzyba
    .........yy ........... .........yy .........yy
""")
FLYING_CLOAKS = parse_strip("""
    .zcc....bcc ........bcc .....cccbcc ...cccc.bcc
    .zbbcccccbb ..zc..cccbb ...ccbbbcbb .zcbbbbccbb
    ..zbbbbbbba .zbbccbbbba .zcbbbbbbba .zbbaabbbba
    ..zaabbbaaa ..zbbbbbaaa .zbbbaabaaa ..zabbaaaaa
    ...ybaaabba ...zaaaabba ..zaabbabba ...ybbbbbba
    ....yybbbaa ....ybbbbaa ...yyybbbaa ....yyyybaa
    ......yyyaa .....yyyyaa ......yyyaa ........yaa
""")
TAILS = parse_strip("""
    w.......... ........... ...........
    ww......... ........... ...........
    wwwy....... ww......... ...........
    Swwyyy..... wwwwyy..... ....yyy....
    SwSXyyyyXXX .SwwXyyyXXX wwwwyyyyXXX
    .SXXXXXXXxx .SSXXXXXXxx .SwwXXXXXxx
    ..xxXXXxx.. ..SxxXXxx.. ..SSxXXxx..
    ...xxxx.... ....xxx.... ....xxx....
""")
# Each sword is drawn around its grip, at (12, 12).
SWORDS = {
    "guard": shift(
        parse("""
            .........ww
            ........wvu
            .......wvu.
            ......wvu..
            ..z..wvu...
            ..zzwvu....
            ...zyu.....
            ..B.yy.....
            .B...X.....
            y..........
        """),
        10,
        5,
    ),
    "raised": shift(parse("..w.. .wwu. " + ".wvu. " * 7 + "zzzyX ..B.. ..B.. ..B.. ..y.."), 10, 2),
    "level": shift(parse("...z........ ...zwwwwwww. yBBzvvvvvvww ...yuuuuuuu. ...X........"), 10, 10),
    "low": shift(parse("y....z... .B..zz... ..Bzyw... ..yyuvw.. ..X..uvw. ......uvw .......uw"), 10, 10),
}


class Pose(NamedTuple):
    body: Point  # Offset of everything above the hips.
    near_foot: Point  # Offset from under the hip.
    far_foot: Point
    hand: Point
    sword: str
    cloak: Art
    tail: int
    head: Point = (0, 0)  # Offset from the body.
    face: str = "open"
    slash: tuple[int, int, float] | None = None  # First angle, last angle, greatest thickness.


IDLE = [
    Pose((0, 0), (-2, 0), (2, 0), (22, 22), "guard", CLOAKS[0], 0),
    Pose((0, 1), (-2, 0), (2, 0), (22, 22), "guard", CLOAKS[1], 0),
    Pose((0, 1), (-2, 0), (2, 0), (22, 23), "guard", CLOAKS[2], 1),
    Pose((0, 0), (-2, 0), (2, 0), (22, 23), "guard", CLOAKS[3], 1, head=(0, 1)),
]
STRIDE = [(4, 0), (2, 0), (0, 0), (-2, 0), (-4, 0), (-4, -2), (0, -2), (3, -1)]
WALK = [
    Pose(
        body=(0, bob),
        near_foot=STRIDE[i],
        far_foot=STRIDE[i - 4],
        hand=(21 + (i in (3, 4, 5, 6)), 22 + bob),
        sword="guard",
        cloak=FLYING_CLOAKS[i % 4],
        tail=(1, 1, 2, 2)[i % 4],
    )
    for i, bob in enumerate([0, 1, 0, -1] * 2)
]
ATTACK = [
    Pose((-1, 1), (-3, 0), (2, 0), (6, 18), "raised", CLOAKS[3], 1, face="fierce"),
    Pose((-1, 2), (-4, 0), (3, 0), (4, 15), "raised", CLOAKS[0], 0, (-1, 0), "fierce"),
    Pose((1, 1), (-4, 0), (4, 0), (21, 21), "level", FLYING_CLOAKS[0], 0, (0, 0), "fierce", (-135, 14, 5)),
    Pose((2, 2), (-4, 0), (5, 0), (23, 24), "low", FLYING_CLOAKS[2], 1, (0, 0), "fierce", (-55, 44, 3)),
    Pose((1, 1), (-3, 0), (3, 0), (22, 24), "low", CLOAKS[1], 2),
]
SEQUENCES = {
    "idle": "row = 0, fps = 5",
    "walk": "row = 1, fps = 15",
    "attack": 'row = 2, hold = ["100ms", "100ms", "100ms", "100ms", "200ms"], loop = false',
}


def leg(hip: int, pose: Pose, foot: Point) -> Art:
    ankle = (hip + foot[0], 29 + foot[1])
    art: Art = {}
    for x, y in line((hip + pose.body[0], 24 + pose.body[1]), ankle):
        art |= {(x, y): "X", (x + 1, y): "y", (x + 1, y - 1): "y"}
    return outline(art | shift(parse("DD. CCD BCC"), ankle[0], ankle[1] - 1))


def arm(pose: Pose) -> Art:
    """The sword arm. It passes in front of the cloak only to wind up."""
    shoulder = ((13 if pose.sword == "raised" else 19) + pose.body[0], 19 + pose.body[1])
    art: Art = {}
    for x, y in line(shoulder, pose.hand):
        art |= {(x, y + 1): "X", (x, y): "y"}
    return outline(art | paw(pose))


def paw(pose: Pose) -> Art:
    return shift(parse("ww SS"), pose.hand[0] - 1, pose.hand[1])


def slash(first: int, last: int, thickness: float) -> Art:
    """A crescent that thickens towards the blade."""
    art = {}
    for x, y in ellipse(17, 17, 15, 17, "w"):
        u, v = (x + 0.5 - 17) / 15, (y + 0.5 - 17) / 17
        along = (math.degrees(math.atan2(v, u)) - first) / (last - first)
        depth = (1 - math.hypot(u, v)) * 15
        if 0 <= along <= 1 and depth < (width := 0.7 + thickness * along):
            art[x, y] = "w" if depth < width * 0.55 else "e" if depth < width * 0.8 else "d"
    return art


def layers(pose: Pose) -> tuple[Art, Art, Art]:
    """Body, cloak and sword, in stacking order. The body is whole without the others."""
    dx, dy = pose.body
    head = shift(outline(HEAD | FACES[pose.face]), 9 + dx + pose.head[0], 3 + dy + pose.head[1])
    trunk = recolour(leg(15, pose, pose.far_foot), "yXDCB", "XxCBA") | leg(14, pose, pose.near_foot)
    trunk |= shift(outline(TORSO), 12 + dx, 15 + dy)
    tail = shift(outline(TAILS[pose.tail]), 2 + dx, 20 + min(dy, 1))
    winding = pose.sword == "raised"
    front = arm(pose) | head if winding else head
    swing = -round(pose.near_foot[0] / 4)
    free_arm = {} if winding else shift(outline(FREE_ARM, "E"), 13 + dx + swing, 19 + dy)
    trunk |= {p: c for p, c in free_arm.items() if trunk.get(p) != "k"}
    trunk |= {p: c for p, c in arm(pose).items() if trunk.get(p, "k") == "k"}
    body = tail | trunk | front | paw(pose)

    cloth = outline(shift(pose.cloak, 2 + dx, 15 + dy) | shift(COLLAR, 11 + dx, 17 + dy))
    cloak = {p: c for p, c in cloth.items() if p not in front}

    blade = shift(outline(SWORDS[pose.sword]), pose.hand[0] - 12, pose.hand[1] - 12) | paw(pose)
    arc = slash(*pose.slash) if pose.slash else {}
    return body, cloak, {p: c for p, c in arc.items() if p not in head} | blade


def draw() -> None:
    rows = [[layers(pose) for pose in poses] for poses in (IDLE, WALK, ATTACK)]
    save("hero", (32, 32), [[body | cloak | sword for body, cloak, sword in row] for row in rows], SEQUENCES)
    for index, name in enumerate(("body", "cloak", "sword")):
        save(f"hero-{name}", (32, 32), [[frame[index] for frame in row] for row in rows])
        extend(f"hero-{name}", "hero")
