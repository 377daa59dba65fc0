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
            name="Embedding",
            fields=[
                (
                    "key",
                    models.CharField(
                        help_text="The file's digest and the window's edges.",
                        max_length=120,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("urgency", models.PositiveSmallIntegerField(choices=[(0, "Ahead"), (1, "In View"), (2, "Clicked")])),
                ("wanted", models.DateTimeField(help_text="When it was last asked for, to within some seconds.")),
                ("taken", models.DateTimeField(help_text="When a job began on it.", null=True)),
                ("ready", models.BooleanField(default=False)),
                ("error", models.TextField(blank=True)),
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
            name="PicturePack",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("time", models.DateTimeField(help_text="Of its newest part.")),
                ("byte_count", models.BigIntegerField()),
            ],
        ),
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
        migrations.CreateModel(
            name="DefectTally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("start", models.DateTimeField()),
                ("lot", models.CharField(blank=True, max_length=255)),
                ("name", models.CharField(max_length=200)),
                ("parts", models.PositiveIntegerField(default=0)),
                (
                    "station",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="defect_tallies",
                        to="inference.station",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PartRecord",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.UUIDField()),
                ("time", models.DateTimeField()),
                ("part_id", models.CharField(max_length=255)),
                ("lot", models.CharField(blank=True, max_length=255)),
                (
                    "verdict",
                    models.CharField(choices=[("pass", "Pass"), ("fail", "Fail"), ("error", "Error")], max_length=5),
                ),
                ("product", models.TextField(help_text="The name of the station whose settings judged the part.")),
                ("revision", models.PositiveIntegerField()),
                ("sequence", models.BigIntegerField()),
                ("milliseconds", models.FloatField()),
                ("byte_count", models.PositiveIntegerField(help_text="An estimate, with its share of the indexes.")),
                ("dispute", flawline.platform.fields.JsonTextField(null=True)),
                (
                    "pictures",
                    flawline.platform.fields.JsonTextField(
                        default=dict, help_text="By view: the file's offset and length in the pack."
                    ),
                ),
                ("models", flawline.platform.fields.JsonTextField(default=list)),
                ("reasons", flawline.platform.fields.JsonTextField(default=list)),
                ("views", flawline.platform.fields.JsonTextField(default=list)),
                (
                    "station",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="parts",
                        to="inference.station",
                    ),
                ),
                (
                    "pack",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="inference.picturepack",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PartDefect",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("time", models.DateTimeField()),
                (
                    "station",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="inference.station",
                    ),
                ),
                (
                    "part",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="defects",
                        to="inference.partrecord",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Shelf",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "verdict",
                    models.CharField(choices=[("pass", "Pass"), ("fail", "Fail"), ("error", "Error")], max_length=5),
                ),
                ("record_days", models.PositiveIntegerField()),
                ("record_megabytes", models.PositiveIntegerField()),
                ("picture_days", models.PositiveIntegerField()),
                ("picture_megabytes", models.PositiveIntegerField()),
                ("records", models.BigIntegerField(default=0)),
                ("record_bytes", models.BigIntegerField(default=0)),
                ("picture_bytes", models.BigIntegerField(default=0)),
                (
                    "record_ceiling",
                    models.BigIntegerField(
                        help_text="While the disk is nearly full: the bytes kept until then.", null=True
                    ),
                ),
                ("picture_ceiling", models.BigIntegerField(null=True)),
                (
                    "station",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="shelves",
                        to="inference.station",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="picturepack",
            name="shelf",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="packs", to="inference.shelf"
            ),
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
            name="StationToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file", models.TextField(blank=True, help_text="As a file: URL.")),
                ("name", models.CharField(max_length=100)),
                (
                    "digest",
                    models.CharField(
                        help_text="SHA-256; the token itself is never stored.", max_length=64, unique=True
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("last_used", models.DateTimeField(help_text="To the minute.", null=True)),
                (
                    "station",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to="inference.station",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="YieldTally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("start", models.DateTimeField()),
                ("lot", models.CharField(blank=True, max_length=255)),
                ("passed", models.PositiveIntegerField(default=0)),
                ("failed", models.PositiveIntegerField(default=0)),
                ("errors", models.PositiveIntegerField(default=0)),
                (
                    "station",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="yields",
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
