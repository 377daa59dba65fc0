import django.db.models.deletion
import flawline.platform.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotations", "0001_initial"),
        ("training", "0001_initial"),
    ]

    operations = [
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
                    "model",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evaluations",
                        to="training.registeredmodel",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="evaluations",
                        to="annotations.version",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("model", "exam"), name="one_evaluation_per_exam")],
            },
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
            options={
                "constraints": [models.UniqueConstraint(fields=("model", "digest"), name="one_prediction_per_picture")],
            },
        ),
    ]
