"""The entities that a Hugging Face token classifier finds, in texts of any length."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoConfig, AutoModelForTokenClassification, AutoTokenizer
from transformers.utils import logging

from corpus.base.errors import Refusal
from corpus.geoparser.external.entities import Entity
from corpus.geoparser.external.tags import TagSet

# Longer windows cost more for each token, and few models were trained on them.
LONGEST_WINDOW = 512
TOKENS_AT_ONCE = 1024


class TokenClassifier:
    def __init__(self, name: str) -> None:
        """`name` is a model on the hub or a folder. Code that comes with a model is never run."""
        folder = Path(name).expanduser()
        source = str(folder) if folder.is_dir() else name
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            config = AutoConfig.from_pretrained(source, trust_remote_code=False)
            # Any other model would be given a classifier of random weights.
            if not any("TokenClassification" in each for each in config.architectures or ()):
                raise Refusal(f"{name} is not a token classifier, so it marks no entities.")
            self._tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
            model = AutoModelForTokenClassification.from_pretrained(source, trust_remote_code=False)
        except (OSError, ValueError, ImportError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise Refusal(f"transformers cannot load {name}: {reason}") from None
        if not self._tokenizer.is_fast:
            raise Refusal(f"The tokenizer of {name} cannot say where its tokens are in a text.")
        self._model = model.to("cuda" if torch.cuda.is_available() else "cpu").eval()
        self._tags = TagSet([config.id2label[number] for number in range(config.num_labels)])
        self.labels = self._tags.labels
        # Some models keep two positions for themselves, and some tokenizers state no limit.
        positions = getattr(config, "max_position_embeddings", LONGEST_WINDOW) - 2
        self._window = min(self._tokenizer.model_max_length, positions, LONGEST_WINDOW)

    def entities(self, texts: Sequence[str]) -> Iterator[list[Entity]]:
        if not texts:
            return
        overlap = self._window // 4
        windows = self._tokenizer(
            list(texts),
            truncation=True,
            max_length=self._window,
            stride=overlap,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        chances = self._chances(windows)
        owners = np.array(windows["overflow_to_sample_mapping"])
        firsts = np.searchsorted(owners, np.arange(len(texts) + 1)).tolist()
        for text, first, after in zip(texts, firsts, firsts[1:], strict=False):
            offsets, rows = [], []
            for at in range(first, after):
                own = [n for n, part in enumerate(windows.sequence_ids(at)) if part is not None]
                # Of the tokens that two windows share, each takes the half that it sees best.
                begin = overlap // 2 if at > first else 0
                end = len(own) - (overlap - overlap // 2 if at < after - 1 else 0)
                offsets += [windows["offset_mapping"][at][n] for n in own[begin:end]]
                rows.append(chances[at][own[begin:end]])
            yield self._tags.entities(text, offsets, np.concatenate(rows))

    def _chances(self, windows: Any) -> dict[int, NDArray[np.float32]]:
        """For each window, each token's chance of each tag. Windows of one length run together."""
        lengths = list(map(len, windows["input_ids"]))
        waiting = sorted(range(len(lengths)), key=lambda at: -lengths[at])
        names = [name for name in self._tokenizer.model_input_names if name in windows]
        chances: dict[int, NDArray[np.float32]] = {}
        done = 0
        while done < len(waiting):
            batch = waiting[done : done + max(1, TOKENS_AT_ONCE // max(1, lengths[waiting[done]]))]
            given = {name: [windows[name][at] for at in batch] for name in names}
            padded = self._tokenizer.pad(given, padding_side="right", return_tensors="pt")
            with torch.inference_mode():
                logits = self._model(**padded.to(self._model.device)).logits
            chances.update(zip(batch, logits.float().softmax(-1).cpu().numpy(), strict=True))
            done += len(batch)
        return chances
