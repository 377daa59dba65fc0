from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.filters import ImageFilterSerializer, id_field
from flawline.annotations.models.labels import Offer
from flawline.annotations.suggestions import clear_suggestions, count_suggestions
from flawline.errors import UserError
from flawline.inference.suggesting import start_suggesting
from flawline.platform.api.jobs import JobSerializer, accepted
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.roles import Action


class WaitingSuggestions(BaseModel):
    images: int
    suggestions: int


class SuggestionCounts(BaseModel):
    model: WaitingSuggestions
    masks: WaitingSuggestions


class NewSuggestionsSerializer(serializers.Serializer):
    model = id_field(help_text="A model's id.")
    filters = ImageFilterSerializer(required=False, help_text="Left out, the unlabelled images.")


class SuggestionSourceSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {"source": serializers.ChoiceField(Offer.Source.values, required=False, help_text="Left out, all.")}


class Suggestions(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW, "POST": Action.TRAIN, "DELETE": Action.REVIEW}

    @extend_schema(summary="How many suggestions wait for an answer, by source", responses=SuggestionCounts)
    def get(self, request: Request, id: int) -> Response:
        return Response(count_suggestions(self.project))

    @extend_schema(
        summary="Have a model suggest labels", request=NewSuggestionsSerializer, responses={202: JobSerializer}
    )
    def post(self, request: Request, id: int) -> Response:
        asked = self.body(NewSuggestionsSerializer)
        if not (model := self.project.models.filter(pk=asked["model"]).first()):
            raise UserError(f"“{self.project.name}” has no model with the id {asked['model']}.")
        return accepted(start_suggesting(model, asked.get("filters"), user=self.user))

    @extend_schema(
        summary="Clear the suggestions",
        description="Labels and dismissals stay.",
        parameters=[SuggestionSourceSerializer],
        responses={204: None},
    )
    def delete(self, request: Request, id: int) -> Response:
        clear_suggestions(self.project, self.query(SuggestionSourceSerializer).get("source"))
        return Response(status=204)


urlpatterns = [path("projects/<int:id>/suggestions/", Suggestions.as_view())]
