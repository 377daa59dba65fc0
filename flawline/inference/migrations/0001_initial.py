import flawline.platform.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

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
            ],
        ),
        migrations.CreateModel(
            name="PartDefect",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("time", models.DateTimeField()),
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
            ],
        ),
    ]
