from collections import Counter, defaultdict

from hypothesis import given
from hypothesis import strategies as st

from flawline.annotations.samples import version_entries
from flawline.annotations.splitting import Candidate, assign_splits
from flawline.annotations.versions import freeze_version
from tests.support.in_process import add_plates


def candidates(count, split="", settled=False, classes=(1,), first=0):
    return [
        Candidate(n, f"{hash((n, 7)):x}", "", split, settled, frozenset(classes)) for n in range(first, first + count)
    ]


def split_counts(images):
    return Counter(image.split for image in images)


def test_each_class_and_the_good_parts_are_split_eight_to_one_to_one():
    strata = [candidates(200), candidates(10, classes=(2,), first=200), candidates(50, classes=(), first=300)]
    assign_splits([image for stratum in strata for image in stratum])
    for stratum in strata:
        tenth = len(stratum) // 10
        assert split_counts(stratum) == {"train": 8 * tenth, "val": tenth, "test": tenth}


def test_small_classes_share_their_spare_images_between_val_and_test():
    images = [image for key in range(1, 11) for image in candidates(5, classes=(key,), first=5 * key)]
    assign_splits(images)
    assert split_counts(images) == {"train": 40, "val": 5, "test": 5}


def test_given_splits_are_kept_and_train_gives_a_tenth_to_a_missing_val():
    images = candidates(100, "train") + candidates(30, "test", first=100)
    assign_splits(images)
    assert split_counts(images) == {"train": 90, "val": 10, "test": 30}


def test_a_few_newcomers_do_not_make_a_tiny_test_split():
    images = candidates(90, "train", True) + candidates(10, "val", True, first=90) + candidates(10, first=100)
    assign_splits(images)
    assert split_counts(images) == {"train": 99, "val": 11}


@given(
    st.lists(st.tuples(st.integers(0, 60), st.sampled_from(["", "", *"abcdef"]), st.frozensets(st.integers(1, 3)))),
    st.data(),
)
def test_duplicates_and_groups_stay_together_and_settled_images_stay_put(rows, data):
    images = [Candidate(n, str(digest), group, "", False, classes) for n, (digest, group, classes) in enumerate(rows)]
    assign_splits(images)
    splits = defaultdict(set)
    for image in images:
        splits[image.digest].add(image.split)
        splits[image.group or image.digest].add(image.split)
        image.settled = True
    assert all(len(found) == 1 and "" not in found for found in splits.values())
    before = [image.split for image in images]
    assign_splits(images + candidates(data.draw(st.integers(0, 30)), first=1000))
    assert [image.split for image in images] == before


def test_a_version_keeps_its_labels_classes_and_splits(api, project):
    def content(version):
        return {entry.sample.name: (entry.sample.split, entry.sample.labels) for entry in version_entries(version)}

    images = add_plates(project, 30)
    first = freeze_version(project)
    frozen = content(first)
    assert freeze_version(project) == first
    assert sum(split["images"] for split in first.counts.values()) == 30

    api.put(f"/api/images/{images[0].pk}/labels/", {"labelled": False}, HTTP_IF_MATCH='"1"')
    project.classes.filter(name="pit").update(name="hole")
    add_plates(project, 10, first=30)
    second = freeze_version(project)
    assert (second.number, content(first)) == (2, frozen)
    later = content(second)
    assert (len(later), images[0].name in later) == (39, False)
    assert all(later[name][0] == frozen[name][0] for name in later.keys() & frozen.keys())
