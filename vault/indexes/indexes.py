"""The indexes of an open vault. Each is derived from the graph, and follows every change of it."""

from vault.background import Background
from vault.clock import Clock
from vault.indexes.communities.index import Communities
from vault.indexes.corpus import Corpus
from vault.indexes.corrections import Corrections
from vault.indexes.keywords import KeywordIndex
from vault.indexes.links import Links
from vault.indexes.semantic.index import LoadEmbedder, SemanticIndex
from vault.indexes.semantic.snapshot import VectorSnapshot
from vault.indexes.sessions import SessionIndex
from vault.model.event_bus import EventBus
from vault.model.graph import Node
from vault.text.succession import drop_cached_texts


class Indexes:
    def __init__(
        self,
        corpus: Corpus,
        snapshot: VectorSnapshot,
        load_embedder: LoadEmbedder,
        background: Background,
        events: EventBus,
        clock: Clock,
    ) -> None:
        self.corpus = corpus
        self.catalog = corpus.catalog
        self.semantic = semantic = SemanticIndex(corpus, background, events, clock, snapshot, load_embedder)
        self.corrections = Corrections(corpus)
        self.links = Links(corpus.db)
        self.keywords = KeywordIndex(corpus)
        self.sessions = SessionIndex(corpus)
        self.communities = Communities(corpus, semantic, background, events, clock)
        corpus.graph.edges.watchers += [self.links.watch, self.communities.watch_edge]
        corpus.graph.watchers += [
            index.watch
            for index in (
                self.catalog,
                self.corrections,
                self.keywords,
                semantic,
                self.sessions,
                self.communities,
            )
        ]
        corpus.graph.watchers.append(self._drop_purged_text)

    def _drop_purged_text(self, old: Node | None, new: Node | None) -> None:
        if new is None:
            self.corpus.db.on_commit(drop_cached_texts)
