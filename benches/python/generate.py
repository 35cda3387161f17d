"""Seeded inputs for the contest puzzles.

`python3 generate.py NAME SCALE` prints one. At scale 1 it has the usual contest size, and at 10 ten
times as much text.
"""

import itertools
import random
import string
import sys
from collections.abc import Callable

RANDOM = random.Random(1)


def side(usual: int, scale: int) -> int:
    return round(usual * float(scale**0.5))


def burrow(_scale: int) -> list[str]:
    rows = ["#".join(row) for row in ("CADB", "DCBA", "DBAC", "BADC")]
    below = [f"  #{row}#" for row in rows[1:]]
    return ["#" * 13, "#" + "." * 11 + "#", f"###{rows[0]}###", *below, "  " + "#" * 9]


def lift(_scale: int) -> list[str]:
    return [
        "Floor one has a tin generator, a tin chip, a zinc generator and a zinc chip.",
        "Floor two: a lead generator, a gold generator, a gold chip, iron generator, iron chip.",
        "Floor three has a lead chip.",
        "Floor four is bare.",
    ]


def vault(scale: int) -> list[str]:
    """A maze without loops. A door stands only where its key can be fetched first."""
    size = side(40, scale) * 2 + 1
    grid = [["#"] * size for _ in range(size)]
    entrance = (size // 2 | 1, size // 2 | 1)
    grid[entrance[0]][entrance[1]] = "@"
    stack, carved = [entrance], []
    while stack:
        # Now and then it digs on from an earlier cell, which makes side passages.
        index = RANDOM.randrange(len(stack)) if RANDOM.random() < 0.01 else -1
        r, c = stack.pop(index)
        near = [(r - 2, c), (r + 2, c), (r, c - 2), (r, c + 2)]
        solid = [(y, x) for y, x in near if 0 < y < size and 0 < x < size and grid[y][x] == "#"]
        if solid:
            y, x = RANDOM.choice(solid)
            grid[y][x] = grid[(r + y) // 2][(c + x) // 2] = "."
            stack += [(r, c), (y, x)]
            carved.append((y, x))
    places = sorted(RANDOM.sample(range(len(carved)), 52))
    for i, place in enumerate(places):
        r, c = carved[place]
        grid[r][c] = (string.ascii_uppercase if i % 2 else string.ascii_lowercase)[i // 2]
    return ["".join(row) for row in grid]


def cart(scale: int) -> list[str]:
    size = side(141, scale)
    return ["".join(RANDOM.choices("123456789", k=size)) for _ in range(size)]


def valves(scale: int) -> list[str]:
    """Fifteen valves that work, joined by passages of broken ones."""
    pairs = itertools.product(string.ascii_uppercase, repeat=2)
    names = ["".join(pair) for pair in pairs][: 60 * scale]
    links = [(i, RANDOM.randrange(max(0, i - 4), i)) for i in range(1, 16)]
    links += [(i, RANDOM.choice([j for j in range(16) if j != i])) for i in range(0, 16, 2)]
    passages = [[a] for a, _ in links]
    for i in range(16, len(names)):
        passages[i % len(links)].append(i)
    tunnels: list[list[str]] = [[] for _ in names]
    for passage, (_, end) in zip(passages, links):
        for a, b in itertools.pairwise([*passage, end]):
            tunnels[a].append(names[b])
            tunnels[b].append(names[a])
    rates = [0, *RANDOM.sample(range(3, 26), 15)] + [0] * len(names)
    return [
        f"Valve {name} has flow rate={rate}; tunnels lead to valves {', '.join(others)}"
        for name, rate, others in zip(names, rates, tunnels)
    ]


def word_ladder(scale: int) -> list[str]:
    """Each word is an earlier one with a letter changed, so that there is always a ladder."""
    words, seen = ["stone"], {"stone"}
    while len(words) < 5000 * scale:
        word, i = RANDOM.choice(words[-50:]), RANDOM.randrange(5)
        new = word[:i] + RANDOM.choice(string.ascii_lowercase) + word[i + 1 :]
        if new not in seen:
            seen.add(new)
            words.append(new)
    return [f"{words[0]} {words[-1]}", *sorted(words)]


def storms(scale: int) -> list[str]:
    height, width = side(25, scale), side(120, scale)
    signs = ["<>." if c in (0, width - 1) else "<><><>^v^v^v." for c in range(width)]
    rows = ["#" + "".join(map(RANDOM.choice, signs)) + "#" for _ in range(height)]
    return ["#." + "#" * width, *rows, "#" * width + ".#"]


GENERATORS: dict[str, Callable[[int], list[str]]] = {
    "burrow": burrow,
    "lift": lift,
    "vault": vault,
    "cart": cart,
    "valves": valves,
    "word-ladder": word_ladder,
    "storms": storms,
}

if __name__ == "__main__":
    print("\n".join(GENERATORS[sys.argv[1]](int(sys.argv[2]))))
