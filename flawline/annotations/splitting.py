"""Deciding which images train, validate and test. Pure and deterministic."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

SHARES = {"train": 0.8, "val": 0.1, "test": 0.1}
SHARES_WITHOUT_TEST = {"train": 0.9, "val": 0.1}
_DELIBERATE = 20  # this many images without a test split among them are a choice, not an accident


@dataclass(slots=True)
class Candidate:
    id: int
    digest: str
    group: str
    split: str  # empty if it has none yet
    settled: bool
    classes: frozenset[int]


def assign_splits(candidates: Sequence[Candidate]) -> None:
    """Give every candidate a split, stratified by class, keeping duplicates and groups together."""
    given = Counter(candidate.split for candidate in candidates)
    free_count = given.pop("", 0)
    no_test = not given["test"] and given.total() >= max(free_count, _DELIBERATE)
    clusters = find_clusters(candidates)
    for cluster in clusters:
        # A cluster that the import itself divided is left so; its newcomers go where they cannot leak into train.
        known = {member.split for member in cluster}
        inherited = next((split for split in ("test", "val", "train") if split in known), "")
        for member in cluster:
            member.split = member.split or inherited
    if given["train"] and not given["val"]:
        spare = [c for c in clusters if all(member.split == "train" and not member.settled for member in c)]
        _deal(spare, SHARES_WITHOUT_TEST, already=())
    free = [cluster for cluster in clusters if not cluster[0].split]
    _deal(free, SHARES_WITHOUT_TEST if no_test else SHARES, already=[c for c in candidates if c.split])


def assign_folds(clusters: list[list[Candidate]], count: int) -> None:
    """Give whole clusters the splits "0", "1" and so on, evenly and stratified by class."""
    _deal(clusters, {str(fold): 1 / count for fold in range(count)}, already=())


def find_clusters(candidates: Iterable[Candidate]) -> list[list[Candidate]]:
    """Images tied together by their groups and by identical files."""
    parent: dict[Hashable, Hashable] = {}

    def root(key: Hashable) -> Hashable:
        while parent.setdefault(key, key) != key:
            parent[key] = parent[parent[key]]
            key = parent[key]
        return key

    for candidate in candidates:
        if candidate.group:
            parent[root(candidate.digest)] = root(("group", candidate.group))
    members = defaultdict(list)
    for candidate in candidates:
        members[root(candidate.digest)].append(candidate)
    return list(members.values())


def _strata(members: Iterable[Candidate]) -> Counter[int]:
    """Images by class; good parts count as class 0."""
    return Counter(key for member in members for key in member.classes or (0,))


def _deal(clusters: list[list[Candidate]], shares: dict[str, float], already: Sequence[Candidate]) -> None:
    """Rare classes first, each cluster goes to the split that most lacks its rarest class."""
    dealt = {split: _strata(c for c in already if c.split == split) for split in shares}
    sizes = Counter(candidate.split for candidate in already)
    rarity = _strata(member for cluster in clusters for member in cluster)

    def rarest(strata: Counter[int]) -> int:
        return min(strata, key=lambda key: (rarity[key], key))

    # Ordering by content hash shuffles, and gives the same answer for the same images in any order.
    queue = [(_strata(cluster), min(member.digest for member in cluster), cluster) for cluster in clusters]
    for strata, _, cluster in sorted(queue, key=lambda entry: (rarity[rarest(entry[0])], entry[1])):
        key = rarest(strata)
        total = strata[key] + sum(counts[key] for counts in dealt.values())
        # Ties go to the smaller split, or val would take the one spare image of every small class.
        chosen = max(shares, key=lambda split: (shares[split] * total - dealt[split][key], -sizes[split]))
        sizes[chosen] += len(cluster)
        dealt[chosen].update(strata)
        for member in cluster:
            member.split = chosen
