import django.db.models.deletion
import flawline.platform.fields
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotations", "0002_initial"),
        ("inference", "0001_initial"),
        ("platform", "0001_initial"),
        ("training", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="batch",
            name="job",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="batch", to="platform.job"
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="model",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="batches", to="training.registeredmodel"
            ),
        ),
        migrations.AddField(
            model_name="batchresult",
            name="batch",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="results",
                to="inference.batch",
            ),
        ),
        migrations.AddField(
            model_name="batchresult",
            name="image",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="batch_results", to="annotations.image"
            ),
        ),
        migrations.CreateModel(
            name="LiveStatus",
            fields=[
                (
                    "station",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="inference.station",
                    ),
                ),
                ("report", flawline.platform.fields.JsonTextField()),
                ("sent", models.DateTimeField(help_text="By the station's clock, as its parts' times are.")),
                ("received", models.DateTimeField(help_text="By the database's clock, which all hosts share.")),
                ("stopped", models.BooleanField(default=False)),
                (
                    "requested",
                    models.TextField(
                        blank=True, help_text="The product that the operator asked for, until it is handed over."
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="station",
            name="named_models",
            field=models.ManyToManyField(
                help_text="Those of the latest revision, which must not be deleted.",
                related_name="stations",
                to="training.registeredmodel",
            ),
        ),
        migrations.AddField(
            model_name="station",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="stations", to="platform.project"
            ),
        ),
        migrations.AddField(
            model_name="defecttally",
            name="station",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="defect_tallies",
                to="inference.station",
            ),
        ),
        migrations.AddField(
            model_name="partdefect",
            name="station",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="inference.station"
            ),
        ),
        migrations.AddField(
            model_name="partrecord",
            name="station",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="parts",
                to="inference.station",
            ),
        ),
        migrations.AddField(
            model_name="partdefect",
            name="part",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="defects",
                to="inference.partrecord",
            ),
        ),
        migrations.AddField(
            model_name="partrecord",
            name="pack",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="inference.picturepack",
            ),
        ),
        migrations.AddField(
            model_name="shelf",
            name="station",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="shelves",
                to="inference.station",
            ),
        ),
        migrations.AddField(
            model_name="picturepack",
            name="shelf",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="packs", to="inference.shelf"
            ),
        ),
        migrations.AddField(
            model_name="stationrevision",
            name="author",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="stationrevision",
            name="station",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="revisions",
                to="inference.station",
            ),
        ),
        migrations.AddField(
            model_name="yieldtally",
            name="station",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="yields",
                to="inference.station",
            ),
        ),
        migrations.AddConstraint(
            model_name="batchresult",
            constraint=models.UniqueConstraint(fields=("batch", "image"), name="one_result_per_image"),
        ),
        migrations.AddConstraint(
            model_name="station",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_station_per_name"),
        ),
        migrations.AddConstraint(
            model_name="defecttally",
            constraint=models.UniqueConstraint(
                fields=("station", "start", "lot", "name"), name="one_defect_per_quarter"
            ),
        ),
        migrations.AddIndex(
            model_name="partdefect",
            index=models.Index(fields=["station", "name", "time", "part"], name="parts_by_defect"),
        ),
        migrations.AddIndex(
            model_name="partrecord",
            index=models.Index(fields=["station", "verdict", "time", "part_id", "lot"], name="parts_by_verdict"),
        ),
        migrations.AddIndex(
            model_name="partrecord",
            index=models.Index(fields=["station", "lot", "time", "part_id", "verdict"], name="parts_by_lot"),
        ),
        migrations.AddIndex(
            model_name="partrecord",
            index=models.Index(fields=["station", "part_id", "time"], name="parts_by_id"),
        ),
        migrations.AddIndex(
            model_name="partrecord",
            index=models.Index(
                condition=models.Q(("dispute__isnull", False)), fields=["station", "time"], name="disputed_parts"
            ),
        ),
        migrations.AddConstraint(
            model_name="partrecord",
            constraint=models.UniqueConstraint(
                fields=("station", "time", "part_id", "key"), name="one_record_per_part"
            ),
        ),
        migrations.AddConstraint(
            model_name="shelf",
            constraint=models.UniqueConstraint(fields=("station", "verdict"), name="one_shelf_per_verdict"),
        ),
        migrations.AddIndex(
            model_name="picturepack",
            index=models.Index(fields=["shelf", "time"], name="packs_by_age"),
        ),
        migrations.AddConstraint(
            model_name="stationrevision",
            constraint=models.UniqueConstraint(fields=("station", "number"), name="one_station_revision_per_number"),
        ),
        migrations.AddIndex(
            model_name="yieldtally",
            index=models.Index(fields=["station", "lot", "start"], name="yields_by_lot"),
        ),
        migrations.AddConstraint(
            model_name="yieldtally",
            constraint=models.UniqueConstraint(fields=("station", "start", "lot"), name="one_yield_per_quarter"),
        ),
    ]
