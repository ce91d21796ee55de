"""The benchmark slices. If a digest must change, so must its package's version."""

import hashlib
import json

from samples import HARD, geo_tasks, pandas_tasks


def digest(rows):
    return hashlib.sha256(json.dumps(list(rows)).encode()).hexdigest()[:16]


def test_geo_distance():
    for seed, expected in [(0, "e5911e27c4e66423"), (1, "781fe83ae55dd95d")]:
        # A float's last bits depend on the platform's maths library.
        rows = (
            (t.data.prompt, t.data.tier, f"{t.data.distance_km:.8g}") for t in geo_tasks(seed=seed)
        )
        assert digest(rows) == expected


def test_pandas_agentic():
    assert (
        digest((t.data.prompt, t.data.files, t.data.key) for t in pandas_tasks())
        == "5f8e9146f5df19e4"
    )


def test_the_hard_families():
    tasks = (t for level in (1, 2, 3) for t in pandas_tasks(6, families=HARD, difficulty=level))
    assert digest((t.data.prompt, t.data.files, t.data.key) for t in tasks) == "972082ba33dab5be"
