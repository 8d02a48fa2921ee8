"""The namespaces and metadata of a snapshot's rows, laid out so that choosing by them is one mask."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from memlayer.arrays import Ints, Mask
from memlayer.schema.filters import Label, labels
from memlayer.storage.cards import StoredCard
from memlayer.storage.passages import StoredPassage


def namespace_column(rows: Sequence[StoredCard | StoredPassage]) -> Ints:
    return np.array([hash(row.namespace) for row in rows], np.int64)


class LabelIndex:
    def __init__(self, rows: Sequence[StoredCard | StoredPassage], namespaces: Ints) -> None:
        self._rows, self._namespaces = rows, namespaces

    def belonging_to(self, namespace: str | None) -> Mask:
        return np.asarray(self._namespaces == hash(namespace))

    def seen_from(self, namespace: str | None) -> Mask:
        """Its own rows, and the shared ones."""
        return self.belonging_to(namespace) | self.belonging_to(None)

    def with_metadata(self, metadata: Mapping[str, Any]) -> Mask:
        matches = np.zeros(len(self._rows), np.int8)
        for label in labels(metadata):
            if label in self._holders:
                matches[self._holders[label]] += 1
        return np.asarray(matches == len(metadata))

    @cached_property
    def _holders(self) -> dict[Label, Ints]:
        """Built for the first filter by metadata, which most applications never send."""
        places = defaultdict(list)
        for place, row in enumerate(self._rows):
            for label in labels(row.metadata):
                places[label].append(place)
        return {label: np.array(found, np.int64) for label, found in places.items()}
