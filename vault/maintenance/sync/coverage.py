"""A set of segments: for each replica, its segments' numbers as the bits of an integer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from vault.maintenance.sync.segment import Manifest


@dataclass(frozen=True)
class Coverage:
    bits: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def read(cls, spelled: Mapping[str, str]) -> "Coverage":
        return cls({replica: int(digits, 16) for replica, digits in spelled.items()})

    @classmethod
    def of(cls, manifests: Iterable[Manifest]) -> "Coverage":
        coverage = cls()
        for manifest in manifests:
            coverage |= cls.read(manifest.covers) | cls({manifest.replica: 1 << manifest.number})
        return coverage

    def spelled(self) -> dict[str, str]:
        return {replica: f"{bits:x}" for replica, bits in self.bits.items()}

    def __or__(self, other: "Coverage") -> "Coverage":
        replicas = {*self.bits, *other.bits}
        return Coverage({name: self.bits.get(name, 0) | other.bits.get(name, 0) for name in replicas})

    def includes(self, other: "Coverage") -> bool:
        return not any(bits & ~self.bits.get(replica, 0) for replica, bits in other.bits.items())

    def has(self, replica: str, number: int) -> bool:
        return bool(self.bits.get(replica, 0) >> number & 1)

    def next_number(self, replica: str) -> int:
        return self.bits.get(replica, 0).bit_length()

    def gaps(self) -> dict[str, int]:
        """How many segments are missing below each replica's last."""
        counts = {replica: bits.bit_length() - bits.bit_count() for replica, bits in self.bits.items()}
        return {replica: count for replica, count in counts.items() if count}
