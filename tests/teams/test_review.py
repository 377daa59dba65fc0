import pytest

from flawline.annotations.models import Decision
from tests.support.teams import ok, refusal


def test_a_round_of_review(person, blanks):
    labeller, reviewer, image = person("labeller"), person("reviewer"), blanks[0]
    assert "not labelled" in refusal(labeller.do("submit", image))
    labeller.hand_in(image)
    assert "Write a comment" in refusal(reviewer.do("send-back", image))
    ok(reviewer.do("send-back", image, text="One more here", at=[50.5, 20]))

    seen = labeller.sees(image)
    [thread] = seen["threads"]
    assert (seen["review"], seen["decision"]["user"], thread["at"]) == ("returned", reviewer.name, [50.5, 20])
    answer = ok(labeller.client.post(f"/api/comments/{thread['id']}/answers/", {"text": "Added"}))
    ok(reviewer.client.post(f"/api/comments/{answer['id']}/answers/", {"text": "Thanks"}))
    labeller.hand_in(image)
    ok(reviewer.do("approve", image))

    seen = labeller.sees(image)
    [thread] = seen["threads"]
    assert (seen["review"], thread["resolved"]) == ("approved", True)
    assert [answer["text"] for answer in thread["answers"]] == ["Added", "Thanks"]
    ok(labeller.client.put(f"/api/comments/{thread['id']}/resolution/", {"resolved": False}))
    assert not labeller.sees(image)["threads"][0]["resolved"]


def test_approval_is_of_the_revision_that_the_reviewer_saw(person, blanks):
    labeller, reviewer, image = person("labeller"), person("reviewer"), blanks[0]
    labeller.hand_in(image)
    seen = reviewer.revision(image)
    labeller.draw(image, 2)
    for step in ("approve", "confirm", "send-back"):
        refusal(reviewer.do(step, image, revision=seen, text="No"), 412)
    assert (reviewer.sees(image)["review"], reviewer.sees(image)["threads"]) == ("submitted", [])
    ok(reviewer.do("approve", image))
    labeller.draw(image, 3)
    assert reviewer.take("review") == image


def test_confirming_submits_ones_own_work_and_approves_anothers(person, blanks):
    labeller, one, two = person("labeller"), person("reviewer"), person("reviewer")
    for who, image in ((labeller, blanks[0]), (one, blanks[1])):
        who.draw(image)
        for _ in range(2):
            ok(who.do("confirm", image))
            assert who.sees(image)["review"] == "submitted"
        two.draw(image, 2)
        ok(two.do("confirm", image))
        ok(who.do("confirm", image))
        assert who.sees(image)["review"] == "approved"
    assert Decision.objects.count() == 4


@pytest.mark.parametrize("role", ["owner", "administrator"])
def test_someone_alone_meets_no_review(person, blanks, role):
    alone, _ = person(role), person("manager")
    alone.draw(image := alone.take())
    ok(alone.do("confirm", image))
    seen = alone.sees(image)
    assert (seen["review"], seen["assignee"], seen["in_review"]) == ("open", None, False)
    assert alone.get("work")["alone"]
    assert alone.take() == blanks[1]
    person("labeller")
    assert alone.sees(image)["in_review"]


@pytest.mark.parametrize(
    "comment",
    [{"text": " "}, {"text": "x" * 2001}, {"text": "a\0"}]
    + [{"text": "Here", "at": at} for at in ([101, 5], [5, -1], [5], ["nan", 5], "here")],
)
def test_bad_comments_are_refused(person, blanks, comment):
    labeller = person("labeller")
    refusal(labeller.do("comments", blanks[0], **comment))
    assert labeller.sees(blanks[0])["threads"] == []


def test_a_version_can_hold_only_what_is_approved(person, project, blanks):
    labeller, engineer = person("labeller"), person("engineer")

    def freeze():
        return engineer.client.post(f"{engineer.base}/versions/", {"approved_only": True})

    for image in blanks[:4]:
        labeller.hand_in(image)
    assert "no approved images" in refusal(freeze())
    for image in blanks[:3]:
        ok(engineer.do("approve", image))
    labeller.draw(blanks[1], 2)
    ok(engineer.do("send-back", blanks[2], text="On second thought"))
    version = project.versions.get(pk=ok(freeze())["id"])
    assert list(version.items.values_list("image", "revision__number")) == [(blanks[0], 1)]


def test_approving_many_leaves_out_unfinished_work(person, blanks):
    labeller, reviewer = person("labeller"), person("reviewer")
    taken, assigned, returned, submitted, imported, _unlabelled = blanks
    assert labeller.take() == taken
    for image in (taken, assigned, imported):
        labeller.draw(image)
    ok(reviewer.assign(labeller, filters={"ids": [assigned]}))
    for image in (returned, submitted):
        labeller.hand_in(image)
    ok(reviewer.do("send-back", returned, text="Too wide"))

    def approve(**filters):
        return ok(reviewer.client.post(f"{reviewer.base}/approvals/", {"filters": filters}))["changed"]

    assert [approve(ids=[imported]), approve(), approve()] == [1, 1, 0]
    assert [row["id"] for row in reviewer.get("images", review="approved")["results"]] == [submitted, imported]
    assert reviewer.sees(imported)["decision"]["user"] == reviewer.name


def test_a_late_confirmation_never_approves(person, blanks):
    labeller, reviewer, image = person("labeller"), person("reviewer"), blanks[0]
    labeller.hand_in(image)
    ok(reviewer.do("confirm", image, may_approve=False))
    assert reviewer.sees(image)["review"] == "submitted"
