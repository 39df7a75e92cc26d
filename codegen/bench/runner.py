"""Spreads jobs over the processor's cores, and shows progress on standard error."""

from collections.abc import Iterable
from concurrent.futures import as_completed

from codegen.bench.contract import Job
from codegen.bench.measure import measure
from codegen.bench.measurement import Measurement, Results
from codegen.progress import Progress
from codegen.workers import cores, worker_pool

_SHARE = 10  # seeds at a time, when workers share a job
_MOST_WORKERS = 8


def run_jobs(jobs: Iterable[Job]) -> Results:
    """Measures the jobs in parallel. Of equal jobs, only the first is run."""
    results = {job: Measurement(job) for job in dict.fromkeys(jobs)}
    workers = min(cores(), _MOST_WORKERS)
    # Every worker that has a share in a job builds it, so share only when jobs are few.
    shares = [
        (job, range(job.seeds)[start : start + size])
        for job in results
        for size in [_SHARE if len(results) < workers else job.seeds]
        for start in range(0, job.seeds, size)
    ]
    progress = Progress()
    with worker_pool(workers) as pool:
        try:
            futures = [pool.submit(measure, job, seeds) for job, seeds in shares]
            for done, future in enumerate(as_completed(futures), 1):
                future.result()  # fail at once
                progress.update("measuring", done, len(futures))
        finally:
            progress.clear()
    for (job, _), future in zip(shares, futures, strict=True):
        results[job].add(future.result())
    return results
