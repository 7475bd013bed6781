"""Watching how a batch of recordings is run."""

import importlib

import joblib
from tqdm import tqdm


def watch_batches(monkeypatch):
    """Treat any batch as large, and draw every progress bar at once. Returns the `n_jobs` of each pool that starts."""
    pools, start_bar = [], tqdm.__init__

    class Watched(joblib.Parallel):
        def __call__(self, work):
            pools.append(self.n_jobs)
            return super().__call__(work)

    def start_at_once(bar, *arguments, **options):
        start_bar(bar, *arguments, **options | {"delay": 0, "mininterval": 0, "miniters": 1})

    monkeypatch.setattr(importlib.import_module("evidssl.inference.locate"), "WORTH_A_PROCESS", 1000)
    monkeypatch.setattr(joblib, "Parallel", Watched)
    monkeypatch.setattr(tqdm, "__init__", start_at_once)
    return pools
