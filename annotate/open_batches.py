from corpus.errors import Refusal
from corpus.models import Project


def check_no_open_batch(project: Project) -> None:
    """Deleting such a project would leave work live at a provider, or unpaid."""
    if project.batches.exclude(due_at=None).exists():
        raise Refusal("A batch is still live or has unpaid work. Stop it and settle it first.")
