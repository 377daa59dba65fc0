"""How the apps above take part in the platform's work, which cannot import them."""

from django.dispatch import Signal

swept = Signal()  # every few seconds in each server and worker, for tidying up
project_ending = Signal()  # with `project`, before the transaction that deletes it
