import gzip
import json
import random
from collections import Counter
from itertools import combinations

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

from corpus.base.errors import Refusal
from corpus.base.home import home
from corpus.ingest.sampler.design import make_design
from corpus.ingest.sampler.keywords import Matcher
from corpus.ingest.sampler.picks import pick
from corpus.ingest.sampler.quotas import Pool
from corpus.ingest.samples import sample_job
from corpus.jobs import queue
from corpus.models import Project
from corpus.readers import shards
from corpus.text.records import Record
from tests.sources.files import event, jsonl, status, table, tweet, write
from tests.support.projects import api_client, run_jobs


@pytest.mark.parametrize(
    ("keyword", "text", "matches"),
    [
        ("flu", "The FLU!", True),
        ("flu", "#flu season", True),
        ("flu", "influenza and flue and flu2", False),
        ("flu", "@flu http://example.org/flu", False),
        ("#flu", "flu season", False),
        ("#flu", "bad #Flu", True),
        ("forest fire", "a Forest\n fire", True),
        ("séisme", "SE\u0301ISME à Nice", True),
        ("istanbul", "İSTANBUL", True),
        ("пожар", "пожарный", False),
        ("زلزال", "#زلزال في القاهرة", True),
        ("बाढ", "बाढ़ी", False),
        ("地震", "今日東京で地震がhttp://t.co/x", True),
        ("covid", "新型covidの", True),
        ("fire", "🔥fire🔥", True),
        ("سيول", "#سيول_الاردن اليوم", True),
        ("storm surge", "#storm_surge", True),
        ("flood*", "#Flooding today", True),
        ("flood", "The flooding and the floods are getting worse", False),
        ("flood*", "antiflood wall", False),
        ("flood* warn*", "floods warning", True),
        ('"storm surge"', "a Storm  surge", True),
        ('"storm surge"', "surge of the storm", False),
    ],
)
def test_keywords_match_whole_words_in_any_script(keyword, text, matches):
    assert bool(Matcher([keyword]).match(text)) == matches


@pytest.mark.parametrize(
    ("lang", "keyword", "text", "other"),
    [
        ("ru", "наводнение", "после наводнения", "наводчик"),
        ("ru", "лесной пожар", "из-за лесного пожара", "лесной пожарный"),
        ("ar", "سيول", "تحذير من السيول", "سيولة"),
        ("ar", "الزلزال", "وبالزلزال", "الزلازلي"),
        ("fi", "tulva", "tulvassa", "tulevaisuus"),
        ("tr", "deprem", "depremde", "depresyon"),
        ("de", "überschwemmung", "Überschwemmungen", "überschwänglich"),
        ("es", "inundación", "las inundaciones", "inundable"),
    ],
)
def test_keywords_match_their_inflected_forms_unless_quoted(lang, keyword, text, other):
    assert Matcher([keyword]).match(text, lang)
    assert Matcher([keyword], default=lang).match(text)
    assert not Matcher([keyword]).match(other, lang)
    assert not Matcher([f'"{keyword}"']).match(text, lang)
    assert not Matcher([keyword], exact=True).match(text, lang)


def test_quotes_keep_a_comma_inside_a_keyword():
    design = make_design(keywords=["“Paris, Texas”, flood*"])

    assert design.keywords == ('"Paris, Texas"', "flood*")


def test_an_empty_file_is_refused_in_words(project, manager, tmp_path):
    path = str(write(tmp_path, "", "empty.csv"))
    job = queue.start(sample_job(project, [path], make_design(size=5), {}), manager)
    run_jobs()
    job.refresh_from_db()

    assert (job.error.startswith("No messages were found"), project.samples.count()) == (True, 0)


@given(st.lists(st.integers(1, 15), max_size=40), st.integers(1, 4), st.randoms())
def test_quotas_fill_as_far_as_possible_in_any_order_and_sharding(masks, quota, chance):
    entries = [(bytes([n]), mask, Record(id=str(n), text="")) for n, mask in enumerate(masks)]

    def draw(entries, groups, quota):
        return [(each.group, each.record) for each in pick(entries, Counter(masks), groups, quota)]

    drawn = draw(entries, 4, quota)
    merged, parts = Pool(4, quota), [Pool(4, quota) for _ in range(3)]
    for entry in chance.sample(entries, len(entries)):
        chance.choice(parts).offer(*entry)
    for entry in (entry for part in parts for entry in part.entries()):
        merged.offer(*entry)

    # Hall's theorem gives the largest sample there is.
    cuts = [sum(1 << n for n in cut) for size in range(5) for cut in combinations(range(4), size)]
    largest = min(quota * cut.bit_count() + sum(bool(m & ~cut) for m in masks) for cut in cuts)
    assert len(drawn) == largest
    assert all(masks[int(record.id)] >> group & 1 for group, record in drawn)
    assert all(count <= quota for count in Counter(group for group, _ in drawn).values())
    assert {r.id for _, r in drawn} <= {r.id for _, r in draw(entries, 4, quota + 1)}
    assert draw(merged.entries(), 4, quota) == drawn


@pytest.fixture
def sample(manager, tmp_path):
    def run(*contents, **design):
        project = Project.objects.create(slug=f"p{Project.objects.count()}")
        paths = [str(write(tmp_path, each, str(n))) for n, each in enumerate(contents)]
        job = queue.start(sample_job(project, paths, make_design(**design), {}), manager)
        run_jobs()
        job.refresh_from_db()
        assert job.state == "done", job.error
        return list(project.messages.order_by("pk").values_list("source_id", "keyword")), job.report

    return run


def collection(count=600):
    words = ["flood", "fire", "flood and fire", "calm"]
    return [tweet(n, f"the {words[n % 4]} {n % 500} http://t.co/{n}") for n in range(count)]


@pytest.mark.django_db(transaction=True)
def test_a_seed_gives_one_sample_whatever_the_order_format_or_sharding(sample, monkeypatch):
    posts, design = collection(), {"keywords": ["flood", "fire"], "per_keyword": 20, "seed": 3}
    drawn, report = sample(jsonl(*posts), **design)
    assert drawn != sample(jsonl(*posts), **design | {"seed": 4})[0]

    random.Random(1).shuffle(posts)
    rows = table([["id", "text"], *([post["id"], post["text"]] for post in posts[:100])])
    monkeypatch.setattr(shards, "SMALLEST_BYTES", 1000)
    again, other = sample(
        rows, jsonl(*posts[200:]), gzip.compress(jsonl(*posts[100:200]).encode()), **design
    )

    assert (len(drawn), again) == (40, drawn)
    assert (other["read"], other["keywords"]) == (600, report["keywords"])
    assert report["keywords"][0] == {"keyword": "flood", "matched": 300, "drawn": 20, "short": 0}


def test_a_text_sent_many_times_has_no_better_chance(sample):
    posts = [tweet(n, f"@user{n} win a prize http://t.co/{n}") for n in range(1000, 1400)]
    posts += [tweet(n, f"rain {n}") for n in range(40)]
    draws = Counter(
        int(i) for seed in range(24) for i, _ in sample(jsonl(*posts), size=10, seed=seed)[0]
    )

    # Each of 41 texts is expected about six times.
    assert (sum(draws.values()), max(draws)) == (240, 1000)
    assert len(draws) >= 39
    assert max(draws.values()) <= 14


def test_what_adds_nothing_is_dropped_unless_kept(sample):
    content = jsonl(
        tweet(1, "Flood here @a http://t.co/1"),
        tweet(2, "@b flood  here http://t.co/2"),
        tweet(3, "RT @a: flo…", retweeted_status=tweet(9, "flood there")),
        tweet(4, "flood bar", source="Foursquare"),
        status(5, "flood, between us", visibility="private"),
    )
    drawn, report = sample(content, keywords=["flood"], per_keyword=9)
    keep = ["retweets", "duplicates", "automatic", "private"]

    assert (drawn, report["keywords"][0]["short"]) == ([("1", "flood")], 8)
    assert report["dropped"] == {"automatic": 1, "private": 1, "retweets": 1}
    assert len(sample(content, keywords=["flood"], keep=keep)[0]) == 5


@pytest.mark.parametrize(
    ("design", "expected"),
    [
        ({"require": ["the"]}, "1"),
        ({"languages": ["PT"]}, "2"),
        ({"since": "2015-01-22"}, "3"),
        ({"since": "2015-01-21", "until": "2015-01-21"}, "124"),
        ({"has_coordinates": True}, "34"),
        ({"box": "170,-20,-170,0"}, "4"),
    ],
)
def test_filters(sample, design, expected):
    content = jsonl(
        tweet(1, "the rain"),
        tweet(2, "there is chuva", lang="pt-BR"),
        tweet(3, "c", geo={"coordinates": [-10, 0]}, created_at="Thu Jan 22 00:00:00 +0000 2015"),
        tweet(4, "d", geo={"coordinates": [-17, 178]}),
    )

    assert "".join(sorted(each for each, _ in sample(content, size=9, **design)[0])) == expected


def test_deleted_posts_are_replaced_by_others(sample):
    posts = jsonl(*(event(str(n), f"flood {n}") for n in range(300)))
    first, _ = sample(posts, keywords=["flood"], per_keyword=30)
    deletions = jsonl(*(event(uri.rpartition("/")[2]) for uri, _ in first))
    second, report = sample(posts, deletions, keywords=["flood"], per_keyword=30)

    assert (len(second), report["dropped"]) == (30, {"deleted": 30})
    assert not set(first) & set(second)


@pytest.mark.parametrize(
    "design",
    [
        *({}, {"size": 0}, {"size": 10**9}, {"keywords": ["@ana"]}),
        {"keywords": ["a"], "per_keyword": 0},
        {"keywords": ["a"], "per_keyword": 5, "size": 5},
        *({"prefer": "places"}, {"prefer": "places", "size": 200_000}),
        *({"keywords": ["*"]}, {"keywords": ['"open']}),
        {"size": 1, "box": "0,95,1,99"},
        {"size": 1, "since": "2020-02-01", "until": "2020-01-01"},
    ],
)
def test_an_impossible_design_is_refused(design):
    with pytest.raises(Refusal):
        make_design(**design)


def test_the_api_draws_the_papers_design_and_records_it(project, manager):
    client, url = api_client(manager), "/api/projects/floods/samples"
    write(home("collections"), jsonl(*collection()[:300]), "stream")
    file = SimpleUploadedFile("more.jsonl", jsonl(*collection()[300:]).encode())
    body = {"file": file, "collection": "stream", "preset": "paper", "per_keyword": 5}
    assert client.post(url, body, format="multipart").status_code == 202
    run_jobs()
    [drawn] = client.get(url).json()

    assert (len(drawn["design"]["keywords"]), drawn["design"]["require"]) == (12, ["the"])
    assert [file["name"] for file in drawn["design"]["files"]] == ["more.jsonl", "stream"]
    assert project.messages.filter(sample=drawn["id"]).count() == drawn["report"]["added"] == 10
    assert client.post(url, {"collection": ["../secret_key"], "size": 1}).status_code == 400


def test_the_command_samples_a_pipe_like_a_file(geoloom, tmp_path):
    options = ["--keyword", "flood", "--keyword", "fire", "--per-keyword", 7, "--require", "the"]
    geoloom("project", "create", "floods")
    first = geoloom("sample", "floods", write(tmp_path, jsonl(*collection())), *options)
    second = geoloom("sample", "floods", "-", *options, "--json", input=jsonl(*collection()))

    assert "14 added" in first.stderr
    assert json.loads(second.stdout)["present"] == 14
