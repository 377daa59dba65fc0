"""Threads of comments on an image."""

from flawline.annotations.models import Comment, Image
from flawline.errors import UserError
from flawline.platform.models import User
from flawline.vision.shapes import Point

MAX_TEXT = 2000
MAX_COMMENTS = 500  # on one image


def add_comment(image: Image, author: User, *, text: str, at: Point | None = None) -> Comment:
    width, height = image.file.width, image.file.height
    if at and not (0 <= at[0] <= width and 0 <= at[1] <= height):
        raise UserError(f"The comment's place lies outside the {width} x {height} image.")
    return _add(image, author=author, text=text, at=at)


def answer_comment(comment: Comment, author: User, *, text: str) -> Comment:
    return _add(comment.image, author=author, text=text, parent=comment.parent or comment)


def resolve_thread(comment: Comment, *, resolved: bool) -> None:
    Comment.objects.filter(pk=comment.parent_id or comment.pk).update(resolved=resolved)


def _add(image: Image, **fields: object) -> Comment:
    if image.comments.count() >= MAX_COMMENTS:
        raise UserError(f"An image takes at most {MAX_COMMENTS} comments.")
    return image.comments.create(**fields)
