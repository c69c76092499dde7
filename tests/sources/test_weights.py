"""A sample's weights estimate its pool, whatever the design and whatever else the project holds."""

import random
from collections import Counter
from itertools import permutations

import pytest
from django.utils import timezone

from annotate.review.analysis import make_report
from annotate.tagging.queue import move_back, move_to_front
from corpus.base.home import home
from corpus.base.progress import unwatched
from corpus.geoparser.model import ParserModel
from corpus.geoparser.project_models import model_path
from corpus.ingest.sampler import register
from corpus.ingest.sampler.bands import LEAST_RATE, bands_for, favour
from corpus.ingest.sampler.design import make_design
from corpus.ingest.sampler.picks import Pick, pick
from corpus.ingest.sampler.quotas import Pool
from corpus.ingest.samples import sample_job
from corpus.ingest.undoing import consequences, undo_job
from corpus.ingest.weights import caveats
from corpus.jobs import queue
from corpus.models import Project
from corpus.publish.exports import export
from corpus.publish.releases import archive
from corpus.publish.releases.builder import release_job
from corpus.publish.releases.redaction import Stub
from corpus.publish.writers.formats import FORMATS
from corpus.store.withdrawal import withdraw
from corpus.text.records import Record
from tests.sources.files import jsonl, write
from tests.support.projects import api_client, run_jobs


def drawn_by_tickets(masks, quota, chance, deleted=(), spare=3):
    groups = max(masks).bit_length()
    pool = Pool(groups, quota + spare)
    for number, mask in enumerate(masks):
        pool.offer(chance.randbytes(16), mask, Record(id=str(number), text=""))
    return pick(pool.entries(), Counter(masks), groups, quota, deleted, quota + spare)


@pytest.mark.parametrize("deleted", [(), tuple(map(str, range(0, 90, 3)))])
def test_posts_with_any_keywords_weigh_one_on_average(deleted):
    masks = [1] * 50 + [2] * 18 + [3] * 12 + [4] * 3 + [5] * 4 + [7] * 3
    chance, totals, draws = random.Random(1), Counter(), 2500
    for _ in range(draws):
        for each in drawn_by_tickets(masks, 8, chance, deleted):
            totals[masks[int(each.record.id)]] += each.weight / draws

    live = Counter(mask for number, mask in enumerate(masks) if str(number) not in deleted)
    assert totals == pytest.approx(live, rel=0.06)


def test_keywords_that_share_no_post_get_exact_weights():
    picks = drawn_by_tickets([1] * 300 + [2] * 40 + [4] * 7, 20, random.Random(1))

    assert Counter(each.weight for each in picks) == {15: 20, 2: 20, 1: 7}


def rated(ratings, quota, groups=1):
    picks = [
        Pick(n.to_bytes(4), Record(id=str(n), text=""), n % groups, "1", 2.0)
        for n in range(len(ratings))
    ]
    return favour(picks, ratings, bands_for("places", quota), quota)[0]


@pytest.mark.parametrize("quota", [1, 2, 5, 10, 11, 100, 400, 999, 1000, 5000])
def test_a_preference_draws_the_size_asked_for_and_leaves_no_band_out(quota):
    ratings = [0] * 700 + [0.1] * 90 + [0.2] * 3 + [0.9] * 157 + [2] * 50
    random.Random(1).shuffle(ratings)
    picks = rated(ratings, quota)

    assert len({each.record.id for each in picks}) == min(quota, 1000)
    assert sum(each.weight for each in picks) == pytest.approx(2000)
    assert max(each.weight for each in picks) <= 2000 / min(quota, 1000) / LEAST_RATE * 1.05
    if quota >= 10:
        assert [each.record.id for each in rated(ratings, quota + 7)][: len(picks)] == [
            each.record.id for each in picks
        ]


def test_a_preference_gives_every_post_a_weight_of_one_over_all_orders():
    totals, orders = Counter(), list(permutations([0, 0.01, 0.2, 0.5, 0.9, 3]))
    for ratings in orders:
        for each in rated(ratings, 3):
            totals[ratings[int(each.record.id)]] += each.weight / 2 / len(orders)

    assert list(totals.values()) == pytest.approx([1] * 6)


def test_the_register_counts_each_post_once_in_any_number_of_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(register, "ROWS_AT_ONCE", 50)
    chance, registers = random.Random(1), []
    posts = [(chance.randbytes(16), chance.choice([1, 2, 1 << 400])) for _ in range(300)]
    for name, some in (("a", posts[:200] * 2), ("b", posts[:99:-1]), ("c", [])):
        with (tmp_path / name).open("wb") as stream:
            writer = register.RegisterWriter(stream)
            for post in some:
                writer.add(*post)
        registers.append(register.Register(tmp_path / name, writer.masks))

    assert register.count_posts(registers) == Counter(mask for _, mask in posts)
    assert register.registered(registers, [posts[299][0], bytes(16)]) == {posts[299][0]}


def posts(numbers, **fields):
    """One in four names a place."""
    texts = ["Flooding in Paris, France {}", "so tired today {}", "rain again {}", "good tea {}"]
    return jsonl(*({"id": str(n), "text": texts[n % 4].format(n), **fields} for n in numbers))


@pytest.fixture
def draw(project, manager, tmp_path):
    def run(content, **design):
        path = str(write(tmp_path, content, f"pool-{project.jobs.count()}"))
        job = queue.start(sample_job(project, [path], make_design(**design), {}), manager)
        run_jobs()
        job.refresh_from_db()
        assert job.state == "done", job.error
        return job.report

    return run


def weights(project):
    return dict(project.messages.values_list("source_id", "weight"))


def undo(project, report):
    queue.start(undo_job(project.imports.get(pk=report["import"]), False))
    run_jobs()


def test_a_plain_sample_shares_out_the_different_posts_of_its_pool(project, draw):
    retweets = jsonl(*({"id": f"r{n}", "text": f"RT @ana: news {n}"} for n in range(30)))
    copies = jsonl(*({"id": f"c{n}", "text": f"@u{n} rain again 2"} for n in range(30)))
    report = draw(posts(range(200)) + retweets + copies, size=40)

    assert (report["pool"], Counter(weights(project).values())) == (200, {5: 40})
    assert caveats(project) == []


def test_a_size_with_keywords_draws_that_many_of_the_posts_with_any(project, draw):
    report = draw(posts(range(200)), size=25, keywords=["rain", "tea"])

    assert Counter(weights(project).values()) == {4: 25}
    assert all(each.keyword in each.text for each in project.messages.all())
    assert [(row["matched"], row["short"]) for row in report["keywords"]] == [(50, 0), (50, 0)]


@pytest.mark.databases
@pytest.mark.parametrize("seed", [0, 1])
def test_a_second_sample_of_a_pool_shares_its_weight_and_can_be_undone(project, draw, seed):
    first = draw(posts(range(200)), size=40)
    alone = weights(project)
    second = draw(posts(range(199, -1, -1)), size=80, seed=seed)
    both = weights(project)

    assert second["present"] > 0
    assert list(both.values()) == pytest.approx([200 / len(both)] * len(both))
    undo(project, second)
    assert weights(project) == alone

    draw(posts(range(200)), size=80, seed=seed)
    assert consequences(project.imports.get(pk=first["import"])).messages == 40 - second["present"]
    undo(project, first)
    assert Counter(weights(project).values()) == {2.5: 80}


def test_the_weights_of_separate_pools_add_up_and_an_overlap_counts_once(project, draw):
    draw(posts(range(100)), size=20)
    draw(posts(range(100, 400)), size=30)
    apart = weights(project)
    assert Counter(apart.values()) == {5: 20, 10: 30}

    third = draw(posts(range(50, 400)), size=50, seed=1)
    found = {int(key): weight for key, weight in weights(project).items()}
    assert sum(weight for key, weight in found.items() if key >= 50) == 350
    assert {weight for key, weight in found.items() if key < 50} == {5}
    assert third["replaced"] == list(found.values()).count(0) > 0
    assert any("weight of 0" in sentence for sentence in caveats(project))
    undo(project, third)
    assert weights(project) == apart


def test_an_imported_message_has_a_weight_only_while_a_sample_holds_it(project, draw, load):
    imported = load(posts(range(100), mentions=[]))
    sample = draw(posts(range(200)), size=40)
    assert Counter(weights(project).values()) == {5: 40, None: 100 - sample["present"]}
    assert any("no weight" in sentence for sentence in caveats(project))

    undo(project, imported)
    assert Counter(project.messages.values_list("weight", "status")) == {(5, "tagging"): 40}
    undo(project, sample)
    assert not project.messages.exists()


def test_weights_from_a_file_return_when_the_samples_over_them_are_undone(project, draw, load):
    load(posts(range(150, 250), weight=3))
    first, second = (draw(posts(range(200)), size=40, seed=seed) for seed in (1, 2))
    assert sum(weights(project).values()) == pytest.approx(200 + 50 * 3)

    undo(project, first)
    undo(project, second)
    assert Counter(weights(project).values()) == {3: 100}


def test_a_pools_own_weights_are_kept_as_a_field_and_not_taken_for_the_samples(project, draw):
    report = draw(posts(range(20), weight=70), size=10)

    assert [(m.weight, m.meta) for m in project.messages.all()] == [
        (2, {"weight_in_file": 70})
    ] * 10
    assert "weight_in_file" in str(report["notes"])


def test_a_withdrawn_post_leaves_the_pool_and_gets_no_weight_again(project, draw):
    draw(posts(range(200)), size=40)
    gone = project.messages.first().source_id
    withdraw(project, [gone])
    draw(posts(range(200)), size=40)

    assert (weights(project)[gone], Counter(weights(project).values())[5]) == (None, 39)


@pytest.mark.usefixtures("gazetteer")
def test_preferring_places_goes_by_the_text_and_never_by_a_pools_labels(project, draw):
    lies = [{"start": 0, "end": 2}]
    pool = posts(range(0, 400, 4), mentions=[]) + posts(
        (n for n in range(400) if n % 4), mentions=lies
    )
    report = draw(pool, size=60, prefer="places")
    naming = project.messages.filter(text__contains="Paris")

    assert (project.messages.count(), report["rated"]) == (60, 400)
    assert naming.count() >= 45
    assert sum(each.weight for each in naming) == pytest.approx(100)
    assert sum(weights(project).values()) == pytest.approx(400)
    assert "Labels that came with the files" in report["notes"]


@pytest.mark.usefixtures("gazetteer")
def test_a_large_pool_is_rated_in_part_and_weighed_whole(project, draw, monkeypatch):
    monkeypatch.setattr("corpus.ingest.sampler.design.FEWEST_RATED", 100)
    report = draw(posts(range(1000)), size=10, prefer="uncertain")

    assert (report["rated"], report["drawn"]) == (200, 10)
    assert sum(weights(project).values()) == pytest.approx(1000)
    assert "200 of them, chosen at random" in " ".join(report["account"])


@pytest.mark.usefixtures("gazetteer")
def test_a_preference_keeps_each_keywords_quota(project, draw):
    draw(posts(range(400)), keywords=["flooding", "tea"], per_keyword=20, prefer="places")

    assert Counter(project.messages.values_list("keyword", flat=True)) == {
        "flooding": 20,
        "tea": 20,
    }
    assert sum(weights(project).values()) == pytest.approx(200)


@pytest.mark.parametrize(
    "name", ["jsonl", "csv", "geocorpora", "spacy", "brat", "lgl", "label-studio"]
)
def test_a_weight_comes_back_from_each_export_that_holds_messages(project, draw, load, name):
    draw(posts(range(100), mentions=[]), size=8)
    other = Project.objects.create(slug="other")
    load(b"".join(export(project, FORMATS[name])), into=other)

    assert list(other.messages.values_list("weight", "meta")) == [(12.5, None)] * 8


def test_a_column_called_weight_is_explained_and_other_values_stay_the_users(project, load):
    report = load("id,text,weight\n1,a,2.5\n2,b,heavy\n3,c,-1\n4,d,inf\n5,e,\n")
    stored = project.messages.order_by("pk").values_list("weight", "meta")

    assert list(stored) == [
        (2.5, None),
        *((None, {"weight": value}) for value in ("heavy", "-1", "inf")),
        (None, None),
    ]
    assert "Sampling weights" in report["notes"]


def test_the_analysis_and_the_datasheet_estimate_the_pool(project, draw):
    paris = [{"start": 12, "end": 17}]
    pool = posts(range(0, 400, 4), mentions=paris) + posts(range(1, 1200, 4), mentions=[])
    draw(pool, keywords=["flooding", "tired"], per_keyword=20)
    project.messages.update(status="complete")
    report = make_report(project, unwatched)
    queue.start(release_job(project, "1", allow_skew=True, ids_only=True))
    run_jobs()
    release = project.releases.get()

    assert (report["places"]["shares"]["0"], report["pool"]["naming"]["value"]) == (0.5, 0.25)
    assert "The pool has 400 different posts" in str(release.datasheet)
    assert "Estimated for the pool: mentions in all', '100 (" in str(release.datasheet)
    assert sum(each.weight for each in archive.lines(release.path, "all", Stub)) == 400


@pytest.mark.usefixtures("gazetteer")
def test_a_trained_recogniser_rates_the_posts_under_tickets_of_its_own(project, draw):
    first = draw(posts(range(400)), size=40, prefer="places")
    ParserModel(messages=7).save(model_path(project))
    second = draw(posts(range(400)), size=40, prefer="places")

    assert (first["trained_on"], second["trained_on"], second["bands"]) == (0, 7, first["bands"])
    assert second["added"] > 15
    assert sum(weights(project).values()) == pytest.approx(400)


@pytest.mark.usefixtures("gazetteer")
def test_the_page_and_the_api_prefer_places_among_keywords(project, manager, client):
    write(home("collections"), posts(range(400)), "stream")
    asked = {"collection": ["stream"], "keywords": ["flooding, tea"], "prefer": "places"}
    client.force_login(manager)
    client.post("/projects/floods/sample/", {**asked, "per_keyword": 30, "in_all": "on"})
    run_jobs()
    api_client(manager).post("/api/projects/floods/samples", {**asked, "size": 50})
    run_jobs()

    assert [
        (each.report["added"], each.report["pool"]) for each in project.samples.order_by("pk")
    ] == [
        (30, 200),
        (20, 200),
    ]
    assert "Almost surely no place" in client.get("/projects/floods/sample/").text


@pytest.mark.parametrize("unfairly", ["answered", "moved"])
def test_no_estimate_rests_on_messages_that_are_unlike_the_undecided_ones(project, draw, unfairly):
    draw(posts(range(400)), size=40)
    waiting = list(project.messages.order_by("pk")[:10])
    for message in project.messages.order_by("pk")[10:]:
        message.revisions.create(number=1, spans=[], policy="import", at=timezone.now())
    project.messages.exclude(pk__in=[each.pk for each in waiting]).update(status="complete")
    assert make_report(project, unwatched)["pool"]["naming"]["value"] == 0

    if unfairly == "moved":
        move_to_front(project, project.messages.filter(pk=waiting[0].pk))
        move_back(project, project.messages.all())
    else:
        for message in waiting:
            message.answers.create(spans=[[0, 2]], at=timezone.now())

    assert make_report(project, unwatched)["pool"]["naming"] is None
