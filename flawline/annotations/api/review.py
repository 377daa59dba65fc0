from collections.abc import Callable
from typing import Any

from django.db.models import Prefetch
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.api.findings import FINDINGS, LabelFindingSerializer
from flawline.annotations.api.work import NextImageSerializer
from flawline.annotations.filters import ImageFilterSerializer, filter_images
from flawline.annotations.labels import StaleRevision
from flawline.annotations.models import Claim, Comment, Decision, Image, Queue
from flawline.annotations.teamwork import comments, queues, review
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.roles import Action


def _name(field: str) -> serializers.Field:
    return serializers.CharField(source=f"{field}.username", read_only=True, allow_null=True)


def _place(**options: Any) -> serializers.Field:
    about = "[x, y] in pixels."
    return serializers.ListField(
        child=serializers.FloatField(), min_length=2, max_length=2, allow_null=True, help_text=about, **options
    )


class AnswerSerializer(serializers.ModelSerializer):
    author = _name("author")
    text = serializers.CharField(max_length=comments.MAX_TEXT)

    class Meta:
        model = Comment
        fields = ["id", "author", "text", "created"]


class ThreadSerializer(AnswerSerializer):
    at = _place(required=False)
    resolved = serializers.BooleanField(read_only=True)
    answers = AnswerSerializer(many=True, read_only=True)

    class Meta(AnswerSerializer.Meta):
        fields = [*AnswerSerializer.Meta.fields, "at", "resolved", "answers"]


class DecisionSerializer(serializers.ModelSerializer):
    user = _name("user")

    class Meta:
        model = Decision
        fields = ["outcome", "revision", "user", "created"]


class ClaimSerializer(serializers.ModelSerializer):
    user = _name("user")

    class Meta:
        model = Claim
        fields = ["user", "queue"]


class ImageReviewSerializer(serializers.Serializer):
    review = serializers.ChoiceField(Image.Review.values)
    assignee = _name("assignee")
    claim = ClaimSerializer(allow_null=True, help_text="Who has taken it from a queue.")
    decision = DecisionSerializer(allow_null=True, help_text="The latest.")
    threads = ThreadSerializer(many=True)
    findings = LabelFindingSerializer(many=True, help_text="Of the label check, that no reviewer has answered.")
    in_review = serializers.BooleanField(help_text="False for someone who works alone.")
    would_approve = serializers.BooleanField(help_text="If you confirmed it now.")


class SeenSerializer(serializers.Serializer):
    revision = serializers.IntegerField(help_text="Of the labels that you saw. If they have changed, you get 412.")


class ConfirmSerializer(SeenSerializer):
    may_approve = serializers.BooleanField(required=False, help_text="False only ever submits.")
    queue = serializers.ChoiceField(Queue.values, required=False, help_text="Then take this queue's next image.")


class ApprovalSerializer(serializers.Serializer):
    filters = ImageFilterSerializer(help_text="Which images.")


class ApprovedSerializer(serializers.Serializer):
    changed = serializers.IntegerField(help_text="Images that are unlabelled, sent back or with a labeller are left.")


class SendBackSerializer(SeenSerializer):
    text = serializers.CharField(max_length=comments.MAX_TEXT, allow_blank=True, required=False)
    at = _place(required=False)


class ResolutionSerializer(serializers.Serializer):
    resolved = serializers.BooleanField()


class ReviewedImage(ProjectEndpoint[Image]):
    targets = Image.objects.select_related("project", "file")
    needs = {"POST": Action.LABEL}

    def decide(self, decide: Callable[..., None], serializer: type[SeenSerializer] = SeenSerializer) -> Response:
        decide(self.target, self.user, **self.body(serializer))
        return Response(status=204)

    def handle_exception(self, exc: Exception) -> Response:
        return Response({"detail": str(exc)}, 412) if isinstance(exc, StaleRevision) else super().handle_exception(exc)


class ImageReview(ReviewedImage):
    needs = {"GET": Action.VIEW}

    @extend_schema(summary="An image's review and comments", responses=ImageReviewSerializer)
    def get(self, request: Request, id: int) -> Response:
        image, user = self.target, self.user
        ordered = Comment.objects.select_related("author").order_by("pk")
        state = {
            "review": image.review,
            "assignee": image.assignee,
            "claim": queues.claim_on(image, user),
            "decision": image.decisions.last(),
            "threads": ordered.filter(image=image, parent=None).prefetch_related(Prefetch("answers", ordered)),
            "findings": FINDINGS.unanswered().filter(image=image).order_by("pk"),
            "in_review": review.in_review(image, user),
            "would_approve": review.would_approve(image, user),
        }
        return Response(ImageReviewSerializer(state).data)


class Submit(ReviewedImage):
    @extend_schema(summary="Submit an image for review", request=SeenSerializer, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        return self.decide(review.submit)


class Confirm(ReviewedImage):
    @extend_schema(
        summary="Submit your own work, or approve another's", request=ConfirmSerializer, responses=NextImageSerializer
    )
    def post(self, request: Request, id: int) -> Response:
        given = self.body(ConfirmSerializer)
        if queue := given.pop("queue", None):
            self.require(queues.NEEDS[queue])
        review.confirm(self.target, self.user, **given)
        return Response({"image": queue and queues.take_next(self.project, self.user, queue)})


class Approve(ReviewedImage):
    needs = {"POST": Action.REVIEW}

    @extend_schema(summary="Approve an image's labels", request=SeenSerializer, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        return self.decide(review.approve)


class Approvals(ProjectEndpoint[Project]):
    needs = {"POST": Action.REVIEW}

    @extend_schema(summary="Approve many images", request=ApprovalSerializer, responses=ApprovedSerializer)
    def post(self, request: Request, id: int) -> Response:
        images = filter_images(self.project, self.body(ApprovalSerializer)["filters"])
        return Response({"changed": review.approve_images(self.project, images, self.user)})


class SendBack(ReviewedImage):
    needs = {"POST": Action.REVIEW}

    @extend_schema(summary="Send an image back, with a comment", request=SendBackSerializer, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        return self.decide(review.send_back, SendBackSerializer)


class Comments(ReviewedImage):
    @extend_schema(summary="Comment on an image", request=ThreadSerializer, responses={201: ThreadSerializer})
    def post(self, request: Request, id: int) -> Response:
        comment = comments.add_comment(self.target, self.user, **self.body(ThreadSerializer))
        return Response(ThreadSerializer(comment).data, 201)


class CommentEndpoint(ProjectEndpoint[Comment]):
    targets = Comment.objects.select_related("image__project")


class Answers(CommentEndpoint):
    needs = {"POST": Action.LABEL}

    @extend_schema(summary="Answer a comment", request=AnswerSerializer, responses={201: AnswerSerializer})
    def post(self, request: Request, id: int) -> Response:
        answer = comments.answer_comment(self.target, self.user, **self.body(AnswerSerializer))
        return Response(AnswerSerializer(answer).data, 201)


class Resolution(CommentEndpoint):
    needs = {"PUT": Action.LABEL}

    @extend_schema(summary="Resolve or reopen a thread", request=ResolutionSerializer, responses={204: None})
    def put(self, request: Request, id: int) -> Response:
        comments.resolve_thread(self.target, **self.body(ResolutionSerializer))
        return Response(status=204)


urlpatterns = [
    path("projects/<int:id>/approvals/", Approvals.as_view()),
    path("images/<int:id>/review/", ImageReview.as_view()),
    path("images/<int:id>/submit/", Submit.as_view()),
    path("images/<int:id>/confirm/", Confirm.as_view()),
    path("images/<int:id>/approve/", Approve.as_view()),
    path("images/<int:id>/send-back/", SendBack.as_view()),
    path("images/<int:id>/comments/", Comments.as_view()),
    path("comments/<int:id>/answers/", Answers.as_view()),
    path("comments/<int:id>/resolution/", Resolution.as_view()),
]
