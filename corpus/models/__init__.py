from corpus.models.answers import *  # noqa: F403
from corpus.models.imports import *  # noqa: F403
from corpus.models.jobs import *  # noqa: F403
from corpus.models.layers import *  # noqa: F403
from corpus.models.messages import *  # noqa: F403
from corpus.models.projects import *  # noqa: F403
from corpus.models.releases import *  # noqa: F403
from corpus.models.withdrawals import *  # noqa: F403
