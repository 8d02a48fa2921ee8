"""Train the card reader and the need head: a card's kind, whether it is a constraint, and what calls for it."""

import random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from memlayer.models.hub import MINILM
from memlayer.models.runner import load_tokenizer
from memlayer.models.tuned import SHIPPED
from memlayer.retrieval.embedders import onnx_embedder
from memlayer.retrieval.needs import KINDS
from training import corpus
from training.encoder import Encoder
from training.export import export
from training.loop import Model, fit, seed
from training.requests import HELD_OUT_PERCENT, Wanted, unrelated_requests, wanted_cards

WIDTH, POOLS, HIDDEN = 384, 2, 768
CARDS_PER_BATCH, UNASKED_PER_BATCH, UNRELATED_PER_BATCH = 64, 24, 48
SAME_REQUEST = 0.62  # a card wanted by a request this alike may be wanted here too, so it is no negative
SCALE = 16.0


class NeedModel(nn.Module):
    """The twin of `memlayer.retrieval.needs.NeedHead`."""

    def __init__(self) -> None:
        super().__init__()
        self.notice, self.attend = nn.Linear(WIDTH, 64), nn.Linear(64, POOLS)
        self.widen, self.narrow = nn.Linear(POOLS * WIDTH, HIDDEN), nn.Linear(HIDDEN, WIDTH)
        nn.init.zeros_(self.narrow.weight)
        nn.init.zeros_(self.narrow.bias)

    def forward(self, requests: list[Tensor]) -> Tensor:
        states = torch.cat(requests).float()
        owners = torch.repeat_interleave(torch.tensor([len(request) for request in requests]))
        # The softmax's divisor is left out, since each sum is scaled to unit length anyway.
        attention = self.attend(torch.tanh(self.notice(states))).exp()
        summed = torch.zeros(len(requests), POOLS, WIDTH).index_add(0, owners, attention[:, :, None] * states[:, None])
        pooled = functional.normalize(summed, dim=-1)
        hidden = functional.dropout(
            torch.relu(self.widen(functional.dropout(pooled.flatten(1), 0.1, self.training))), 0.2, self.training
        )
        return functional.normalize(pooled.mean(1) + self.narrow(hidden), dim=-1)


class ReaderModel(Model):
    output_names = ("kind", "constraint", "cue")
    max_tokens = 128

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder(MINILM)
        self.heads = nn.Linear(WIDTH, len(KINDS) + 2)
        self.need = NeedModel()
        self.silence = nn.Parameter(torch.tensor(0.3))

    def forward(self, words: Tensor, types: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        states = self.encoder(words, types, mask)
        mean = (states * mask[:, :, None]).sum(1) / mask.sum(1, keepdim=True)
        kind, constraint, reach = self.heads(states[:, 0]).float().split([len(KINDS), 1, 1], dim=-1)
        return kind, constraint, functional.normalize(mean, dim=-1) * (1 + 0.3 * torch.tanh(reach))


class Trainer:
    def __init__(self) -> None:
        self.model = ReaderModel()
        cards = [card for card in wanted_cards() if not card.held_out]
        self._asked = [card for card in cards if card.calls]
        self._unasked = [card for card in cards if not card.calls]
        self._unrelated = [text for text in unrelated_requests() if not corpus.held_out(text, HELD_OUT_PERCENT)]
        requests = {*self._unrelated, *(text for card in self._asked for text in card.calls)}
        self._states = {text: torch.from_numpy(onnx_embedder().token_states(text)).half() for text in requests}
        self._plain = {
            text: functional.normalize(states.float().mean(0), dim=0) for text, states in self._states.items()
        }

    def epoch(self) -> list[list[Wanted]]:
        cards = random.sample(self._asked, len(self._asked))
        starts = range(0, len(cards), CARDS_PER_BATCH)
        return [cards[at : at + CARDS_PER_BATCH] + random.sample(self._unasked, UNASKED_PER_BATCH) for at in starts]

    def loss(self, cards: list[Wanted]) -> Tensor:
        cards = sorted(cards, key=lambda card: len(card.card))
        encodings = [load_tokenizer(MINILM, ReaderModel.max_tokens).encode(card.card) for card in cards]
        halves = [
            self.model.read(part) for part in (encodings[: len(cards) * 2 // 3], encodings[len(cards) * 2 // 3 :])
        ]
        read = {name: torch.cat([half[name] for half in halves]) for name in self.model.output_names}
        kinds = functional.cross_entropy(read["kind"], torch.tensor([KINDS.index(card.kind) for card in cards]))
        flags = torch.tensor([float(card.constraint) for card in cards])
        constraints = functional.binary_cross_entropy_with_logits(read["constraint"][:, 0], flags)
        return self._ranking_loss(cards, read["cue"]) + 0.3 * kinds + 0.5 * constraints

    def _ranking_loss(self, cards: list[Wanted], cues: Tensor) -> Tensor:
        """Each request picks its card from the batch; an unrelated one picks silence."""
        asked = [text for card in cards for text in card.calls]
        owners = torch.tensor([place for place, card in enumerate(cards) for _ in card.calls])
        unrelated = random.sample(self._unrelated, UNRELATED_PER_BATCH)
        needs = self.model.need([self._states[text] for text in asked + unrelated])
        plain = torch.stack([self._plain[text] for text in asked])
        own = functional.one_hot(owners, len(cards)).float()
        doubtful = functional.pad(
            ((plain @ plain.T > SAME_REQUEST).float() @ own > 0) & (own == 0), (0, 0, 0, len(unrelated))
        )
        scores = (SCALE * (needs @ cues.T - self.model.silence)).masked_fill(doubtful, -1e4)
        targets = torch.cat([owners + 1, torch.zeros(len(unrelated), dtype=torch.long)])
        return functional.cross_entropy(functional.pad(scores, (1, 0)), targets)


def train(epochs: int = 8) -> None:
    seed()
    trainer = Trainer()
    fit(trainer.model, trainer.epoch, trainer.loss, epochs, rate=1e-4)
    export(trainer.model, "reader")
    head = {name: tensor.numpy().astype(np.float16) for name, tensor in trainer.model.need.state_dict().items()}
    np.savez_compressed(SHIPPED / "reader" / "need.npz", **head)
