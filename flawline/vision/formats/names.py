"""What the names of files and folders tell. Names are relative, with / between folders."""

import re
import unicodedata
from functools import lru_cache

from flawline.vision.images import SUFFIXES
from flawline.vision.samples import MAX_IMAGE_NAME, Split

_IMAGES = r"images?|imgs?|pics?|pictures?|photos?"
_MASKS = r"masks?|ground[ _-]?truths?|gts?"
IMAGE_FOLDER = re.compile(rf"(jpe?g|png|bmp|raw)?[ _-]?({_IMAGES})|jpe?g|png|bmp|图片|图像")
MASK_FOLDER = re.compile(
    rf"(.*[ _-])?({_MASKS}|labels?|annotations?)([ _-](png|dir))?|segmentation(class(png|aug|raw)?|s)?|seg|ann(_dir)?"
)
PLAIN_FOLDER = re.compile(
    r"data(set)?|xmls?|txts?|jsons?|annos?|un(labell?ed|sorted|split)|todo|img_dir|未?标注|标签|\.*"
)
SURE_MASK_FOLDER = re.compile(rf"(^|/)({_MASKS}|segmentationclass)(/|$)", re.IGNORECASE)
_KIND_AT_END = re.compile(rf"[ _-]({_IMAGES}|{_MASKS}|labels?|annotations?|xmls?)$", re.IGNORECASE)
_SPLIT = re.compile(
    rf"(?:(train)(?:ing|[ _-]?val)?|(val)(?:id|idation)?|(test)(?:ing)?)[ _-]?(?:20\d\d|set|data|{_IMAGES})?"
)


def folder_of(name: str) -> str:
    return name.rpartition("/")[0]


def base_of(name: str) -> str:
    return name.rpartition("/")[2]


def stem_of(name: str) -> str:
    base = base_of(name)
    return base.rpartition(".")[0] or base


def suffix_of(name: str) -> str:
    return base_of(name)[len(stem_of(name)) :].lower()


def is_image(name: str) -> bool:
    return suffix_of(name) in SUFFIXES


def is_proper(name: str) -> bool:
    """Whether an image may have this name."""
    printable = name.isprintable() or all(unicodedata.category(letter) not in ("Cc", "Cs") for letter in name)
    return printable and len(name) <= MAX_IMAGE_NAME and {"", ".", ".."}.isdisjoint(name.split("/"))


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def composed(text: str) -> str:
    """Text with its accents joined to their letters; macOS takes them apart in file names."""
    return unicodedata.normalize("NFC", text)


def fold(text: str) -> str:
    """The form in which names are compared, since Windows ignores case."""
    return composed(text).lower()


def natural(name: str) -> str:
    """A sort key that puts a2 before a10."""
    return re.sub(r"\d+", lambda digits: chr(48 + len(run := digits[0].lstrip("0"))) + run, name.lower())


def split_named(word: str) -> Split | None:
    match = _SPLIT.fullmatch(word.strip().lower())
    return match[match.lastindex or 0] if match else None  # type: ignore[return-value]


@lru_cache(maxsize=2**16)
def telling_parts(folder: str) -> tuple[str, ...]:
    """A folder's path without the parts, such as `images` and `labels`, that only say what kind of file is there."""
    parts = (_KIND_AT_END.sub("", part) for part in folder.split("/"))
    kinds = (IMAGE_FOLDER, MASK_FOLDER, PLAIN_FOLDER)
    return tuple(part for part in parts if not any(kind.fullmatch(part.lower()) for kind in kinds))


@lru_cache(maxsize=2**16)
def split_of_folder(folder: str) -> Split | None:
    return next(filter(None, map(split_named, reversed(telling_parts(folder)))), None)
