"""Why a job waits. Other jobs are only counted, since they may be of projects that the reader cannot see."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from flawline.platform.jobs import lifecycle
from flawline.platform.jobs.kinds import QUEUES, Queue, job_kinds, kinds_in
from flawline.platform.jobs.routing import Fleet
from flawline.platform.models import Job

Reason = Literal["starting", "behind", "no_worker", "fault", "command"]


@dataclass(frozen=True)
class Waiting:
    reason: Reason
    queue: Queue
    ahead: int = 0
    gpu: bool = False


class Outlook(Fleet):
    """One serves any number of jobs with three queries."""

    @cached_property
    def offered(self) -> dict[Queue, list[int]]:
        jobs = list(lifecycle.offered().values_list("id", "kind"))
        kinds = {queue: set(kinds_in(queue)) for queue in QUEUES}
        return {queue: [pk for pk, kind in jobs if kind in kinds[queue]] for queue in QUEUES}

    def served(self, queue: Queue) -> bool:
        return bool(self.takers[queue])

    def of(self, job: Job) -> Waiting | None:
        if job.state != Job.State.QUEUED or job.kind not in job_kinds():
            return None
        queue = job_kinds()[job.kind].queue
        if job.attempt_token:
            return Waiting("command", queue)
        if not (takers := self.takers[queue]):
            return Waiting("no_worker", queue)
        if job.error and job.pk not in self.offered[queue]:
            return Waiting("fault", queue)
        ahead = sum(bisect_left(self.offered[shared], job.pk) for shared in self.queues_of(takers[0]))
        return Waiting("starting" if ahead < len(self.free(queue)) else "behind", queue, ahead, bool(takers[0].gpu))
