import django.db.models.deletion
import flawline.platform.fields
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("platform", "0001_initial"),
        ("training", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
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
        migrations.AddConstraint(
            model_name="station",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_station_per_name"),
        ),
        migrations.AddConstraint(
            model_name="stationrevision",
            constraint=models.UniqueConstraint(fields=("station", "number"), name="one_station_revision_per_number"),
        ),
    ]
