import tomllib

import pytest
import verifiers.v1 as vf
from pydantic import ValidationError
from verifiers.v1.configs.cli.eval import EvalConfig

from pandas_agentic_v1 import PandasAgenticConfig
from samples import REPO

GEO, PANDAS = "geo-distance", "pandas-agentic-v1"
NAN, INF = float("nan"), float("inf")


def configs(folder):
    files = sorted((REPO / "configs" / folder).glob("*.toml"))
    return {file.stem: tomllib.loads(file.read_text()) for file in files}


@pytest.mark.parametrize(
    ("taskset", "settings", "message"),
    [
        (GEO, {"num_tasks": 0}, "num_tasks.*greater than or equal to 1"),
        (GEO, {"min_km": 0.001}, "min_km.*greater than or equal to 0.1"),
        (GEO, {"near_km": NAN}, "near_km.*finite"),
        (GEO, {"max_km": 20_016}, "max_km.*less than or equal to 20015"),
        (GEO, {"min_km": 300}, "min_km.*near_km.*max_km.*must rise"),
        (GEO, {"max_km": 200}, "min_km.*near_km.*max_km.*must rise"),
        (GEO, {"tiers": []}, "tiers.*at least 1"),
        (GEO, {"tiers": ["far"]}, "tiers.*'antimeridian' or 'polar'"),
        (GEO, {"notation": "utm"}, "notation.*'dms' or 'mixed'"),
        (GEO, {"task": {"full_credit_err": 0}}, "full_credit_err.*greater than 0"),
        (GEO, {"task": {"zero_credit_err": INF}}, "zero_credit_err.*finite"),
        (GEO, {"task": {"zero_credit_err": 0.01}}, "full_credit_err.*below zero_credit_err"),
        (PANDAS, {"num_tasks": 0}, "num_tasks.*greater than or equal to 1"),
        (PANDAS, {"num_rows": 0}, "num_rows.*greater than or equal to 1"),
        (PANDAS, {"num_rows": 10**6}, "num_rows.*less than or equal to 75000"),
        (PANDAS, {"mess_rate": 1.1}, "mess_rate.*less than or equal to 1"),
        (PANDAS, {"mess_rate": NAN}, "mess_rate"),
        (PANDAS, {"difficulty": 4}, "difficulty.*less than or equal to 3"),
        (PANDAS, {"families": []}, "families.*one or more of repair"),
        (PANDAS, {"families": ["pivot"]}, "families.*one or more of repair"),
        (PANDAS, {"task": {"float_tolerance": -1}}, "float_tolerance.*greater than 0"),
    ],
)
def test_an_impossible_setting_is_refused(taskset, settings, message):
    with pytest.raises(ValidationError, match=f"(?s){message}"):
        vf.resolve_env_config({"taskset": {"id": taskset, **settings}})


def test_a_loose_tolerance_is_allowed_with_a_warning():
    with pytest.warns(UserWarning, match="pays wrong rounding"):
        config = PandasAgenticConfig(task={"float_tolerance": 0.005})
    assert config.task.float_tolerance == 0.005


def check_bounded(env):
    assert env.agent.runtime.type == {GEO: "subprocess", PANDAS: "docker"}[env.taskset.id]
    assert env.agent.max_turns and env.agent.timeout.rollout


@pytest.mark.parametrize("name", configs("eval"))
def test_eval_configs_are_local_and_bounded(name):
    config = EvalConfig.model_validate(configs("eval")[name])
    check_bounded(config.env)
    assert config.env.taskset.num_tasks and not config.push
    assert config.env.taskset.id == GEO or config.max_concurrent <= 4


@pytest.mark.parametrize("name", configs("rl"))
def test_training_configs_are_local_bounded_and_apart_from_the_tests(name):
    config = configs("rl")[name]
    orchestrator = config["orchestrator"]
    assert config["monitors"]["prime"] == "None"

    held_out = {PandasAgenticConfig().seed}
    held_out |= {other["env"]["taskset"]["seed"] for other in configs("eval").values()}
    for source in orchestrator["eval"]["source"]:
        env = vf.resolve_env_config(source["env"])
        check_bounded(env)
        assert not type(vf.load_taskset(env.taskset)).INFINITE
        held_out.add(env.taskset.seed)
    for source in orchestrator["train"]["source"]:
        env = vf.resolve_env_config(source["env"])
        check_bounded(env)
        assert env.taskset.seed not in held_out
        assert 1 < source["group_size"] <= orchestrator["concurrency"]["max_inflight"]
