from typing import Annotated, Any, Literal

from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field, StringConstraints
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations import bin, bulk, placing
from flawline.annotations.api.grids import MAX_IDS
from flawline.annotations.bulk import BulkOutcome
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.roles import Action
from flawline.vision.samples import MAX_IMAGE_NAME

Id = Annotated[int, Field(ge=1, le=2**53)]


class Selection(BaseModel):
    ids: list[Id] = Field(max_length=MAX_IDS)


class Tagging(Selection):
    class_id: Id
    present: bool = Field(True, description="False removes the tag.")


class DefectChange(Selection):
    class_id: Id | None = Field(description="The new class, or null to delete them.")


class Undoing(BaseModel):
    revisions: list[tuple[Id, Id]] = Field(max_length=MAX_IDS)


class SplitChange(Selection):
    split: Literal["train", "val", "test", "none"]
    move_settled: bool = Field(False, description="Also move images whose split a version has used.")


class GroupChange(Selection):
    group: Annotated[
        str, StringConstraints(strip_whitespace=True, max_length=MAX_IMAGE_NAME, pattern=r"^[^\x00-\x1f]*$")
    ]


class Joining(BaseModel):
    sets: list[list[Id]] = Field(max_length=MAX_IDS)


def _action(summary: str, request: type[BaseModel], description: str = "") -> Any:
    return extend_schema(summary=summary, description=description, request=request, responses=BulkOutcome)


class Relabelling(ProjectEndpoint[Project]):
    needs = {"POST": Action.REVIEW}


class Arranging(ProjectEndpoint[Project]):
    needs = {"POST": Action.MANAGE_DATA}


class MarkGood(Relabelling):
    @_action("Mark unlabelled images as good parts", Selection, "Images with defects are skipped.")
    def post(self, request: Request, id: int) -> Response:
        return Response(bulk.mark_good(self.project, Selection.model_validate(request.data).ids, self.user))


class SetTag(Relabelling):
    @_action("Add or remove a tag", Tagging, "An image left without shapes and tags becomes unlabelled.")
    def post(self, request: Request, id: int) -> Response:
        body = Tagging.model_validate(request.data)
        return Response(bulk.set_tag(self.project, body.ids, body.class_id, self.user, present=body.present))


class ChangeDefects(Relabelling):
    @_action("Reclassify or delete defects", DefectChange, "The ids come from `defect-ids`; stale ones are skipped.")
    def post(self, request: Request, id: int) -> Response:
        body = DefectChange.model_validate(request.data)
        return Response(bulk.change_defects(self.project, body.ids, body.class_id, self.user))


class Undo(Relabelling):
    @_action("Undo a change of labels", Undoing, "Images that have been saved since are skipped.")
    def post(self, request: Request, id: int) -> Response:
        return Response(bulk.undo_revisions(self.project, Undoing.model_validate(request.data).revisions, self.user))


class SetSplit(Arranging):
    @_action("Set the split", SplitChange, "Their groups and identical files move with them.")
    def post(self, request: Request, id: int) -> Response:
        body = SplitChange.model_validate(request.data)
        split = "" if body.split == "none" else body.split
        return Response(placing.set_split(self.project, body.ids, split, move_settled=body.move_settled))


class SetGroup(Arranging):
    @_action("Set the group", GroupChange, "A group that would span splits moves to train, or else to val.")
    def post(self, request: Request, id: int) -> Response:
        body = GroupChange.model_validate(request.data)
        return Response(placing.set_group(self.project, body.ids, body.group))


class Join(Arranging):
    @_action("Put each set of images in one group and split", Joining)
    def post(self, request: Request, id: int) -> Response:
        return Response(placing.join_duplicates(self.project, Joining.model_validate(request.data).sets))


class MoveToBin(Arranging):
    @_action("Move images to the bin", Selection)
    def post(self, request: Request, id: int) -> Response:
        return Response(bin.move_to_bin(self.project, Selection.model_validate(request.data).ids))


class Restore(Arranging):
    @_action("Restore images from the bin", Selection)
    def post(self, request: Request, id: int) -> Response:
        return Response(bin.restore(self.project, Selection.model_validate(request.data).ids))


class DeleteForGood(Arranging):
    @_action("Delete images in the bin for good", Selection, "Those that a version holds are skipped.")
    def post(self, request: Request, id: int) -> Response:
        return Response(bin.delete_for_good(self.project, Selection.model_validate(request.data).ids))


_ACTIONS = {
    "good": MarkGood,
    "tag": SetTag,
    "defects": ChangeDefects,
    "undo": Undo,
    "split": SetSplit,
    "group": SetGroup,
    "join": Join,
    "bin": MoveToBin,
    "restore": Restore,
    "delete": DeleteForGood,
}
urlpatterns = [path(f"projects/<int:id>/bulk/{name}/", view.as_view()) for name, view in _ACTIONS.items()]
