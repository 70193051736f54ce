import joblib
import pandas as pd
import pytest
from overparam.studies.sweep import sweep
from overparam.studies.workers import JOBS_VARIABLE


def run(trials=7, name="test", seed=0):
    return sweep(lambda rng: [{"value": rng.random()}], name=name, trials=trials, seed=seed)


def test_more_trials_leave_the_earlier_ones_unchanged():
    pd.testing.assert_frame_equal(run(120).head(7), run(7), check_exact=True)


def test_every_trial_name_and_seed_has_its_own_stream():
    assert pd.concat([run(), run(name="other"), run(seed=1)])["value"].is_unique


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_workers_change_nothing(monkeypatch, jobs):
    serial = run()
    monkeypatch.setenv(JOBS_VARIABLE, jobs)
    pd.testing.assert_frame_equal(run(), serial, check_exact=True)


@pytest.mark.parametrize("backend", ["threading", "multiprocessing"])
def test_joblibs_other_backends(backend):
    serial = run()
    with joblib.parallel_config(backend, n_jobs=2):
        pd.testing.assert_frame_equal(run(), serial, check_exact=True)
