from corpus.models.answers import Answer, Dispute, Worker
from corpus.models.jobs import Job
from corpus.models.messages import Mention, Message, Revision, Status, StatusChange
from corpus.models.projects import Membership, Project, Role, Token
from corpus.models.releases import Release
from corpus.models.samples import Sample

__all__ = [
    "Answer",
    "Dispute",
    "Job",
    "Membership",
    "Mention",
    "Message",
    "Project",
    "Release",
    "Revision",
    "Role",
    "Sample",
    "Status",
    "StatusChange",
    "Token",
    "Worker",
]
