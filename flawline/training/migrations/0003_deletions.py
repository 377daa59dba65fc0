from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("training", "0002_evaluations"),
    ]

    operations = [
        migrations.AlterField(
            model_name="stagechange",
            name="kind",
            field=models.CharField(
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
    ]
