"""The script that a researcher would write, with a reservoir for each keyword: FILE KEYWORD..."""

import gzip
import json
import random
import re
import sys


def sample(path: str, *words: str) -> dict[str, list[dict]]:
    keyword = re.compile(rf"\b({'|'.join(words)})\b", re.IGNORECASE)
    required = re.compile(r"\bthe\b", re.IGNORECASE)
    seen, kept = dict.fromkeys(words, 0), {word: [] for word in words}
    with (gzip.open if path.endswith(".gz") else open)(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            post = json.loads(line)
            match = keyword.search(post["text"])
            if match and required.search(post["text"]) and "retweeted_status" not in post:
                word = match[1].lower()
                seen[word] += 1
                if seen[word] <= 500:
                    kept[word].append(post)
                elif (place := random.randrange(seen[word])) < 500:
                    kept[word][place] = post
    return kept


sample(*sys.argv[1:])
