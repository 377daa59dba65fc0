import django.db.models.deletion
import flawline.platform.fields
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("platform", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Image",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=620)),
                (
                    "revision",
                    models.PositiveIntegerField(
                        default=0, help_text="The latest revision's number; 0 before the first."
                    ),
                ),
                ("labelled", models.BooleanField(default=False)),
                (
                    "split",
                    models.CharField(
                        blank=True, choices=[("train", "train"), ("val", "val"), ("test", "test")], max_length=5
                    ),
                ),
                (
                    "split_settled",
                    models.BooleanField(default=False, help_text="A version has used this split, so it stays."),
                ),
                ("group", models.CharField(blank=True, max_length=600)),
                (
                    "review",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("submitted", "Submitted"),
                            ("approved", "Approved"),
                            ("returned", "Returned"),
                        ],
                        default="open",
                        max_length=10,
                    ),
                ),
                (
                    "priority",
                    models.PositiveIntegerField(default=0, help_text="The labelling queue gives the highest first."),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("binned", models.DateTimeField(null=True)),
                (
                    "assignee",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="images", to="platform.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ImageFile",
            fields=[
                (
                    "digest",
                    models.CharField(
                        help_text="SHA-256 of the file.", max_length=64, primary_key=True, serialize=False
                    ),
                ),
                ("byte_count", models.BigIntegerField()),
                ("format", models.CharField(max_length=8)),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
                ("channels", models.PositiveSmallIntegerField()),
                ("depth", models.PositiveSmallIntegerField()),
                ("orientation", models.PositiveSmallIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("at", models.JSONField(help_text="[x, y] in pixels.", null=True)),
                ("resolved", models.BooleanField(default=False)),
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
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="comments", to="annotations.image"
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="annotations.comment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.PositiveIntegerField()),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("submitted", "Submitted"),
                            ("approved", "Approved"),
                            ("returned", "Returned"),
                        ],
                        max_length=10,
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="decisions", to="annotations.image"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="image",
            name="file",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="images", to="annotations.imagefile"
            ),
        ),
        migrations.CreateModel(
            name="LabelClass",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("colour", models.CharField(max_length=7)),
                ("description", models.TextField(blank=True, max_length=5000)),
                ("defect", models.BooleanField(default=True)),
                (
                    "merged_into",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotations.labelclass",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="classes", to="platform.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Finding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.PositiveIntegerField()),
                ("rank", models.PositiveIntegerField(help_text="The image's in its check. The worst has 1.")),
                ("score", models.FloatField(help_text="From 0 to 1. It orders the findings, and is no probability.")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("marked_good", "Marked Good"),
                            ("missed", "Missed"),
                            ("wrong_class", "Wrong Class"),
                            ("loose", "Loose"),
                            ("doubled", "Doubled"),
                            ("nothing_there", "Nothing There"),
                        ],
                        max_length=20,
                    ),
                ),
                ("bbox", models.JSONField(help_text="x0, y0, x1, y1; null for the whole image.", null=True)),
                (
                    "source",
                    models.CharField(
                        help_text="The model, or the recipe of the folds. It outlives them.", max_length=200
                    ),
                ),
                (
                    "answered",
                    models.PositiveIntegerField(
                        default=0, help_text="The revision that a reviewer settled on; 0 before."
                    ),
                ),
                ("rejected", models.BooleanField(default=False, help_text="A reviewer found the labels right.")),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="findings", to="annotations.image"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="findings",
                        to="platform.project",
                    ),
                ),
                (
                    "reviewer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "labelled_as",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotations.labelclass",
                    ),
                ),
                (
                    "seen_as",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotations.labelclass",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Mark",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(help_text="A shape's kind, or `tag`.", max_length=8)),
                ("position", models.PositiveIntegerField(help_text="In the revision's shapes, or in its tags.")),
                ("x0", models.FloatField()),
                ("y0", models.FloatField()),
                ("x1", models.FloatField()),
                ("y1", models.FloatField()),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="marks", to="annotations.image"
                    ),
                ),
                (
                    "label_class",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="marks",
                        to="annotations.labelclass",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Offer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.CharField(choices=[("model", "Model"), ("masks", "Masks")], max_length=10)),
                (
                    "stamp",
                    models.CharField(blank=True, help_text="Tells a job which images it has done.", max_length=100),
                ),
                (
                    "waiting",
                    models.PositiveIntegerField(help_text="How many reach their threshold and still need an answer."),
                ),
                (
                    "suggestions",
                    flawline.platform.fields.JsonTextField(
                        help_text="Each has key, by, mark, replaces, threshold and perhaps answer."
                    ),
                ),
                (
                    "image",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="offers",
                        to="annotations.image",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                (
                    "origin",
                    models.CharField(help_text="How it came about: edit, import, bulk or restore.", max_length=10),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "labels",
                    flawline.platform.fields.JsonTextField(
                        help_text="The JSON form of labels, with class ids for names; null if unlabelled.", null=True
                    ),
                ),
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
                    "image",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="annotations.image",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Skip",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "image",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="skips",
                        to="annotations.image",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="skips", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("start", models.DateTimeField()),
                (
                    "images",
                    models.PositiveIntegerField(
                        default=0, help_text="Images whose labels they saved for the first time."
                    ),
                ),
                ("shapes", models.PositiveIntegerField(default=0, help_text="Shapes that they added.")),
                ("erased", models.PositiveIntegerField(default=0, help_text="Shapes that they deleted.")),
                ("submitted", models.PositiveIntegerField(default=0)),
                ("approved", models.PositiveIntegerField(default=0, help_text="Their images that were approved.")),
                ("returned", models.PositiveIntegerField(default=0, help_text="Their images that were sent back.")),
                (
                    "reviewed",
                    models.PositiveIntegerField(default=0, help_text="Images that they approved or sent back."),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tallies",
                        to="platform.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("size", models.BigIntegerField()),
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
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="uploads", to="platform.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "number",
                    models.PositiveIntegerField(help_text="Null until all of its items are written.", null=True),
                ),
                ("note", models.CharField(blank=True, max_length=200)),
                ("classes", models.JSONField(help_text="The project's classes as they were: see ClassMap.frozen.")),
                (
                    "counts",
                    models.JSONField(
                        default=dict, help_text="For each split: images, good parts and images by class id."
                    ),
                ),
                (
                    "digest",
                    models.CharField(
                        blank=True, help_text="Of the content, so that it is frozen only once.", max_length=64
                    ),
                ),
                ("approved_only", models.BooleanField(default=False)),
                ("augmentation", models.JSONField(help_text="How the parent's train split was multiplied.", null=True)),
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
                        to="annotations.version",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="platform.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="VersionItem",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                (
                    "split",
                    models.CharField(choices=[("train", "train"), ("val", "val"), ("test", "test")], max_length=5),
                ),
                ("group", models.TextField(blank=True)),
                ("copy_labels", flawline.platform.fields.JsonTextField(null=True)),
                (
                    "file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="version_items",
                        to="annotations.imagefile",
                    ),
                ),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="version_items",
                        to="annotations.image",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="annotations.revision",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="items", to="annotations.version"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Claim",
            fields=[
                (
                    "image",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="claim",
                        serialize=False,
                        to="annotations.image",
                    ),
                ),
                ("queue", models.CharField(choices=[("label", "Label"), ("review", "Review")], max_length=6)),
                ("expires", models.DateTimeField()),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="claims", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="image",
            index=models.Index(
                fields=["project", "review", "assignee", "labelled", "-priority", "id"], name="images_to_label"
            ),
        ),
        migrations.AddIndex(
            model_name="image",
            index=models.Index(fields=["project", "review", "id"], name="images_by_review"),
        ),
        migrations.AddConstraint(
            model_name="image",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_image_per_name"),
        ),
        migrations.AddConstraint(
            model_name="labelclass",
            constraint=models.UniqueConstraint(
                condition=models.Q(("merged_into__isnull", True)), fields=("project", "name"), name="one_class_per_name"
            ),
        ),
        migrations.AddIndex(
            model_name="finding",
            index=models.Index(fields=["project", "answered", "rank"], name="findings_worst_first"),
        ),
        migrations.AddIndex(
            model_name="mark",
            index=models.Index(fields=["label_class", "image"], name="marks_by_class"),
        ),
        migrations.AddIndex(
            model_name="offer",
            index=models.Index(
                condition=models.Q(("waiting__gt", 0)), fields=["image", "source", "waiting"], name="open_offers"
            ),
        ),
        migrations.AddConstraint(
            model_name="offer",
            constraint=models.UniqueConstraint(fields=("image", "source"), name="one_offer_per_source"),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("image", "number"), name="one_revision_per_number"),
        ),
        migrations.AddConstraint(
            model_name="skip",
            constraint=models.UniqueConstraint(fields=("image", "user"), name="one_skip_per_person"),
        ),
        migrations.AddConstraint(
            model_name="tally",
            constraint=models.UniqueConstraint(fields=("project", "start", "user"), name="one_tally_per_quarter"),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="one_version_per_number"),
        ),
        migrations.AddConstraint(
            model_name="versionitem",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("revision__isnull", False),
                    models.Q(("copy_labels__isnull", False), ("split", "train")),
                    _connector="OR",
                ),
                name="copies_only_in_train",
            ),
        ),
    ]
