"""The Chinese catalogue holds all the wording that the server marks or serves in its tables, and nothing else."""

import re
from string import Formatter

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from babel.messages.pofile import read_po
from django.conf import settings
from django.utils import translation

from flawline.platform import language

TABLES = ("/api/recipes/", "/api/steps/", "/api/station-tables/", "/api/export-formats/")
CLASS_NAME = r"([A-Z][a-z]+){2,}"  # pydantic's title for a schema that has none


@pytest.fixture(scope="module")
def chinese():
    with (settings.LOCALE_PATHS[0] / "zh_Hans/LC_MESSAGES/django.po").open("rb") as file:
        return {message.id: message.string for message in read_po(file) if message.id}


def places(wording):
    return {name for _, name, _, _ in Formatter().parse(wording) if name}


def test_the_catalogue_is_complete(chinese, client_for, monkeypatch):
    keywords = DEFAULT_KEYWORDS | {"gettext_noop": None}
    used = {found[2] for found in extract_from_dir(settings.LOCALE_PATHS[0].parent, keywords=keywords)}
    monkeypatch.setattr(language, "gettext", used.add)
    client = client_for("engineer")
    assert {client.get(path).status_code for path in TABLES} == {200}
    assert set(chinese) == {wording for wording in used if not re.fullmatch(CLASS_NAME, str(wording))}


def test_the_compiled_catalogue_is_current_and_keeps_each_place(chinese):
    with translation.override("zh-hans"):
        for english, wording in chinese.items():
            if isinstance(english, tuple):
                assert translation.ngettext(*english, 2) == wording[0]
                assert places(wording[0]) == places(english[1])
            else:
                assert translation.gettext(english) == wording
                assert places(wording) == places(english)


@pytest.mark.parametrize(
    ("accepted", "title"),
    [
        ("zh-CN,zh;q=0.9", "快速检测器"),
        ("de,zh;q=0.5", "快速检测器"),
        ("en-GB,zh;q=0.5", "Fast detector"),
        ("", "Fast detector"),
    ],
)
def test_tables_follow_the_browser(client_for, accepted, title):
    recipe = client_for("engineer").get("/api/recipes/", headers={"Accept-Language": accepted}).json()["recipes"][0]
    assert (recipe["name"], recipe["title"]) == ("fast-detector", title)
