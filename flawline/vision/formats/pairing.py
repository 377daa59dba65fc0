"""Which image a label file or an entry is about. In doubt it is about none: labels on the wrong image do more harm."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import takewhile
from urllib.parse import unquote

from flawline.vision.formats import names
from flawline.vision.formats.text import FormatError
from flawline.vision.samples import Split

_CROWD = 32  # images of one stem past which they are indexed by folder: each part may have its top.jpg
_MOST_ALIKE = 1_000


class NoImage(FormatError):
    pass


class Ambiguous(FormatError):
    def __init__(self, images: list[str]) -> None:
        super().__init__(f"it fits more than one image ({', '.join(sorted(images)[:3])}), so it was not used")
        self.images = images


@lru_cache(maxsize=2**16)
def _place(folder: str) -> tuple[str, ...]:
    """What `images/train` and `labels/train` have in common."""
    return tuple(names.split_named(part) or names.fold(part) for part in names.telling_parts(folder))


def _place_of(image: str) -> tuple[str, ...]:
    return _place(names.folder_of(image))


def _within(short: tuple[str, ...], long: tuple[str, ...]) -> bool:
    rest = iter(long)
    return all(part in rest for part in short)


def _best(images: list[str], score: Callable[[str], float]) -> list[str]:
    if len(images) < 2:
        return images
    scores = list(map(score, images))
    top = max(scores)
    return [image for image, value in zip(images, scores, strict=True) if value == top]


def shared_end(first: str, second: str) -> int:
    """How many parts at the end of two paths are the same."""
    ends = (reversed(re.split(r"[/\\]", names.fold(path))) for path in (first, second))
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(*ends, strict=False))))


class _Index:
    def __init__(self, images: Iterable[str]) -> None:
        self.by_stem: dict[str, list[str]] = {}
        self.places: set[tuple[str, ...]] = set()
        self._crowded: dict[str, dict[str, list[str]]] = {}
        for image in images:
            self.by_stem.setdefault(names.fold(names.stem_of(image)), []).append(image)
            self.places.add(_place_of(image))
        self.last_parts = {place[-1] for place in self.places if place}

    def below(self, stem: str, place: tuple[str, ...]) -> list[str]:
        """The images of this stem whose place holds this one."""
        images = self.by_stem.get(stem, [])
        if len(images) > _CROWD and place:
            if stem not in self._crowded:
                self._crowded[stem] = {}
                for image in images:
                    for part in set(_place_of(image)):
                        self._crowded[stem].setdefault(part, []).append(image)
            images = min((self._crowded[stem].get(part, []) for part in place), key=len)
        if len(images) > _MOST_ALIKE:
            raise Ambiguous(images[:_CROWD])
        return [image for image in images if _within(place, _place_of(image))]

    def at(self, stem: str, place: tuple[str, ...]) -> list[str]:
        if place not in self.places:
            return []
        return [image for image in self.below(stem, place) if _place_of(image) == place]

    def near(self, stem: str, folder: str) -> list[str]:
        """The images of this stem that labels in `folder` can mean, when none is in the same place."""
        place, images = _place(folder), self.by_stem.get(stem, [])
        if below := self.below(stem, place):
            return below
        if place in self.places or (place and place[-1] in self.last_parts) or len(images) > _CROWD:
            return []  # the folder has images of its own, and this one is missing from them
        if split := names.split_of_folder(folder):
            images = [image for image in images if names.split_of_folder(names.folder_of(image)) in (split, None)]
        return _best(images, lambda image: len(set(place) & set(_place_of(image))))


class Pairing:
    def __init__(self, images: Collection[str], known: Collection[str]) -> None:
        self._images, self._known_images = images, known
        self._own = _Index(images)

    @cached_property
    def _known(self) -> _Index:
        return _Index(image for image in self._known_images if image not in self._images)

    def _candidates(self, stem: str, folder: str) -> list[str]:
        stem, place = names.fold(stem), _place(folder)
        found = self._own.at(stem, place) or self._known.at(stem, place) or self._own.near(stem, folder)
        # Labels that come with images are not about a namesake from another import.
        return found or ([] if place in self._own.places else self._known.near(stem, folder))

    def by_stem(self, file: str, stem: str = "", hint: Callable[[], str] = str) -> str:
        """The image of a label file that is named after it. The path that `hint` finds inside breaks ties."""
        stem, folder = stem or names.stem_of(file), names.folder_of(file)
        found = self._candidates(stem, folder)
        if not found and names.is_image(stem):  # a.jpg.xml
            return self.by_path(file, stem)
        found = _best(found, lambda image: names.folder_of(image) == folder)
        found = _best(found, lambda image: names.stem_of(image) == stem)
        if len(found) > 1:
            path = hint()
            found = _best(found, lambda image: shared_end(image, path))
        return _only(found, stem)

    def by_path(self, file: str, path: str, fits: Callable[[str], bool] = bool) -> str:
        """The image that `file` calls `path`, which may be from another computer. `fits` breaks ties."""
        path = unquote(path) if "://" in path else path
        path, home = re.sub(r"^\w+://[^/]*|^\w:(?=/)", "", path.strip().replace("\\", "/")), names.folder_of(file)
        exact = posixpath.normpath(names.join(home, path))
        if exact in self._images:
            return exact
        base, named = names.base_of(path), names.folder_of(path)
        stem = names.stem_of(base) if names.is_image(base) else base
        found = self._candidates(stem, names.folder_of(exact)) if named else []
        elsewhere = (last := _place(named)[-1:]) and (
            last[0] in self._own.last_parts or last[0] in self._known.last_parts
        )
        if not found and not elsewhere:
            found = self._candidates(stem, home)
        elif not found:
            found = [image for image in self._candidates(stem, names.base_of(named)) if last[0] in _place(image)]
        if split := split_in_name(file):
            found = [image for image in found if names.split_of_folder(names.folder_of(image)) in (split, None)] or (
                [] if split in self._own.last_parts else found
            )
        found = _best(found, lambda image: shared_end(image, path))
        found = _best(found, lambda image: names.base_of(image) == base)
        found = _best(found, fits)
        found = _best(found, lambda image: names.fold(names.stem_of(file)) in names.fold(image).split("/"))
        return _only(found, path)


def strays(paired: Mapping[str, str]) -> set[str]:
    """Label files that were paired by stem alone with an image whose folder has its labels elsewhere.

    If line_a/1.jpg is missing, line_a/1.xml is not about line_b/1.jpg.
    """
    places = {(_place_of(file), _place_of(image)) for file, image in paired.items()}
    foreign = {(own, other) for own, other in places if (other, other) in places and not _within(own, other)}
    return {file for file, image in paired.items() if foreign and (_place_of(file), _place_of(image)) in foreign}


@lru_cache(maxsize=256)
def split_in_name(file: str) -> Split | None:
    """The split of a file such as `instances_val2017.json`."""
    splits = set(filter(None, map(names.split_named, re.split(r"[\W_]+", names.stem_of(file)))))
    return splits.pop() if len(splits) == 1 else None


def _only(images: list[str], wanted: str) -> str:
    if not images:
        raise NoImage(f"its image {wanted} was not found")
    if len(images) > 1:
        raise Ambiguous(images)
    return images[0]
