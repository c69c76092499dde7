"""A made-up dump as large as allCountries, varied from real rows.

The real rows come first, unchanged. Each copy lies in its original's division, and is mostly a
stream, hill, hotel, farm or hamlet. Like the real ones, many bear a famous name.
"""

import random
import zipfile
from itertools import accumulate

KINDS = [
    # Class, code, share, and the name's pattern when it has a generic word.
    ("P", "PPL", 33, "New {}"),
    ("P", "PPLL", 3, "{} Heights"),
    ("H", "STM", 11, "{} River"),
    ("H", "STMI", 4, "{} Creek"),
    ("H", "LK", 4, "Lake {}"),
    ("T", "MT", 4, "Mount {}"),
    ("T", "HLL", 7, "{} Hill"),
    ("T", "ISL", 2, "{} Island"),
    ("S", "HTL", 6, "Hotel {}"),
    ("S", "FRM", 6, "{} Farm"),
    ("S", "SCH", 5, "{} Elementary School"),
    ("S", "CH", 4, "First Baptist Church of {}"),
    ("L", "PRK", 2, "{} Park"),
    ("L", "LCTY", 4, "{} Flats"),
    ("A", "ADM3", 2, "Township of {}"),
    ("A", "ADM4", 3, "Gemeinde {}"),
]
FIRST_ID = 20_000_000


def write_dump(source, target, size):
    with zipfile.ZipFile(source) as archive:
        lines = archive.read(archive.namelist()[0]).decode().removesuffix("\n").split("\n")
    rows = [line.split("\t") for line in lines]
    names = [row[1] for row in rows]
    by_fame = list(accumulate(int(row[14] or 0) ** 0.6 for row in rows))
    chance = random.Random(1)
    with (
        zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("allCountries.txt", "w", force_zip64=True) as out,
    ):
        out.write("\n".join([*lines, ""]).encode())
        for start in range(len(rows), size, len(rows)):
            count = min(len(rows), size - start)
            kinds = chance.choices(KINDS, [kind[2] for kind in KINDS], k=count)
            famous = chance.choices(names, cum_weights=by_fame, k=count // 10 + 1)
            made = [
                _vary(rows[n], FIRST_ID + start + n, kind, names, famous[n // 10], chance)
                for n, kind in enumerate(kinds)
            ]
            out.write("".join(made).encode())


def _vary(row, number, kind, names, famous, chance):
    feature_class, code, _, pattern = kind
    name, draw = row[1], chance.random()
    if draw < 0.02:
        name = famous
    elif draw < 0.06:
        name = pattern.format(famous)
    elif 0.14 < draw < 0.35:
        name = pattern.format(name)
    elif draw >= 0.35:
        name = name[: len(name) // 2 + 1] + chance.choice(names)[-6:]
        name = pattern.format(name) if draw > 0.75 else name
    alternates = ""
    if row[3] and chance.random() < 0.6:
        tail = name[-3:] + str(number % 97)
        alternates = f"{tail},".join(row[3].split(",", 4)[:4]) + tail
    lat = min(max(float(row[4]) + draw - 0.5, -90), 90)
    people = chance.randrange(500) if code == "PPL" and number % 10 == 0 else 0
    cells = [str(number), name, name, alternates, f"{lat:.5f}", row[5], feature_class, code]
    return "\t".join([*cells, *row[8:14], str(people), *row[15:]]) + "\n"
