"""English words that say something about a place name beside them."""

from enum import IntEnum


class Cue(IntEnum):
    NONE = 0
    IN = 1
    TOWARDS = 2
    OF = 3
    THE = 4
    AND = 5
    QUALIFIER = 6
    KIND = 7
    BUILDING = 8
    ORGANISATION = 9
    TITLE = 10
    CALENDAR = 11
    EVENT = 12
    COMMA = 13
    HASH = 14
    AT = 15
    STOP = 16
    POSSESSIVE = 17
    HYPHEN = 18
    DOT = 19


_WORDS = {
    Cue.IN: "in near across outside throughout around inside nr",
    Cue.TOWARDS: """at from to into for over on off towards toward hit hits strikes struck rocks
        shakes reaches visit visiting leaving between""",
    Cue.OF: "of",
    Cue.THE: "the",
    Cue.AND: "and or & /",
    # Vague qualifiers (Wallgrün et al. 2014, §3.2).
    Cue.QUALIFIER: """north south east west northern southern eastern western northeast northwest
        southeast southwest northeastern northwestern southeastern southwestern central upper lower
        downtown uptown greater inner outer rural coastal mid middle""",
    # Nouns for a kind of place.
    Cue.KIND: """city town village county parish borough township district province state region
        territory municipality prefecture governorate republic kingdom island islands isle river
        lake creek bay gulf sea ocean coast beach valley canyon mount mt mountain mountains hill
        hills peninsula desert forest falls harbor harbour area""",
    Cue.BUILDING: """street st road rd avenue ave boulevard blvd lane drive highway hwy bridge
        tunnel square plaza park airport station stadium arena hospital university college school
        campus church cathedral temple mosque museum library hotel mall center centre tower hall
        building palace castle prison jail camp dam market""",
    Cue.ORGANISATION: """police pd times post news daily herald tribune journal gazette army navy
        military forces troops government govt officials embassy ministry fc united department dept
        council bank inc airlines team""",
    Cue.TITLE: "mr mrs ms dr sir gov sen rep president governor mayor senator officer by via",
    Cue.CALENDAR: """monday tuesday wednesday thursday friday saturday sunday january february march
        april may june july august september october november december jan feb mar apr jun jul aug
        sep sept oct nov dec""",
    Cue.EVENT: """earthquake quake flood floods flooding fire fires wildfire wildfires tornado storm
        hurricane cyclone protest protests protesters riot riots outbreak crisis attack shooting""",
    Cue.COMMA: ",",
    Cue.HASH: "#",
    Cue.AT: "@",
    Cue.STOP: '! ? : … | " “ ”',
    Cue.DOT: ".",
    Cue.POSSESSIVE: "'s ’s",
    Cue.HYPHEN: "- – —",
}
CUES = {word: cue for cue, words in _WORDS.items() for word in words.split()}
