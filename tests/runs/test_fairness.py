"""No model is judged on a picture that it has learnt from, by whatever way."""

from flawline.annotations.versions import find_version, freeze_version
from flawline.platform.storage import save_file
from flawline.training.evaluation.comparing import compare
from flawline.training.evaluation.exam import set_exam
from flawline.training.model_files import SEEN_FILE, Seen
from tests.runs.conftest import DETECTOR, TEXTURE
from tests.support.in_process import run_jobs


def move_to_test(project, version, split, count):
    """The next version, and the pictures in it that have moved."""
    moved = list(version.items.filter(split=split, revision__isnull=False)[:count])
    project.images.filter(pk__in=[item.image_id for item in moved]).update(split="test")
    return freeze_version(project), {item.file_id for item in moved}


def test_a_model_has_seen_what_the_one_that_it_started_from_saw(project, train, tmp_path):
    first = train(**DETECTOR)
    _, learnt = move_to_test(project, first.version, "train", 3)
    later, chosen_on = move_to_test(project, first.version, "val", 1)
    second = train(settings={"steps": 1, "batch": 4}, start_from=first.pk)
    exam = set_exam([second])
    assert (exam.version, exam.trained_on, exam.untraceable) == (later, 4, [])
    assert not (learnt | chosen_on) & {item.digest for item in exam.items}
    assert second.evaluations.get(split="test").summary["images"] == first.version.counts["test"]["images"]

    Seen().write(tmp_path)  # as for a model that was uploaded without its list
    save_file(f"{first.folder}/{SEEN_FILE}", tmp_path / SEEN_FILE)
    assert f"not known which images {first.label} learnt" in " ".join(compare([second], set_exam([second])).notes)


def test_a_model_has_seen_its_augmented_copies_and_their_sources(api, project, train):
    api.post(f"/api/projects/{project.pk}/augmentations/", {"factor": 2})
    copies = find_version(project, run_jobs().result["number"]).items.filter(revision=None)
    model = train(**TEXTURE, version=2)
    later, sources = move_to_test(project, model.version, "train", 2)
    copy, host = copies.last(), later.items.filter(split="test").first()
    # An exported copy that was imported again.
    later.items.create(image=host.image, name="again", file=copy.file, split="test", revision=host.revision)
    exam = set_exam([model], later)
    assert exam.trained_on == 3
    assert not {*sources, copy.file_id} & {item.digest for item in exam.items}
