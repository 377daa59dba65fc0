"""Models and runs as the API and `--json` give them."""

from collections.abc import Iterable
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from flawline.platform.api.jobs import JobSummarySerializer
from flawline.training import runs, stages
from flawline.training.evaluation.figures import ModelFigures, model_figures
from flawline.training.models import RegisteredModel, Run, StageChange, Sweep

MODELS = RegisteredModel.objects.select_related("project", "version", "creator")
RUNS = Run.objects.select_related(
    "project", "job__creator", "version", "sweep", "start_from", "model__version", "model__creator"
)


def with_figures(models: Iterable[RegisteredModel | None]) -> dict[str, Any]:
    """The context that lets a list of models find all their figures in one query."""
    return {"figures": model_figures(filter(None, models))}


class ModelLinkSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    label = serializers.CharField()  # type: ignore[assignment]


class ModelSummarySerializer(serializers.ModelSerializer):
    label = serializers.CharField(read_only=True)  # type: ignore[assignment]
    version = serializers.IntegerField(source="version.number", read_only=True, allow_null=True)
    runnable = serializers.BooleanField(source="folder", read_only=True, help_text="False for imported predictions.")
    creator = serializers.CharField(source="creator.username", read_only=True, allow_null=True)
    figures = serializers.SerializerMethodField(allow_null=True, help_text="Null until it is evaluated.")

    class Meta:
        model = RegisteredModel
        fields = read_only_fields = [
            *("id", "label", "name", "number", "task", "stage", "version", "runnable", "uploaded", "figures"),
            *("byte_count", "training_seconds", "creator", "created"),
        ]

    @extend_schema_field(ModelFigures)  # type: ignore[arg-type]
    def get_figures(self, model: RegisteredModel) -> ModelFigures | None:
        return (self.context if "figures" in self.context else with_figures([model]))["figures"].get(model.pk)


class ModelDetailSerializer(ModelSummarySerializer):
    class_ids = serializers.DictField(child=serializers.IntegerField(), read_only=True)
    thresholds = serializers.DictField(child=serializers.FloatField(), read_only=True)
    origin = serializers.DictField(read_only=True)
    parent = ModelLinkSerializer(read_only=True, allow_null=True)
    run = serializers.IntegerField(source="run.pk", read_only=True, allow_null=True)
    uses = serializers.SerializerMethodField(help_text="Why it cannot be deleted.")

    class Meta(ModelSummarySerializer.Meta):
        fields = read_only_fields = [
            *ModelSummarySerializer.Meta.fields,
            *("class_ids", "thresholds", "origin", "parent", "run", "notes", "uses"),
        ]

    def get_uses(self, model: RegisteredModel) -> list[str]:
        return stages.uses_of(model)


class StageChangeSerializer(serializers.ModelSerializer):
    model = serializers.IntegerField(source="model_id", read_only=True, allow_null=True)
    replaced = serializers.IntegerField(source="replaced_id", read_only=True, allow_null=True)
    author = serializers.CharField(source="author.username", read_only=True, allow_null=True)

    class Meta:
        model = StageChange
        fields = read_only_fields = [
            *("id", "kind", "model", "model_label", "replaced", "replaced_label", "undone"),
            *("evidence", "note", "author", "created"),
        ]


class RunSummarySerializer(serializers.ModelSerializer):
    job = JobSummarySerializer(read_only=True)
    version = serializers.IntegerField(source="version.number", read_only=True)
    sweep = serializers.IntegerField(source="sweep_id", read_only=True, allow_null=True)
    sweep_name = serializers.CharField(source="sweep.name", read_only=True, allow_null=True)
    model = ModelSummarySerializer(read_only=True, allow_null=True)
    warnings = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = Run
        fields = read_only_fields = [
            "id",
            "name",
            "recipe",
            "version",
            "sweep",
            "sweep_name",
            "job",
            "model",
            "warnings",
        ]


class RunDetailSerializer(RunSummarySerializer):
    settings = serializers.DictField(read_only=True, help_text="Those that were given.")
    chosen = serializers.DictField(read_only=True, help_text="Values for those that were left on auto.")
    start_from = ModelLinkSerializer(read_only=True, allow_null=True)
    repetition = serializers.SerializerMethodField(help_text="Post this to start the same run again.")
    command = serializers.SerializerMethodField()

    class Meta(RunSummarySerializer.Meta):
        fields = read_only_fields = [
            *RunSummarySerializer.Meta.fields,
            *("settings", "chosen", "start_from", "repetition", "command"),
        ]

    @extend_schema_field(runs.NewRun)  # type: ignore[arg-type]
    def get_repetition(self, run: Run) -> runs.NewRun:
        return runs.repetition(run)

    def get_command(self, run: Run) -> str:
        return runs.command_for(run)


class SweepSerializer(serializers.ModelSerializer):
    runs = serializers.SerializerMethodField()

    class Meta:
        model = Sweep
        fields = read_only_fields = ["id", "name", "preset", "created", "runs"]

    @extend_schema_field(RunSummarySerializer(many=True))
    def get_runs(self, sweep: Sweep) -> Any:
        rows = list(RUNS.filter(sweep=sweep).order_by("id"))
        return RunSummarySerializer(rows, many=True, context=with_figures(run.model for run in rows)).data
