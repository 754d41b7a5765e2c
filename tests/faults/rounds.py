"""One round: an activity runs beside a writer, a kill ends it, and the vault is opened and examined."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from tests.credentials import github_token
from tests.faults.support import everything
from vault.errors import Locked, Unavailable

_WRITER_PAUSE_SECONDS = 0.01


class Activity:
    """Writing alone. A subclass adds its own work, and what must hold of that."""

    window_seconds = 0.7
    """The kill comes at a random moment within this time."""

    def __init__(self, keeper, random):
        self.keeper = keeper
        self.random = random
        self.tally = Counter()
        self.acknowledged = set()
        self._numbers = count()
        self._forgotten = set()
        self._batches = []
        self._secrets = {}

    def play(self):
        self.prepare()
        self.interrupt()
        self.keeper.start()
        self._verify_writes()
        self.verify()
        self.keeper.assert_sound()
        self.tally["rounds"] += 1
        self.tally["acknowledged writes"] = len(self.acknowledged) + len(self._forgotten) + len(self._secrets)

    def prepare(self):
        pass

    def step(self, agent):
        """Repeated until the kill."""
        batch = self.notes(10)
        self._batches.append(set(batch))
        agent.do("remember", items=[{"text": text} for text in batch])
        self.acknowledged.update(batch)
        (doomed,) = self.notes(1)
        agent.do("forget", id=agent.remember(doomed))
        self._forgotten.add(doomed)

    def verify(self):
        pass

    def close(self):
        self.keeper.stop()

    def interrupt(self):
        with ThreadPoolExecutor() as pool:
            workers = [pool.submit(repeat, step, self.keeper.agent()) for step in (self.step, self.write)]
            try:
                time.sleep(self.random.uniform(0, self.window_seconds))
            finally:
                self.keeper.kill()
        for worker in workers:
            worker.result()

    def notes(self, how_many):
        return [f"Worker {next(self._numbers)} reads its jobs from the main queue" for _ in range(how_many)]

    def write(self, agent):
        (text,) = self.notes(1)
        if self.random.random() < 0.1:
            text = f"{text} with {github_token()}"
            self._secrets[agent.remember(text)] = text
        else:
            agent.remember(text)
            self.acknowledged.add(text)
        time.sleep(_WRITER_PAUSE_SECONDS)

    def _verify_writes(self):
        kept = texts_in(self.keeper)
        assert not self.acknowledged - kept, f"lost: {sorted(self.acknowledged - kept)}"
        assert not self._forgotten & kept, "a forgotten memory is back"
        assert all(batch <= kept or not batch & kept for batch in self._batches), "half a batch was stored"
        reviewer = self.keeper.reviewer()
        for secret, text in self._secrets.items():
            assert reviewer.read_secret(secret).text == text


def repeat(step, agent):
    """Until the keeper goes. One that is locked refuses the call under way before it hangs up."""
    try:
        while True:
            step(agent)
    except Locked:
        pass
    except Unavailable as error:
        if "the vault is being locked" not in error.message:
            raise


def texts_in(vault):
    """A collection may have merged a note with its twin, which ends in a full stop."""
    return {memory["text"].rstrip(".") for memory in everything(vault.agent())}
