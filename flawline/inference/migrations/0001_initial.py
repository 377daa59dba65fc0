import django.db.models.deletion
import flawline.platform.fields
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotations", "0001_initial"),
        ("platform", "0001_initial"),
        ("training", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Batch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("min_score", models.FloatField(help_text="Null for the model's own thresholds.", null=True)),
                (
                    "thresholds",
                    flawline.platform.fields.JsonTextField(default=dict, help_text="The model's, as they were."),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="batch", to="platform.job"
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="batches",
                        to="training.registeredmodel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Station",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                (
                    "line",
                    flawline.platform.fields.JsonTextField(
                        default=dict, help_text="Folders, addresses and secrets: for administrators, in no revision."
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "named_models",
                    models.ManyToManyField(
                        help_text="Those of the latest revision, which must not be deleted.",
                        related_name="stations",
                        to="training.registeredmodel",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="stations", to="platform.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StationRevision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("definition", flawline.platform.fields.JsonTextField()),
                (
                    "class_ids",
                    flawline.platform.fields.JsonTextField(
                        default=dict, help_text="Of the classes that it names, so that they may be renamed."
                    ),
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
                    "station",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="inference.station",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="BatchResult",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "labels",
                    flawline.platform.fields.JsonTextField(
                        help_text="The JSON form, with the model's own class names."
                    ),
                ),
                (
                    "classes",
                    models.TextField(blank=True, help_text="The ids of the classes found, as `,3,7,`, for filters."),
                ),
                ("score", models.FloatField(help_text="The highest; null if nothing was found.", null=True)),
                ("error", models.TextField(blank=True, help_text="Why the image has no prediction.")),
                (
                    "batch",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="inference.batch",
                    ),
                ),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="batch_results",
                        to="annotations.image",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("batch", "image"), name="one_result_per_image")],
            },
        ),
        migrations.AddConstraint(
            model_name="station",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_station_per_name"),
        ),
        migrations.AddConstraint(
            model_name="stationrevision",
            constraint=models.UniqueConstraint(fields=("station", "number"), name="one_station_revision_per_number"),
        ),
    ]
