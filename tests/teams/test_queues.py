from collections import Counter

from django.utils import timezone

from flawline.annotations.models import Claim, Image
from flawline.platform.projects import create_project
from tests.support.teams import add_blanks, ok, refusal


def let_claims_expire():
    Claim.objects.update(expires=timezone.now())


def test_each_person_gets_another_image_and_keeps_it_until_it_is_done(person, blanks):
    one, two = person("labeller"), person("labeller")
    assert [one.take(), two.take(), one.take()] == [blanks[0], blanks[1], blanks[0]]
    one.draw(blanks[0])
    assert one.take() == blanks[0]
    assert two.sees(blanks[0])["claim"] == {"user": one.name, "queue": "label"}
    ok(one.do("submit", blanks[0]))
    assert one.take() == blanks[2]


def test_abandoned_images_return_to_the_pool_even_when_half_labelled(person, blanks):
    one, two, three, four = (person("labeller") for _ in range(4))
    one.draw(one.take())
    two.take()
    let_claims_expire()
    assert [three.take(), four.take()] == blanks[:2]
    ok(one.do("keep", blanks[0]))
    assert one.take() == blanks[2]


def test_an_image_stays_with_someone_who_is_still_at_it(person, blanks):
    one, two = person("labeller"), person("labeller")
    image = one.take()
    let_claims_expire()
    ok(one.do("keep", image))
    assert two.take() != image


def test_a_skipped_image_goes_to_others_and_can_be_called_back(person, blanks):
    one, two = person("labeller"), person("labeller")
    one.draw(one.take())
    for image in blanks:
        assert one.take() == image
        ok(one.do("skip", image))
    assert one.take() is None
    assert (one.get("work")["pool"], one.get("work")["skipped"]) == (0, 6)
    assert two.take() == blanks[0]
    ok(one.client.delete(f"{one.base}/work/skips/"))
    assert one.take() == blanks[1]


def test_the_pool_leaves_out_labelled_binned_assigned_and_foreign_images(person, blanks):
    one, two, lead = person("labeller"), person("labeller"), person("reviewer")
    add_blanks(create_project("other"), 2)
    lead.draw(blanks[0])
    Image.objects.filter(pk=blanks[1]).update(binned=timezone.now())
    ok(lead.assign(two, filters={"ids": blanks[2:5]}))
    assert one.get("work")["pool"] == 1
    one.hand_in(one.take())
    assert one.take() is None


def test_sent_back_comes_before_assigned_and_that_before_the_pool(person, blanks):
    one, lead = person("labeller"), person("reviewer")
    ok(lead.assign(one, filters={"ids": [blanks[3]]}))
    one.hand_in(blanks[5])
    ok(lead.do("send-back", blanks[5], text="Too wide"))
    for expected in (blanks[5], blanks[3], blanks[0]):
        assert one.take() == expected
        one.hand_in(expected)


def test_reviewers_share_a_queue_and_get_their_own_work_last(person, blanks):
    labeller, one, two = person("labeller"), person("reviewer"), person("reviewer")
    one.hand_in(blanks[0])
    labeller.hand_in(blanks[1])
    assert [one.take("review"), two.take("review")] == [blanks[1], blanks[0]]
    ok(one.do("confirm", blanks[1]))
    assert one.take("review") is None
    refusal(labeller.client.post(f"{labeller.base}/work/next/", {"queue": "review"}), 403)


def test_sharing_is_even_and_leaves_what_others_are_working_on(person, blanks):
    one, two, busy, lead = person("labeller"), person("labeller"), person("labeller"), person("reviewer")
    busy.take()
    assert ok(lead.assign(one, two, count=3)) == {"changed": 3}
    assert ok(lead.assign(two, one, count=100)) == {"changed": 2}
    assert Counter(Image.objects.values_list("assignee", flat=True)) == {None: 1, one.id: 2, two.id: 3}
    loads = {row["name"]: row["open"] for row in lead.get("assignments")["people"]}
    assert loads == {one.name: 2, two.name: 3, busy.name: 0, lead.name: 0}


def test_assigning_and_freeing_leave_finished_work_with_its_labeller(person, blanks):
    one, two, lead = person("labeller"), person("labeller"), person("reviewer")
    one.hand_in(blanks[0])
    assert ok(lead.assign(two, filters={})) == {"changed": 5}
    assert ok(lead.assign(filters={})) == {"changed": 5}
    assert lead.sees(blanks[0])["assignee"] == one.name


def test_only_this_projects_images_go_to_only_its_labellers(person, blanks):
    one, lead = person("labeller"), person("reviewer")
    assert "may not label" in refusal(lead.assign(one, person("manager"), count=2))
    outsider = person("outsider")
    assert outsider.name not in refusal(lead.assign(outsider, count=2))
    assert ok(lead.assign(one, filters={"ids": add_blanks(create_project("other"), 1)})) == {"changed": 0}
    assert "either" in refusal(lead.assign(one))
    assert not Image.objects.filter(assignee__isnull=False).exists()


def test_an_abandoned_image_that_is_assigned_belongs_to_its_new_owner(person, blanks):
    away, other, lead = person("labeller"), person("labeller"), person("reviewer")
    image = away.take()
    let_claims_expire()
    ok(lead.assign(other, filters={"ids": [image]}))
    ok(away.do("keep", image))
    assert [away.take(), other.take()] == [blanks[1], image]


def test_clearing_labels_frees_finished_work_only(person, blanks):
    one, lead = person("labeller"), person("reviewer")
    ok(lead.assign(one, count=2))
    one.hand_in(blanks[0])
    one.draw(blanks[1])
    for image in blanks[:2]:
        ok(lead.client.put(f"/api/images/{image}/labels/", {"labelled": False}, headers={"If-Match": "1"}))
    assert [lead.take(), one.take()] == blanks[:2]


def test_looking_ahead_claims_nothing(person, blanks):
    one, two = person("labeller"), person("labeller")
    assert [one.take(), two.take()] == blanks[:2]
    assert one.get("work/next", queue="label")["images"] == blanks[2:5]
    assert Claim.objects.count() == 2


def test_confirming_can_take_the_next_image(person, blanks):
    labeller = person("labeller")
    labeller.draw(image := labeller.take())
    refusal(labeller.do("confirm", image, queue="review"), 403)
    assert ok(labeller.do("confirm", image, queue="label")) == {"image": blanks[1]}
    assert (labeller.sees(image)["review"], labeller.take()) == ("submitted", blanks[1])


def test_among_many_people_only_ones_own_images_are_fetched_ahead(person, blanks):
    one, *others = (person("reviewer") for _ in range(5))
    assert all(other.take() for other in others)
    assert one.get("work/next", queue="label")["images"] == []
    ok(one.assign(one, count=1))
    assert one.get("work/next", queue="label")["images"] == [blanks[4]]
