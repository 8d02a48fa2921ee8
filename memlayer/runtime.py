"""The composition root: it makes each service once for a process. Features are given only those that they need."""

from memlayer.extraction.llm import LlmExtractor
from memlayer.extraction.local import LocalExtractor
from memlayer.index.search_index import SearchIndex
from memlayer.learning.failures import Failures
from memlayer.learning.learner import Learner
from memlayer.models.hub import ENGLISH_MODELS
from memlayer.models.llm import Llm
from memlayer.schema.settings import Settings
from memlayer.storage.store import Store
from memlayer.threads.services import ThreadServices


class Runtime:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.llm = Llm(settings.llm_model, settings) if settings.llm_model else None
        self.store = Store(settings)
        self.index = SearchIndex(self.store, settings)
        extractor = LlmExtractor(self.llm, settings.llm_guidance) if self.llm else LocalExtractor()
        self.learner = Learner(self.store, self.index, extractor, settings, Failures(self.store, settings))
        self.threads = ThreadServices(self.store, self.index, self.llm, settings)

    def prepare(self) -> None:
        """Download what English needs and load what a recall needs, so that a fault shows at the start."""
        for model in ENGLISH_MODELS:
            model.fetch()
        self.index.encoder().question("ready")
