"""`kill -9` of the real command, just after the marketplace has acted and before it replies."""

import json
import signal

from tests.crowds.acting import work_hits


def test_a_killed_publish_collect_or_payment_is_repeated_without_duplicates(mturk, geoloom):
    def killed_at(call, skip, *line):
        mturk.drop(call, skip=skip, then=lambda: geoloom.kill(geoloom.started[-1]))
        assert geoloom.start(*line).wait(90) == -signal.SIGKILL
        return json.loads(geoloom(*line, "--json").stdout)

    mturk.page_size = 100
    geoloom("project", "create", "floods", "--min-answers", 2, "--per-task", 1)
    messages = (json.dumps({"text": f"Flood {number} in Paris"}) for number in range(50))
    geoloom("import", "floods", "-", input="\n".join(messages))

    facts = killed_at(
        "CreateHIT", 25, "batch", "create", "floods", "--provider", "mturk", "--size", 45
    )
    assert (facts["id"], facts["state"], len(mturk.hits)) == (1, "open", 45)

    work_hits(mturk, ["AWORKER01", "AWORKER02"])
    # Each HIT takes two calls, so the first forty are stored by now.
    facts = killed_at("ListAssignmentsForHIT", 84, "batch", "collect", "floods", 1)
    assert (facts["state"], facts["done"]) == ("closed", 90)

    assert killed_at("ApproveAssignment", 30, "batch", "approve", "floods", 1)["approved"] == 90
    assert sorted(mturk.payments) == sorted(mturk.assignments)
    exported = map(
        json.loads, geoloom("export", "floods", "--all", "--answers").stdout.splitlines()
    )
    assert [len(record.get("answers", [])) for record in exported] == [2] * 45 + [0] * 5
