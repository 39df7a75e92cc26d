from dataclasses import replace

import pytest

from codegen.bench.measurement import Cost, Measurement
from codegen.bench.runner import run_jobs
from codegen.errors import GeneratorError
from codegen.survey.jobs import job_of
from rlwe_ref import preset
from tests.command_line import ROOT
from tools.benchmarks import ceilings, link, page, portable, released, signatures, summaries
from tools.benchmarks.toolchain import toolchain_versions
from tools.sketches import sensor_room

PAGE = ROOT / "docs/benchmarks.md"
SAMPLE_SEEDS = 3
STALE = "the figures are out of date, or the compiler is another: run `make benchmarks`"


@pytest.fixture(scope="module")
def readme():
    return (ROOT / "README.md").read_text("utf-8")


def test_ring_lwe_is_current_and_under_its_ceilings(readme):
    results = run_jobs([ceilings.RLWE256])
    assert list(ceilings.exceeded(results)) == []
    figures = results[ceilings.RLWE256].figures
    cells = (f"{figures[name]:,}" for name in ("keypair", "encrypt", "decrypt", "stack", "flash"))
    assert f"| **`rlwe256`, `fast`** | {' | '.join(cells)} |" in readme, STALE


@pytest.mark.slow
def test_ml_kem_is_under_its_ceilings():
    """Its time barely varies, so here one seed stands for the mean."""
    builds = [job for job in ceilings.CEILINGS if job.params == summaries.MLKEM768.params]
    assert len(builds) == 4
    assert list(ceilings.exceeded(run_jobs(replace(job, seeds=1) for job in builds))) == []


def test_the_page_measures_whatever_has_a_ceiling():
    assert ceilings.CEILINGS.keys() | set(ceilings.PRIME_JOBS) <= set(page.page_jobs())


@pytest.mark.slow
def test_every_ceiling_holds_on_a_few_seeds():
    """Signing keeps its seeds, since a few have too few attempts to share its fixed cost."""
    results = run_jobs(
        job if job in signatures.WHOLE else replace(job, seeds=min(job.seeds, SAMPLE_SEEDS))
        for job in (*ceilings.CEILINGS, *ceilings.PRIME_JOBS)
    )
    assert list(ceilings.exceeded(results)) == []
    assert list(released.regressions(results, sizes_only=True)) == []
    assert list(ceilings.too_little_room(sensor_room())) == []


@pytest.mark.slow
def test_the_page_names_the_tools_that_are_installed():
    assert f"\nToolchain: {toolchain_versions()}.\n" in PAGE.read_text("utf-8"), STALE


@pytest.mark.sweep
@pytest.mark.timeout(5400)
def test_every_ceiling_holds_and_the_page_is_current(readme):
    """These are one test, since they share a long run."""
    figures = page.measure()
    assert figures.complaints == []
    assert page.page_text(figures) == PAGE.read_text("utf-8"), STALE
    assert page.with_headline(readme, page.headline_text(figures.results)) == readme, STALE


def test_a_figure_that_is_missing_does_not_pass():
    job = job_of(preset("rlwe256"), "me")
    (complaint,) = ceilings.exceeded({job: Measurement(job, misfits={"all": "too large"})})
    assert "stack could not be measured" in complaint


def test_a_ceiling_may_be_met_but_not_exceeded():
    job = job_of(preset("rlwe256"), "me")

    def complaints(stack):
        return list(ceilings.exceeded({job: Measurement(job, {"encrypt": Cost([1], stack)})}))

    assert complaints(600) == []
    assert complaints(601) == ["rlwe256, me, atmega1284p: stack is 601, above its ceiling of 600"]


def test_the_page_measures_every_build_of_the_release():
    sets = (params for family in portable.FAMILIES for params in family.sets.values())
    jobs = [*page.page_jobs(), *(job_of(params, "portable", "cortex-m0") for params in sets)]
    held = {released.build_name(job) for job in jobs if released.ceilings_of(job)}
    assert held == released.FIGURES.keys()


def test_a_released_figure_may_grow_by_one_percent_and_flash_by_200_bytes():
    job = job_of(preset("rlwe256"), "hs", "atxmega128a1")
    allowed = released.ceilings_of(job)
    assert (allowed["ntt"], allowed["flash"]) == (91_030 + 910, 6_440 + 200)

    def complaints(cycles):
        lines = released.regressions({job: Measurement(job, {"ntt": Cost([cycles], 0)})})
        return [line for line in lines if " ntt " in line]

    assert complaints(91_940) == []
    assert "ntt is 91,941" in complaints(91_941)[0]


def test_the_sensor_must_leave_its_room():
    (complaint,) = ceilings.too_little_room({"RAM": 399, "flash": 15_000})
    assert "399 bytes of RAM" in complaint


@pytest.mark.slow
def test_the_link_meets_its_targets_and_a_miss_is_named():
    costs = link.costs()
    assert link.exceeded(costs) == []
    missed = [cost._replace(value=(cost.most or 0) + 1) for cost in costs]
    assert len(link.exceeded(missed)) == sum(bool(cost.most or cost.least) for cost in costs) == 7


def test_a_slow_prime_is_noticed():
    results = {
        job: Measurement(job, {"ntt": Cost([1201 if job.params.q == 12289 else 1000])})
        for job in ceilings.PRIME_JOBS
        if job not in ceilings.CEILINGS
    }
    kyber = job_of(ceilings.KYBER_RING)
    costs = dict.fromkeys(ceilings.CEILINGS[kyber], Cost([1200]))
    results[kyber] = Measurement(kyber, costs)
    (complaint,) = ceilings.exceeded(results)
    assert "q = 12289" in complaint


def test_only_the_marked_part_of_the_readme_changes():
    readme = f"a\n{page.BEGIN}\nold\n{page.END}\nb\n"
    assert page.with_headline(readme, "new") == readme.replace("old", "new")
    with pytest.raises(GeneratorError, match="add <!--"):
        page.with_headline(f"{page.END}\n{page.BEGIN}", "new")


def test_a_page_that_somebody_wrote_is_not_replaced(tmp_path):
    notes = tmp_path / "notes.md"
    notes.write_text("mine")
    with pytest.raises(GeneratorError, match="not a generated page"):
        page.write_page(notes)
    assert notes.read_text() == "mine"
