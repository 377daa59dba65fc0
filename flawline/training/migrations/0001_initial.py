import django.db.models.deletion
import flawline.platform.fields
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotations", "0001_initial"),
        ("platform", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="RegisteredModel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("number", models.PositiveIntegerField(help_text="Counts the models of one name.")),
                (
                    "key",
                    models.UUIDField(
                        db_index=True, default=uuid.uuid4, help_text="Also in model.json, so a folder leads here."
                    ),
                ),
                ("task", models.CharField(max_length=20)),
                (
                    "class_ids",
                    flawline.platform.fields.JsonTextField(
                        default=dict, help_text="The model's own class names, each with its class's stable id."
                    ),
                ),
                (
                    "thresholds",
                    flawline.platform.fields.JsonTextField(default=dict, help_text="By the model's own class names."),
                ),
                (
                    "folder",
                    models.CharField(
                        blank=True, help_text="In storage; none for predictions made elsewhere.", max_length=200
                    ),
                ),
                (
                    "digests",
                    flawline.platform.fields.JsonTextField(
                        default=dict, help_text="The SHA-256 of each file in the folder."
                    ),
                ),
                (
                    "origin",
                    flawline.platform.fields.JsonTextField(
                        default=dict, help_text="As in model.json. For an upload, nothing of its form is known."
                    ),
                ),
                ("uploaded", models.BooleanField(default=False)),
                ("byte_count", models.BigIntegerField(help_text="Of model.onnx.", null=True)),
                ("training_seconds", models.FloatField(null=True)),
                (
                    "stage",
                    models.CharField(
                        choices=[("candidate", "Candidate"), ("production", "Production"), ("archived", "Archived")],
                        default="candidate",
                        max_length=10,
                    ),
                ),
                ("notes", models.TextField(blank=True, max_length=10000)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "creator",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="children",
                        to="training.registeredmodel",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="models", to="platform.project"
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="models",
                        to="annotations.version",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Prediction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(help_text="Of the image's file.", max_length=64)),
                (
                    "labels",
                    models.BinaryField(help_text="The JSON form, with the model's own class names, packed by zlib."),
                ),
                (
                    "model",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="predictions",
                        to="training.registeredmodel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "exam",
                    models.CharField(
                        help_text="Exam.key. Versions that agree on a split share evaluations.", max_length=64
                    ),
                ),
                (
                    "split",
                    models.CharField(choices=[("train", "train"), ("val", "val"), ("test", "test")], max_length=5),
                ),
                ("summary", flawline.platform.fields.JsonTextField(help_text="ModelFigures, for lists of models.")),
                ("matches", models.BinaryField()),
                ("ranking", models.BinaryField()),
                (
                    "latency_ms",
                    models.FloatField(help_text="From pixels to result, on one core; null if imported.", null=True),
                ),
                ("images_per_second", models.FloatField(help_text="One after another, with decoding.", null=True)),
                ("hardware", models.CharField(blank=True, max_length=200)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="evaluations",
                        to="annotations.version",
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evaluations",
                        to="training.registeredmodel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(help_text="Its model's.", max_length=100)),
                ("recipe", models.CharField(max_length=40)),
                ("settings", flawline.platform.fields.JsonTextField(default=dict, help_text="Those that were given.")),
                (
                    "chosen",
                    flawline.platform.fields.JsonTextField(
                        default=dict, help_text="Values for settings that were left on auto."
                    ),
                ),
                ("warnings", flawline.platform.fields.JsonTextField(default=list)),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="run", to="platform.job"
                    ),
                ),
                (
                    "model",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="run",
                        to="training.registeredmodel",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="platform.project"
                    ),
                ),
                (
                    "start_from",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="continuing_runs",
                        to="training.registeredmodel",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="runs", to="annotations.version"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RunPoint",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("step", models.PositiveIntegerField()),
                ("epoch", models.FloatField()),
                ("seconds", models.FloatField()),
                ("values", flawline.platform.fields.JsonTextField()),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="points", to="training.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StageChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("promote", "Promote"),
                            ("roll_back", "Roll Back"),
                            ("archive", "Archive"),
                            ("restore", "Restore"),
                            ("delete", "Delete"),
                        ],
                        max_length=10,
                    ),
                ),
                ("model_label", models.TextField(blank=True, help_text="The record outlives the models.")),
                ("replaced_label", models.TextField(blank=True)),
                ("undone", models.BooleanField(default=False, help_text="A promotion that was rolled back.")),
                (
                    "evidence",
                    models.TextField(blank=True, help_text="What the comparison of the two said at the time."),
                ),
                ("note", models.CharField(blank=True, max_length=500)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="training.registeredmodel",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="stage_changes", to="platform.project"
                    ),
                ),
                (
                    "replaced",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="training.registeredmodel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sweep",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("preset", models.CharField(blank=True, max_length=40)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sweeps", to="platform.project"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="sweep",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="training.sweep"
            ),
        ),
        migrations.AddConstraint(
            model_name="registeredmodel",
            constraint=models.UniqueConstraint(fields=("project", "name", "number"), name="one_model_per_number"),
        ),
        migrations.AddConstraint(
            model_name="registeredmodel",
            constraint=models.UniqueConstraint(
                condition=models.Q(("stage", "production")), fields=("project",), name="one_production_model"
            ),
        ),
        migrations.AddConstraint(
            model_name="prediction",
            constraint=models.UniqueConstraint(fields=("model", "digest"), name="one_prediction_per_picture"),
        ),
        migrations.AddConstraint(
            model_name="evaluation",
            constraint=models.UniqueConstraint(fields=("model", "exam"), name="one_evaluation_per_exam"),
        ),
    ]
