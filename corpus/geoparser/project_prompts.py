"""What a project tells an LLM: its workers' instructions, and some of its settled messages."""

from corpus.geoparser.llm.prompt import Instructions, Prompt, choose_examples
from corpus.models import Project, Release
from corpus.publish import labelled_sources


def project_prompt(project: Project, release: Release | None, examples: int) -> Prompt:
    """A release gives its examples from the train split, so that the others can be scored."""
    settled = labelled_sources.stored(project, release, "train") if examples else ()
    instructions = Instructions(project.tag, project.do_not_tag, project.hard_cases)
    return Prompt(instructions, choose_examples(settled, examples))
