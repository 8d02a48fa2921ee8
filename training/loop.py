"""The training loop that every model shares."""

import random
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from tokenizers import Encoding
from torch import Tensor, nn

from memlayer.models.tuned import batches, segments
from training.encoder import Encoder

T = TypeVar("T")
WARM_UP = 0.06
LAYER_DECAY = 0.92
HEAD_RATE = 1e-3


class Model(nn.Module):
    """An encoder with heads. `forward` gives the outputs that `output_names` names."""

    encoder: Encoder
    output_names: tuple[str, ...]
    scales_by_token = False  # see `quantizing.scale_by_token`
    max_tokens: int

    def read(self, encodings: Sequence[Encoding]) -> dict[str, Tensor]:
        ids = pad([encoding.ids for encoding in encodings], 0)
        types = pad([segments(encoding) for encoding in encodings], 0)
        mask = pad([encoding.attention_mask for encoding in encodings], 0)
        # bfloat16 is four times faster where the processor has it, and slower where it has not.
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            outputs = self(self.encoder.words(ids), types, mask)
        return {name: output.float() for name, output in zip(self.output_names, outputs, strict=True)}


def seed(number: int = 0) -> None:
    random.seed(number)
    torch.manual_seed(number)


def pad(rows: Sequence[Sequence[int]], filler: int) -> Tensor:
    longest = max(map(len, rows))
    return torch.tensor([[*row, *[filler] * (longest - len(row))] for row in rows])


def by_length(examples: Sequence[T], length: Callable[[T], int], tokens: int) -> list[list[T]]:
    """Shuffled batches of about `tokens` tokens."""
    examples = random.sample(examples, len(examples))
    grouped = [[examples[place] for place in batch] for batch in batches([length(one) for one in examples], tokens)]
    return random.sample(grouped, len(grouped))


def fit(
    model: Model,
    epoch: Callable[[], Sequence[T]],
    loss: Callable[[T], Tensor],
    epochs: int,
    rate: float,
    report: Callable[[], str] = str,
) -> None:
    """`epoch` gives one pass of batches, augmented anew each time."""
    encoder, top = model.encoder, model.encoder.config["num_hidden_layers"]
    groups: dict[float, list[Tensor]] = {}
    for name, tensor in model.named_parameters():
        key = name.removeprefix("encoder.tensors.")
        peak = rate * LAYER_DECAY ** (top - encoder.depth(key)) if key in encoder.tensors else HEAD_RATE
        groups.setdefault(peak, []).extend([tensor] if tensor.requires_grad else [])
    optimizer = torch.optim.AdamW([{"params": t, "peak": p} for p, t in groups.items()], weight_decay=0, fused=True)
    for number in range(epochs):
        model.train()
        started, total, steps = time.monotonic(), 0.0, epoch()
        for step, batch in enumerate(steps):
            progress = (number + (step + 0.5) / len(steps)) / epochs
            for group in optimizer.param_groups:
                group["lr"] = group["peak"] * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
            cost = loss(batch)
            cost.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
            total += cost.item()
        model.eval()
        with torch.no_grad():
            seconds = time.monotonic() - started
            print(
                f"epoch {number + 1}: {len(steps)} steps, loss {total / len(steps):.3f}, {seconds:.0f} s",
                report(),
                flush=True,
            )
