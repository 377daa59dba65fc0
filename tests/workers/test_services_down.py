"""Redis and PostgreSQL go away under a running server and worker."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event

from redis import Redis

from flawline.platform.faults import DATABASE_DOWN
from tests.support.processes import wait_for


def test_messages_that_are_flushed_or_doubled_change_nothing(gated, redis):
    (worker,) = wait_for(gated.server.children)
    with Redis.from_url(redis.url) as client, ExitStack() as paused:
        worker.suspend()
        paused.callback(worker.resume)
        # The first may go to the read that the worker had begun.
        jobs = [gated.start_export(gated.filled) for _ in range(2)]
        message = client.lindex("io", 0)
        client.flushall()
        jobs.append(gated.start_import())
        client.lpush("io", message, message, client.lindex("io", 0))
        second = gated.start_worker("--queues", "io")
        wait_for(lambda: len(gated.call("GET", "/api/workers/")["workers"]) == 2)
        paused.close()
        for job in jobs:
            gated.finished(job)
        gated.assert_imported_once(jobs[-1])
        wait_for(lambda: not client.llen("io"))
    assert [gated.log_of(job).count("Started on") for job in jobs] == [1, 1, 1]
    second.terminate()
    assert second.wait() == 0


def test_jobs_start_and_end_while_redis_is_down_and_the_worker_listens_again(gated, redis):
    with gated.held_import() as running:
        redis.kill()
    try:
        gated.finished(gated.start_export(gated.filled))
        gated.assert_imported_once(running)
    finally:
        redis.start()
    assert gated.log_of(running).count("Started on") == 1
    with Redis.from_url(redis.url) as client:
        gated.finished(gated.start_export(gated.filled))
        wait_for(lambda: "cmdstat_lpush" in client.info("commandstats") and not client.llen("io"))


def test_postgresql_is_killed_during_an_import_and_during_saves(gated, postgres):
    images = [image["id"] for image in gated.call("GET", f"/api/projects/{gated.filled}/images/")["results"]]
    confirmed, refusals, enough = {image: {} for image in images}, [], Event()

    def label(image):
        path = f"/api/images/{image}/labels/"
        for number in itertools.takewhile(lambda _: not enough.wait(0.05), itertools.count(1)):
            box = [1, 1, 10 + number / 100, 10]
            try:
                current = {"If-Match": str(gated.call("GET", path)["revision"])}
                saved = gated.call("PUT", path, {"shapes": [{"class": "pit", "kind": "box", "bbox": box}]}, **current)
                confirmed[image][saved["revision"]] = saved["shapes"]
            except AssertionError as refusal:
                refusals.append(str(refusal))

    def all_save_again():
        before = {image: len(saves) for image, saves in confirmed.items()}
        wait_for(lambda: all(len(confirmed[image]) > before[image] + 2 for image in images))

    with ThreadPoolExecutor(len(images)) as pool, ExitStack() as stack:
        stack.callback(enough.set)
        stack.callback(postgres.start)
        with gated.held_import() as job:
            labellers = [pool.submit(label, image) for image in images]
            all_save_again()
            postgres.kill()
        wait_for(lambda: len(refusals) > 10)
        postgres.start()
        all_save_again()
    assert not any(labeller.exception() for labeller in labellers)

    assert all(": 503 " in refusal and DATABASE_DOWN in refusal for refusal in refusals), refusals
    for image, saves in confirmed.items():
        for number, shapes in saves.items():
            assert gated.call("GET", f"/api/images/{image}/revisions/{number}/")["shapes"] == shapes
    gated.assert_imported_once(job)
    assert f"{DATABASE_DOWN} It is queued again." in gated.log_of(job)
