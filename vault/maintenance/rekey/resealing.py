"""Reseals every secret, and signs every warrant again, under new keys. Use it inside a transaction."""

import json

from vault.crypto.envelope import open_envelope, seal
from vault.crypto.keys import Keyring, Purpose
from vault.crypto.signatures import sign, verify
from vault.errors import Denied, Rejected
from vault.features.approvals.held_writes import reseal_held
from vault.graph.stored_rows import replace_envelopes
from vault.maintenance.rekey.job import RekeyJob
from vault.model.approvals import SealedSecret
from vault.storage.database import Database


class Resealer:
    def __init__(self, db: Database, job: RekeyJob) -> None:
        self._db = db
        self._job = job
        self._old = Keyring(job.old_keyring).reviewer
        self._new = Keyring(job.new_keyring).reviewer
        # A node must go on equalling its changes, so one old envelope becomes one new one.
        self._done: dict[str, SealedSecret] = {}
        self.resealed: set[str] = set()
        self.unopened: set[str] = set()

    def reseal_secrets(self) -> None:
        replace_envelopes(self._db, self._envelope_for)
        reseal_held(self._db, self._resealed)

    def sign_warrants(self) -> int:
        """Returns how many it refused to sign."""
        refused = 0
        for key in self._db.column("SELECT key FROM warrants"):
            [(statement, signature)] = self._db.rows(
                "SELECT statement, signature FROM warrants WHERE key = ?", (key,)
            )
            try:
                verify(self._job.old_public.verifying, Purpose.WARRANT, statement, signature)
            except Denied:
                refused += 1
                continue
            signature = sign(self._new, Purpose.WARRANT, statement)
            self._db.execute("UPDATE warrants SET signature = ? WHERE key = ?", (signature, key))
        return refused

    def _envelope_for(self, node_id: str, body: str) -> str:
        fields = json.loads(body)
        bound = {"id": node_id, "space": fields.get("space", ""), "stub": fields.get("text", "")}
        bound |= {"host": fields.get("host"), "envelope": fields["envelope"]}
        sealed = SealedSecret.model_validate_json(json.dumps(bound))
        return str(self._resealed(sealed).model_dump(mode="json")["envelope"])

    def _resealed(self, sealed: SealedSecret) -> SealedSecret:
        if (known := sealed.model_dump_json()) not in self._done:
            try:
                # This is the innermost content, so no `earlier` envelope stays under the old key.
                content = open_envelope(self._old, sealed)
            except Rejected:
                # Refusing would let one forged envelope keep a vault on keys that have leaked.
                self.unopened.add(sealed.id)
                return sealed
            envelope = seal(
                self._job.new_public.sealing, content, id=sealed.id, space=sealed.space, stub=sealed.stub
            )
            self._done[known] = sealed.model_copy(update={"envelope": envelope})
            self.resealed.add(sealed.id)
        return self._done[known]
