"""One exchange with the remote: read what is new, write what is ours, and replace what must go.

A file is deleted only by a replica that has read it, once a checkpoint with all that it held is written.
One with a change that is held back is never deleted here.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from vault.access.call import Call
from vault.access.services import Services
from vault.crypto.header_file import read_header
from vault.crypto.keys import EverydayKey, Purpose, random_id
from vault.errors import Conflict
from vault.maintenance.sync import graph_uses, outgoing, state
from vault.maintenance.sync.coverage import Coverage
from vault.maintenance.sync.incoming import SegmentImporter
from vault.maintenance.sync.key_files import FORMAT, KeyFile, KeyName, key_names, key_tag, vault_tag
from vault.maintenance.sync.ledger import EVERYTHING, KnownFile, Ledger
from vault.maintenance.sync.remote import Remote
from vault.maintenance.sync.segment import Frame, Manifest, Segment, UnreadableSegment, pack
from vault.maintenance.sync.tracker import Tracker
from vault.model.caller import KEEPER

_SUFFIX = ".segment"
_NUMBERED = re.compile(r".*/([a-z2-7]{16})-([0-9]{8})-[a-z2-7]{16}\.segment")
_MOST_FILES = 200
_RECHECK_SECONDS = 86_400
_EXPIRY_BATCH_SECONDS = 86_400
_MOST_ROUNDS = 8


class Exchange:
    def __init__(self, services: Services, key: EverydayKey, tracker: Tracker, remote: Remote) -> None:
        self._services = services
        self._db = services.db
        self._everyday = key
        self._tracker = tracker
        self._remote = remote
        self._ledger = Ledger(services.db)
        self._key = key.derive(Purpose.SYNC)
        self._now = services.clock().timestamp()
        with self._db.transaction(durable=False):
            tags = vault_tag(services.graph.ids), self._ledger.generation, key_tag(key)
        self._name = KeyName(*tags, services.graph.log.replica)
        self._folder = f"{self._name.key}/"
        self._versions = remote.versions()
        self._unreadable: dict[str, str] = {}
        self._early_uses: dict[str, float] = {}
        self.replicas = len({self._name.replica, *(name.replica for name in key_names(self._versions))})
        self.sent = self.received = 0

    def check_vault(self) -> None:
        names = key_names(self._versions)
        if any(name.vault != self._name.vault for name in names):
            raise Conflict(
                "another vault syncs to that place. Name an empty folder, or make a replica of that vault "
                "with `lockleaf join URL` under another LOCKLEAF_HOME"
            )
        if any(name.age > self._name.age for name in names):
            raise Conflict(
                "the keys were changed on another machine, so syncing has stopped. Nothing is lost: "
                "run `lockleaf join URL` here to take the new keys"
            )

    def run(self) -> list[str]:
        """Returns what is wrong in the remote."""
        self.check_vault()
        self._offer_keys()
        self._read()
        self._write()
        return self._problems()

    def _offer_keys(self) -> None:
        header, name = read_header(self._services.home), self._name
        offered = KeyFile.parse(self._remote.read(str(name))) if str(name) in self._versions else None
        is_current = offered and offered.header == header and offered.ids(name, self._everyday)
        if not (offered and is_current and offered.format == FORMAT):
            file = KeyFile.holding(name, header, self._everyday, self._services.graph.ids)
            self._remote.write(str(name), file.encoded())
        for other in key_names(self._versions):
            # After `passwd`, the same header under an earlier replica's name would take the old passphrase.
            is_outdated = offered and not is_current and other != name and self._is_like(other, offered)
            if other.age < name.age or is_outdated:
                self._remote.delete(str(other))
            elif other != name:
                self._stop_format_1(other)

    def _stop_format_1(self, name: KeyName) -> None:
        """A replica of format 1 can't hold a change back. It stops when its own key file is newer."""
        file = KeyFile.parse(self._remote.read(str(name)))
        if file and file.format < FORMAT:
            self._remote.write(str(name), file.model_copy(update={"format": FORMAT}).encoded())

    def _is_like(self, other: KeyName, offered: KeyFile) -> bool:
        theirs = KeyFile.parse(self._remote.read(str(other)))
        return theirs is not None and theirs.header == offered.header

    def _read(self) -> None:
        """A change may need one in a later file, so a file with a refusal is tried again after progress."""
        for _ in range(_MOST_ROUNDS):
            with self._db.transaction(durable=False):
                known = self._ledger.files()
                for name in known.keys() - self._versions.keys():
                    self._ledger.forget_file(name)
            self._unreadable.clear()
            ours = sorted(n for n in self._versions if n.startswith(self._folder) and n.endswith(_SUFFIX))
            importers = []
            for name in ours:
                if importer := self._read_file(name, known.get(name)):
                    importers.append(importer)
                    known = {} if importer.has_revived else known
            self.received += (received := sum(importer.received for importer in importers))
            if not any(importer.has_revived or (importer.refused and received) for importer in importers):
                break
        call = Call(self._services, KEEPER)
        state.settle_waiting(call)
        with self._db.transaction():
            state.apply_uses(call, self._early_uses)
            if self.received:
                call.audit("synced", None, received=self.received)

    def _read_file(self, name: str, known: KnownFile | None) -> SegmentImporter | None:
        version = self._versions[name]
        if known and known.version == version and abs(self._now - known.checked_at) < _RECHECK_SECONDS:
            return None
        importer = None
        try:
            if (segment := self._open(name)) is None:
                del self._versions[name]
            elif known and not known.held and known.manifest == segment.manifest:
                self._note(name, replace(known, version=version, checked_at=self._now))
                return None
            else:
                importer = SegmentImporter(
                    self._services, self._tracker, max(self.replicas, 2), self._early_uses
                )
                with self._tracker.receiving() as erasures:
                    importer.take(segment.frames())
                if importer.refused:
                    raise UnreadableSegment(
                        f"holds {importer.refused} changes that lack the reviewer's signature or make no "
                        "sense. They were ignored. If this lasts, run `lockleaf rekey`"
                    )
                clean_at = EVERYTHING if importer.holds_erased else erasures()
                # Otherwise it is read again, for what it held of that memory before.
                if not importer.has_revived:
                    figures = (clean_at, self._now, importer.held, importer.needs)
                    self._note(name, KnownFile(version, segment.manifest, *figures))
                return importer
        except UnreadableSegment as error:
            self._unreadable[name] = str(error)
        with self._db.transaction(durable=False):
            self._ledger.forget_file(name)
        return importer

    def _open(self, name: str) -> Segment | None:
        data = self._remote.read(name)
        return None if data is None else Segment(self._key, data)

    def _note(self, name: str, file: KnownFile) -> None:
        with self._db.transaction():
            self._ledger.note_file(name, file)

    def _write(self) -> None:
        services, replica = self._services, self._name.replica
        with self._db.transaction(durable=False):
            listed, known, sent = self._ledger.files(), self._ledger.known, self._ledger.sent
            files = {name: file for name, file in listed.items() if not file.held}
            usable = [name for name in files if name.startswith(self._folder)]
            stored = Coverage.of(f.manifest for name, f in listed.items() if name.startswith(self._folder))
            is_checkpoint = (
                sent == EVERYTHING
                or len(files) > min(len(usable), _MOST_FILES)
                or any(file.erasures < self._ledger.erasures for file in files.values())
                or abs(self._now - (self._ledger.first_expiry or self._now)) >= _EXPIRY_BATCH_SECONDS
                or not stored.includes(known)
            )
            if is_checkpoint:
                self._ledger.count_expiries_as_erasure()
            erasures, last = self._ledger.erasures, services.graph.log.last_seq()
            unsent = services.graph.log.count_own(after=sent)
            uses = services.graph.nodes.last_uses_by_key(self._db.column("SELECT node FROM sync_uses"))
            used = {node_id: used_at for _, node_id, used_at in uses}
            graphs = graph_uses.of_open_graphs(services, untold_only=True)
        if is_checkpoint or unsent or used or graphs:
            # Nothing is published that a power cut could still take from this replica.
            with self._db.transaction():
                self._ledger.flush()
            covers = known.spelled() if is_checkpoint else {}
            manifest = Manifest(replica=replica, number=known.next_number(replica), covers=covers)
            own = chain(outgoing.logged(services, sent, last, replica), outgoing.uses(used | graphs))
            data = pack(self._key, manifest, self._everything(last, usable) if is_checkpoint else own)
            name = f"{self._folder}{replica}-{manifest.number:08}-{random_id()}{_SUFFIX}"
            version = self._remote.write(name, data)
            with self._db.transaction():
                self._ledger.note_file(name, KnownFile(version, manifest, erasures, self._now))
                self._ledger.sent = last
                graph_uses.note_told(services, graphs)
                # A node that was used again meanwhile stays listed.
                unchanged = set(uses) & set(services.graph.nodes.last_uses_by_key(key for key, *_ in uses))
                self._db.execute_many("DELETE FROM sync_uses WHERE node = ?", (use[:1] for use in unchanged))
            self.sent, stored = unsent, stored | Coverage.of([manifest])
        self._delete([*(files if is_checkpoint else ()), *self._mended(stored)])

    def _everything(self, last: int, names: list[str]) -> Iterator[Frame]:
        yield from outgoing.logged(self._services, 0, last, None)
        with self._db.transaction(durable=False):
            has_erased = self._db.value("SELECT 1 FROM tombstones LIMIT 1")
            graphs = graph_uses.of_open_graphs(self._services, untold_only=False)
        yield from outgoing.uses(graphs)
        if has_erased and self.replicas > 1:
            yield from outgoing.kept_for_others(self._services, self._still_whole(names), self.replicas)

    def _still_whole(self, names: list[str]) -> Iterator[Segment]:
        for name in names:
            try:
                yield from filter(None, [self._open(name)])
            except UnreadableSegment:
                continue  # All else that it held is in this replica's log.

    def _mended(self, stored: Coverage) -> list[str]:
        """The unreadable files whose place a sound one has taken."""
        numbered = filter(None, map(_NUMBERED.fullmatch, self._unreadable))
        return [name[0] for name in numbered if stored.has(name[1], int(name[2]))]

    def _delete(self, names: list[str]) -> None:
        for name in names:
            self._remote.delete(name)
            self._unreadable.pop(name, None)
            with self._db.transaction(durable=False):
                self._ledger.forget_file(name)

    def _problems(self) -> list[str]:
        with self._db.transaction(durable=False):
            stored = Coverage.of(file.manifest for file in self._ledger.files().values())
            gaps = (self._ledger.known | stored).gaps()
        return [f"{name} {why}" for name, why in sorted(self._unreadable.items())[:10]] + [
            f"{count} of replica {replica}'s segments are missing; it writes them again when it next syncs"
            for replica, count in sorted(gaps.items())
        ]
