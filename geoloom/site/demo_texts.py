"""Made-up messages, with the spans that simulated workers mark in brackets."""

import re
from typing import Any

from corpus.text.records import Span

# All five workers agree. Simulated experts then geocode the first ones.
AGREED = [
    "Cellars are flooding again all over [Springfield] tonight",
    "Power is back in most of [Portland] after the storm",
    "Schools in [Birmingham] stay shut until the water drops",
    "Long queues for the measles jab in [Cambridge] this morning",
    "Felt the earthquake all the way up here in [Santiago], lamps still swinging",
    "The flood closed both bridges in [Cork]. Stay home if you can",
    "La [calle del Molino Viejo] está inundada, no se puede pasar. #[Murcia]",
    "El agua llega a las rodillas en la [avenida de los Naranjos Altos], [Murcia]",
    "Reparten agua potable en la [plaza del Pozo Azul] de [Murcia] tras la inundación",
    "Sin luz en [Sevilla] ni en [Málaga] por el temporal",
    "Smoke from the fire has reached [Sydney] and [Melbourne]",
    "Dengue cases double in [Manila], says the health office #[Philippines]",
    "Thousands join the protest in [Nairobi] despite the rain",
    "🔥🔥 Warehouse fire near [Marseille], the motorway is closed",
    "The tornado siren just went off in [Paris], [Texas]. Heading for the cellar",
    "Volunteers from [New Orleans] are driving boats to [Houston] for the flood",
    "Cortan la [calle del Molino Viejo] de [Murcia] por la inundación",
    "Small earthquake woke the whole street #[Tokyo]",
    "Thinking of everyone hit by the flood #prayfor[jakarta]",
    "No trains between [Leeds] and [York] because of the flood",
    "Flu has emptied half our office in [Toronto]",
    "Fire crews from [Oregon] arrive in [Napa] to help",
    "زلزال خفيف في [القاهرة] اليوم",
    "Malaria nets handed out in [Lagos] today, more coming to the rest of [Nigeria]",
    "Subway stations under water in [New York] after the flood",
    "This flu is the worst. Three days in bed and counting",
    "The new album is pure fire 🔥",
    "My inbox is a flood of newsletters I never asked for",
    "The toddler staged a protest over broccoli",
]

# Invented streets, which no gazetteer has, so the simulated experts draw them.
DRAWN: dict[str, dict[str, Any]] = {
    "calle del Molino Viejo": {
        "type": "LineString",
        "coordinates": [[-1.1362, 37.9841], [-1.1321, 37.9852], [-1.1279, 37.9849]],
    },
    "avenida de los Naranjos Altos": {
        "type": "LineString",
        "coordinates": [[-1.1241, 37.9789], [-1.1202, 37.9833], [-1.1151, 37.9868]],
    },
    "plaza del Pozo Azul": {
        "type": "Polygon",
        "coordinates": [
            [
                [-1.129, 37.992],
                [-1.128, 37.992],
                [-1.128, 37.993],
                [-1.129, 37.993],
                [-1.129, 37.992],
            ]
        ],
    },
}

# One worker of five marks the name, so these are accepted without it, for Review to find.
OVERLOOKED = [
    "cant believe the flood reached [rotterdam] already",
    "no power since the earthquake, anyone else in [lisbon]",
    "qué miedo la inundación de anoche en [zaragoza]",
]

# Each reading with the number of workers who gave it. None has a majority.
DISPUTED = [
    {
        "Flood warning for [Los Angeles] until noon": 5,
        "Flood warning for [Los] [Angeles] until noon": 2,
        "Flood warning for Los Angeles until noon": 2,
    },
    {
        "Measles outbreak in upper [Manhattan], officials warn": 5,
        "Measles outbreak in [upper Manhattan], officials warn": 4,
    },
    {"The [Chicago] Fire signed a new keeper": 4, "The Chicago Fire signed a new keeper": 5},
    {
        "Tornado damage in [Athens], [Georgia] is worse than feared": 4,
        "Tornado damage in [Athens, Georgia] is worse than feared": 3,
        "Tornado damage in Athens, Georgia is worse than feared": 2,
    },
    {
        "[Haiti]'s hospitals brace for dengue season": 5,
        "Haiti's hospitals brace for dengue season": 4,
    },
    {
        "Flood watch now covers only the [south shore]": 4,
        "Flood watch now covers only the south shore": 5,
    },
]

# One answer short of a decision: whoever tags these in the demo moves them on.
NEARLY_TAGGED = [
    "Sandbags are free at the town hall in [Oxford] before the flood peaks",
    "The fire is out, but [San Francisco] still smells of smoke",
    "Aftershocks of the earthquake keep [Kathmandu] awake #[Nepal]",
    "Got my flu shot and a lollipop",
]

UNTAGGED = [
    "River levels in Glasgow are the highest since the flood of my childhood",
    "Protest march from the harbour to the centre of Rio de Janeiro at five",
    "今日東京で地震がありました",
    "Buscan voluntarios para limpiar Paiporta después de la inundación",
    "Anyone else feel that earthquake or was it a lorry",
    "Send blankets after the flood #PrayForSerbiaAndBosnia",
    "Fire drill number three this week. Productivity is soaring",
]

KEYWORDS = (
    "flood",
    "inundación",
    "fire",
    "earthquake",
    "tornado",
    "dengue",
    "malaria",
    "measles",
    "flu",
    "protest",
)


def plain(marked: str) -> str:
    return re.sub(r"[][]", "", marked)


def spans(marked: str) -> list[Span]:
    found = enumerate(re.finditer(r"\[.*?\]", marked))
    return [(match.start() - 2 * n, match.end() - 2 * n - 2) for n, match in found]
