import json

import msgspec

from tests.agreement.crowd import made_up


def write(path, records, **changes):
    lines = (json.dumps(msgspec.to_builtins(record) | changes) + "\n" for record in records)
    path.write_text("".join(lines))
    return path


def test_replay_writes_a_line_a_message_whatever_mentions_holds(geoloom, tmp_path):
    records = made_up(300)
    file = write(tmp_path / "in.jsonl", records, mentions=[{"start": "not even a number"}])

    done = geoloom("replay", file, "--policy", "adaptive")

    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line["id"] for line in lines] == [record.id for record in records]
    assert all({"mentions", "answers_used", "accepted"} <= line.keys() for line in lines)
    assert f"adaptive: {sum(line['answers_used'] for line in lines):,} answers" in done.stderr
    assert "majority: 1,500 answers" in done.stderr


def test_replay_takes_answers_in_order_and_reports_a_bad_line(geoloom):
    yes, no = {"spans": [[0, 4]]}, {"spans": []}
    answers = [[yes] * 9, [yes, no] * 2 + [yes] * 5, [yes, no] * 5, [yes], [{"spans": [[0, 99]]}]]
    lines = "".join(json.dumps({"text": "Oslo", "answers": each}) + "\n" for each in answers)

    done = geoloom("replay", "-", "--policy", "majority", input=lines)

    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(each["answers_used"], each["accepted"]) for each in results] == [
        (5, True),
        (7, True),
        (9, False),
        (1, False),
    ]
    assert "line 5" in done.stderr


def test_replay_refuses_a_file_without_answers(geoloom):
    done = geoloom("replay", "-", input='{"text": "Oslo"}\n', check=False)

    assert done.returncode == 1
    assert 'no message has "answers"' in done.stderr


def test_an_import_accepts_what_a_replay_does_and_the_analysis_says_so(geoloom, tmp_path):
    file = write(tmp_path / "in.jsonl", made_up(100, keen=(0.7,) * 5))
    geoloom("project", "create", "floods", "--max-answers", 5)
    geoloom("import", "floods", file, "--ignore", "mentions")

    report = json.loads(geoloom("analysis", "floods", "--json").stdout)

    accepted = geoloom("replay", file).stdout.count('"accepted":true')
    assert report["agreement"]["agreed"] == 100 - report["status"]["disputed"] == accepted < 100
    assert "Krippendorff's alpha" in geoloom("analysis", "floods").stdout
