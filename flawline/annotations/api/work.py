from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import Q
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.filters import ImageFilterSerializer, filter_images
from flawline.annotations.models import Image, Queue, Tally
from flawline.annotations.teamwork import assignment, progress, queues, summary
from flawline.errors import UserError
from flawline.platform.models import Project, User
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.roles import Action


class MyWorkSerializer(serializers.Serializer):
    returned = serializers.IntegerField(help_text="Sent back to you.")
    assigned = serializers.IntegerField(help_text="Assigned to you, and not yet submitted.")
    pool = serializers.IntegerField(help_text="Need labelling, and belong to nobody.")
    submitted = serializers.IntegerField(help_text="Yours, waiting for review.")
    doubted = serializers.IntegerField(help_text="The label check has found likely mistakes on them.")
    to_review = serializers.IntegerField(help_text="Other submitted images.")
    skipped = serializers.IntegerField()
    alone = serializers.BooleanField(help_text="Nobody else labels or reviews in this project.")


class QueueChoiceSerializer(serializers.Serializer):
    queue = serializers.ChoiceField(Queue.values)


class NextImageSerializer(serializers.Serializer):
    image = serializers.IntegerField(allow_null=True, help_text="Null if nothing is left.")


class UpcomingSerializer(serializers.Serializer):
    images = serializers.ListField(child=serializers.IntegerField(), help_text="Others may take them first.")


class StagesSerializer(serializers.Serializer):
    unlabelled = serializers.IntegerField()
    labelled = serializers.IntegerField(help_text="And not yet submitted.")
    returned = serializers.IntegerField()
    submitted = serializers.IntegerField()
    approved = serializers.IntegerField()


class PersonLoadSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    open = serializers.IntegerField()
    returned = serializers.IntegerField()
    submitted = serializers.IntegerField()
    approved = serializers.IntegerField()


class WorkloadSerializer(serializers.Serializer):
    stages = StagesSerializer()
    people = PersonLoadSerializer(many=True, help_text="Those who may label.")
    pool = serializers.IntegerField()


class AssignmentSerializer(serializers.Serializer):
    people = serializers.ListField(
        child=serializers.IntegerField(), max_length=200, help_text="Users' ids. None at all frees the images."
    )
    filters = ImageFilterSerializer(required=False, help_text="Which images.")
    count = serializers.IntegerField(
        required=False, min_value=1, max_value=10**9, help_text="In place of filters: so many from the pool."
    )

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if ("filters" in given) == ("count" in given):
            raise serializers.ValidationError("Give either filters or a count.")
        if "count" in given and not given["people"]:
            raise serializers.ValidationError("Choose at least one person.")
        return given


class AssignedSerializer(serializers.Serializer):
    changed = serializers.IntegerField(help_text="Images that are submitted, approved or being worked on are left.")


class ZoneSerializer(serializers.Serializer):
    zone = serializers.CharField(default="UTC", max_length=100, help_text="A time zone, such as Asia/Shanghai.")

    def validate_zone(self, name: str) -> ZoneInfo:
        try:
            return ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise serializers.ValidationError(f"There is no time zone named “{name}”.") from None


class PeriodSerializer(ZoneSerializer):
    days = serializers.IntegerField(default=14, min_value=1, max_value=progress.MAX_DAYS, help_text="Up to today.")


class PersonDaySerializer(serializers.ModelSerializer):
    day = serializers.DateField()
    name = serializers.CharField()

    class Meta:
        model = Tally
        fields = read_only_fields = ["day", "user", "name", *progress.COUNTS]


class TeamProgressSerializer(serializers.Serializer):
    days = serializers.ListField(child=serializers.DateField())
    rows = PersonDaySerializer(many=True)


class MyWork(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW}

    @extend_schema(summary="What is waiting for you", responses=MyWorkSerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(summary.my_work(self.project, self.user))


class NextImage(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW, "POST": Action.LABEL}

    @extend_schema(
        summary="The images that would come next", parameters=[QueueChoiceSerializer], responses=UpcomingSerializer
    )
    def get(self, request: Request, id: int) -> Response:
        return Response({"images": queues.upcoming(self.project, self.user, **self.query(QueueChoiceSerializer))})

    @extend_schema(
        summary="Take the next image to label or review", request=QueueChoiceSerializer, responses=NextImageSerializer
    )
    def post(self, request: Request, id: int) -> Response:
        queue = self.body(QueueChoiceSerializer)["queue"]
        self.require(queues.NEEDS[queue])
        return Response({"image": queues.take_next(self.project, self.user, queue)})


class Skips(ProjectEndpoint[Project]):
    needs = {"DELETE": Action.LABEL}

    @extend_schema(summary="Put the images that you skipped back into your queues", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        queues.forget_skips(self.project, self.user)
        return Response(status=204)


class QueuedImage(ProjectEndpoint[Image]):
    targets = Image.objects.select_related("project")
    needs = {"POST": Action.LABEL}


class SkipImage(QueuedImage):
    @extend_schema(summary="Leave an image to others", request=None, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        queues.skip_image(self.target, self.user)
        return Response(status=204)


class KeepImage(QueuedImage):
    @extend_schema(summary="Keep an image that you took for longer", request=None, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        queues.renew_claim(self.target, self.user)
        return Response(status=204)


class Assignments(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW_RESULTS, "POST": Action.REVIEW}

    @extend_schema(summary="Images by stage and by person", responses=WorkloadSerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(summary.workload(self.project, self.user))

    @extend_schema(summary="Assign images, or free them", request=AssignmentSerializer, responses=AssignedSerializer)
    def post(self, request: Request, id: int) -> Response:
        given = self.body(AssignmentSerializer)
        people = self._people(given["people"])
        if "count" in given:
            return Response({"changed": assignment.share_pool(self.project, people, given["count"])})
        images = filter_images(self.project, given["filters"])
        changed = assignment.assign_images(self.project, images, people) if people else assignment.free_images(images)
        return Response({"changed": changed})

    def _people(self, ids: list[int]) -> list[User]:
        with_a_role = Q(pk__in=self.project.memberships.values("user")) | Q(is_superuser=True)
        known = User.objects.filter(with_a_role).in_bulk()
        if strangers := [pk for pk in ids if pk not in known]:
            raise UserError(f"User {strangers[0]} is not a member of this project.")
        return [known[pk] for pk in dict.fromkeys(ids)]


class Progress(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW_RESULTS}

    @extend_schema(summary="Work per person and day", parameters=[PeriodSerializer], responses=TeamProgressSerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(progress.daily_progress(self.project, **self.query(PeriodSerializer)))


urlpatterns = [
    path("projects/<int:id>/work/", MyWork.as_view()),
    path("projects/<int:id>/work/next/", NextImage.as_view()),
    path("projects/<int:id>/work/skips/", Skips.as_view()),
    path("projects/<int:id>/assignments/", Assignments.as_view()),
    path("projects/<int:id>/progress/", Progress.as_view()),
    path("images/<int:id>/skip/", SkipImage.as_view()),
    path("images/<int:id>/keep/", KeepImage.as_view()),
]
