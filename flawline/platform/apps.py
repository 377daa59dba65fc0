from importlib import import_module

from django.apps import AppConfig


class PlatformConfig(AppConfig):
    name = "flawline.platform"

    def import_models(self) -> None:
        super().import_models()
        for module in ("audit", "throttling"):  # each holds its own table
            import_module(f"{self.name}.{module}")
