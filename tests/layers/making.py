from corpus.ingest.storage import store as store_messages
from corpus.jobs import queue
from corpus.layers import store
from corpus.layers.files import file_job
from corpus.layers.runs import plan_run
from corpus.text.records import Record
from tests.publishing.corpora import write
from tests.support.projects import run_jobs


def add_texts(project, *texts):
    first = project.messages.count()
    store_messages(project, [Record(id=str(n), text=text) for n, text in enumerate(texts, first)])


def finished(request):
    job = queue.start(request)
    run_jobs()
    job.refresh_from_db()
    return job


def add_file(project, folder, records, name="mine", **columns):
    path = write(folder / "output.jsonl", records)
    return finished(file_job(project, name, [str(path)], columns))


def run(project, name="mine", **given):
    return finished(plan_run(project, name, given).job())


def found(project, name="mine"):
    records = store.records(store.find_layer(project, name))
    return {each.id: [mention.text for mention in each.mentions] for each in records}
