import django.contrib.auth.validators
import django.db.models.deletion
import django.db.models.functions.datetime
import django.db.models.functions.text
import django.utils.timezone
import flawline.platform.fields
import flawline.platform.models
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="PasswordTry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.CharField(db_index=True, max_length=32)),
                ("account", models.CharField(db_index=True, max_length=32)),
                ("time", models.DateTimeField(auto_now_add=True, db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                ("description", models.TextField(blank=True, max_length=5000)),
                (
                    "generated",
                    models.BooleanField(
                        default=False, help_text="Its parts were drawn by a program, not photographed."
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("host", models.CharField(max_length=255)),
                ("processor", models.CharField(max_length=200)),
                ("cores", models.PositiveIntegerField()),
                ("memory", models.PositiveBigIntegerField(help_text="In bytes.")),
                ("slots", models.JSONField(default=list)),
                ("heartbeat", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ("lost", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                ("first_name", models.CharField(blank=True, max_length=150, verbose_name="first name")),
                ("last_name", models.CharField(blank=True, max_length=150, verbose_name="last name")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email address")),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                ("date_joined", models.DateTimeField(default=django.utils.timezone.now, verbose_name="date joined")),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            managers=[
                ("objects", flawline.platform.models.AnyCaseUserManager()),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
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
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tokens", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=40)),
                (
                    "subject",
                    models.CharField(blank=True, help_text="What it works on, such as a file's name.", max_length=200),
                ),
                ("params", models.JSONField(default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("result", models.JSONField(null=True)),
                ("error", models.TextField(blank=True)),
                ("carried", models.JSONField(default=dict, help_text="What an attempt leaves for the next.")),
                ("stage", models.CharField(blank=True, max_length=200)),
                ("progress", models.FloatField(help_text="Of the current stage, from 0 to 1.", null=True)),
                ("seconds_left", models.FloatField(null=True)),
                (
                    "attempt_token",
                    models.UUIDField(help_text="Held by the one process that may run this job.", null=True),
                ),
                ("attempts_left", models.PositiveSmallIntegerField(default=3)),
                ("cancel_requested", models.BooleanField(default=False)),
                ("heartbeat", models.DateTimeField(help_text="Of the process that holds the token.", null=True)),
                ("worker", models.UUIDField(help_text="Of the latest attempt, unless a command made it.", null=True)),
                ("slot", models.CharField(blank=True, max_length=100)),
                (
                    "postponements",
                    models.PositiveSmallIntegerField(default=0, help_text="For faults that should pass."),
                ),
                ("not_before", models.DateTimeField(null=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("started", models.DateTimeField(null=True)),
                ("finished", models.DateTimeField(null=True)),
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
                        on_delete=django.db.models.deletion.CASCADE, related_name="jobs", to="platform.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="JobLine",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("time", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ("text", models.TextField()),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="lines", to="platform.job"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("labeller", "Labeller"),
                            ("reviewer", "Reviewer"),
                            ("operator", "Operator"),
                            ("engineer", "Engineer"),
                            ("manager", "Manager"),
                            ("owner", "Owner"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="memberships", to="platform.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("time", models.DateTimeField(auto_now_add=True)),
                ("actor", models.TextField(blank=True, help_text="An account or, for a command, the system's user.")),
                (
                    "via",
                    models.CharField(
                        choices=[("browser", "Browser"), ("token", "Token"), ("command", "Command")], max_length=10
                    ),
                ),
                ("token", models.TextField(blank=True, help_text="The name of the token that was used.")),
                (
                    "address",
                    models.TextField(
                        blank=True, help_text="The client's address, or the computer that ran the command."
                    ),
                ),
                (
                    "event",
                    models.CharField(
                        choices=[
                            ("account.created", "Account Created"),
                            ("account.password_set", "Password Set"),
                            ("account.administrator_made", "Administrator Made"),
                            ("account.administrator_revoked", "Administrator Revoked"),
                            ("account.deactivated", "Account Deactivated"),
                            ("account.activated", "Account Activated"),
                            ("token.made", "Token Made"),
                            ("token.revoked", "Token Revoked"),
                            ("project.created", "Project Created"),
                            ("project.renamed", "Project Renamed"),
                            ("project.deleted", "Project Deleted"),
                            ("member.added", "Member Added"),
                            ("member.role_changed", "Role Changed"),
                            ("member.removed", "Member Removed"),
                            ("images.binned", "Images Binned"),
                            ("images.restored", "Images Restored"),
                            ("images.deleted", "Images Deleted"),
                            ("class.merged", "Class Merged"),
                            ("class.deleted", "Class Deleted"),
                            ("version.deleted", "Version Deleted"),
                            ("run.deleted", "Run Deleted"),
                            ("model.promoted", "Model Promoted"),
                            ("model.rolled_back", "Model Rolled Back"),
                            ("model.archived", "Model Archived"),
                            ("model.restored", "Model Restored"),
                            ("model.deleted", "Model Deleted"),
                            ("model.thresholds_changed", "Thresholds Changed"),
                            ("batch.deleted", "Batch Deleted"),
                            ("station.line_changed", "Line Changed"),
                            ("station.retention_changed", "Retention Changed"),
                            ("station.token_made", "Station Token Made"),
                            ("station.token_revoked", "Station Token Revoked"),
                            ("station.deleted", "Station Deleted"),
                        ],
                        max_length=40,
                    ),
                ),
                ("subject", models.TextField()),
                ("details", flawline.platform.fields.JsonTextField(default=dict)),
                ("project_name", models.TextField(blank=True, help_text="At the time.")),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="audit_entries",
                        to="platform.project",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="user",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("username"), name="one_account_per_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("project", "user"), name="one_role_per_member"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "running"), models.Q(("slot", ""), _negated=True)),
                fields=("slot",),
                name="one_job_per_slot",
            ),
        ),
    ]
