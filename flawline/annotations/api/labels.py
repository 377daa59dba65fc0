import re
from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.api.wire import NewLabelsJson, SuggestedLabelsJson
from flawline.annotations.class_map import ClassMap, Stored
from flawline.annotations.labels import StaleRevision, save_labels
from flawline.annotations.models import Image
from flawline.annotations.suggestions import ACCEPTED, DISMISSED, shown_suggestions
from flawline.errors import UserError
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.roles import Action
from flawline.vision.samples import Labels

IF_MATCH = OpenApiParameter(
    "If-Match", str, "header", required=True, description="The ETag of the labels that you changed."
)
DIGEST = OpenApiParameter("digest", str, description="Of the picture that you labelled. If the id is another's: 409.")


def shown_labels(stored: Stored | None, classes: ClassMap) -> dict[str, Any]:
    empty = {"labelled": stored is not None, "shapes": [], "tags": [], "attributes": {}}
    return empty | classes.show(stored or {})


def labels_reply(image: Image, stored: Stored | None, classes: ClassMap) -> Response:
    headers = {"ETag": f'"{image.revision}"', "Cache-Control": "no-store"}
    shown = shown_labels(stored, classes) | shown_suggestions(image.pk, classes)
    return Response(shown | {"revision": image.revision}, headers=headers)


def _given_answers(body: dict[str, Any]) -> dict[str, str | None]:
    answers = body.get("answers", {})
    if not isinstance(answers, dict) or any(answer not in (ACCEPTED, DISMISSED, None) for answer in answers.values()):
        raise UserError(f"`answers` must be an object whose values are “{ACCEPTED}”, “{DISMISSED}” or null.")
    return answers


def _given_labels(body: dict[str, Any], before: dict[str, Any], classes: ClassMap) -> Labels | None:
    if body.get("labelled") is False:
        if body.get("shapes") or body.get("tags"):
            raise UserError("An unlabelled image can have no shapes or tags.")
        return None
    if "shapes" not in body:
        raise UserError("The body lacks `shapes`. An empty list marks a good part.")
    given = before | body
    for part in ("shapes", "tags"):
        for mark in given[part] if isinstance(given[part], list) else ():
            if isinstance(mark, dict) and isinstance(mark.get("class_id"), int):
                mark["class"] = classes.find(mark["class_id"]).name
    return Labels.from_json(given)


class ImageLabels(ProjectEndpoint[Image]):
    targets = Image.objects.with_labels().select_related("project", "file")
    needs = {"GET": Action.VIEW, "PUT": Action.LABEL}

    @extend_schema(summary="An image's labels, with an ETag", responses=SuggestedLabelsJson)
    def get(self, request: Request, id: int) -> Response:
        return labels_reply(self.target, self.target.stored_labels, ClassMap.of(self.project))

    @extend_schema(
        summary="Save an image's labels",
        description="412 means that someone saved in between; nothing is changed then.",
        parameters=[IF_MATCH, DIGEST],
        request=NewLabelsJson,
        responses=SuggestedLabelsJson,
    )
    def put(self, request: Request, id: int) -> Response:
        # A proxy that compresses marks the tag as weak.
        tag = re.fullmatch(r'(?:W/)?"?([0-9]{1,9})"?', request.headers.get("If-Match", ""))
        if not tag:
            return Response({"detail": "Send the labels' ETag in If-Match, so that no one's work is lost."}, 428)
        # Another data folder, served at the same address, gives the same ids to other pictures.
        if request.query_params.get("digest") not in (None, self.target.file_id):
            return Response({"detail": "These labels were drawn on another picture than the server has here."}, 409)
        classes = ClassMap.of(self.project)
        labels = _given_labels(self.json, shown_labels(self.target.stored_labels, classes), classes)
        answers = _given_answers(self.json)
        try:
            stored = save_labels(
                self.target, labels, based_on=int(tag[1]), classes=classes, author=self.user, answers=answers
            )
        except StaleRevision as stale:
            return Response({"detail": str(stale)}, 412)
        return labels_reply(self.target, stored, classes)


urlpatterns = [path("images/<int:id>/labels/", ImageLabels.as_view())]
