"""pandas-agentic-v1 through verifiers' real commands, in real containers."""

import json
import shlex
import tomllib
from itertools import islice

import pytest
import verifiers.v1 as vf
from aiohttp import web

from envkit.bench.sandbox import STOCK, alias, containers, interrupted
from envkit.policies.evaluate import evaluate
from envkit.policies.loopback import Reply, completion
from envkit.policies.pandas import pandas_agent
from pandas_agentic_v1.families import FAMILIES
from samples import REPO, command, pandas_tasks, replay, rewards, traces, validate

TASKSETS = {
    file.stem: taskset
    for file in sorted(REPO.glob("configs/eval/*.toml"))
    if (taskset := tomllib.loads(file.read_text())["env"]["taskset"])["id"] == "pandas-agentic-v1"
}


def config(name, image):
    return [
        "@",
        str(REPO / f"configs/eval/{name}.toml"),
        "--env.taskset.image",
        image,
        "-n",
        "3",
        "-r",
        "1",
    ]


def test_validate(image, tmp_path):
    families, count = list(FAMILIES), len(FAMILIES)
    outcomes = validate(
        tmp_path,
        *("pandas-agentic-v1", "-n", count, "--runtime.type", "docker", "--taskset.image", image),
        *("--taskset.families", json.dumps(families), "--taskset.difficulty", 3),
    )
    assert outcomes["valid"] == count


def test_validate_refuses_the_host(tmp_path):
    result = command(
        "validate", "pandas-agentic-v1", "-n", 1, "--runtime.type", "subprocess", "-o", tmp_path
    )
    assert "needs a container" in result.stderr


@pytest.mark.parametrize("name", TASKSETS)
def test_each_shipped_config_pays_the_solution_and_replay_agrees(name, image, tmp_path):
    taskset = vf.resolve_env_config({"taskset": TASKSETS[name]}).taskset
    agent = pandas_agent(islice(vf.load_taskset(taskset), 3))
    with alias(image) as ours:
        run = evaluate(config(name, ours), agent, tmp_path / "run")
        assert containers(ours) == 0
    assert rewards(run) == [1, 1, 1]
    assert rewards(replay(run, tmp_path / "again")) == [1, 1, 1]


def test_an_agent_that_errs_under_the_stock_harness_is_not_paid(image, tmp_path, envkit):
    def script(task):
        return "pass" if task.data.family == "merge" else task.slips()["half-to-even by pandas"]

    agent = pandas_agent(pandas_tasks(3), script)
    run = evaluate([*config("pandas-agentic-v1", image), *STOCK], agent, tmp_path / "run")
    for scored in (run, replay(run, tmp_path / "again")):
        assert rewards(scored) == [0, 0, 0]
        assert [trace["metrics"]["produced_output"] for trace in traces(scored)] == [1, 1, 0]

    report = json.loads(envkit("report", run, "--json", "--plot", tmp_path / "plot.svg"))
    families = report["runs"][0]["environments"]["pandas-agentic-v1"]
    assert families["repair"]["failures"][0]["failure"] == "wrong unit_price"
    assert families["merge"]["failures"] == [
        {"failure": "no file", "count": 1, "task": 2, "reason": "result.json was not written"}
    ]
    assert "no file" in (tmp_path / "plot.svg").read_text()


def test_an_overflow_is_an_error_on_the_first_call_and_scored_later(image, tmp_path):
    """The third agent has an accident, which is scored too."""
    tasks = {task.data.prompt: task for task in pandas_tasks(3)}

    async def model(request):
        body = await request.json()
        task = tasks[body["messages"][1]["content"]]
        if task.data.idx == 0 or body["messages"][-1]["role"] == "tool":
            message = "This model's maximum context length is 4096 tokens."
            return web.json_response({"error": {"message": message}}, status=400)
        write = f"printf %s {shlex.quote(task.data.key)} > {task.data.output}"
        accident = "; pkill python" if task.data.idx == 2 else ""
        return completion(body, Reply(bash=write + accident))

    run = evaluate(config("pandas-agentic-v1", image), model, tmp_path / "run")
    first, *later = traces(run)
    assert not first["ok"] and not any(first["rewards"].values())
    assert "maximum context length" in first["errors"][-1]["message"]
    for trace, stop in zip(later, ["context_length", "harness_killed"], strict=True):
        assert (trace["ok"], trace["stop_condition"], trace["metrics"][stop]) == (True, stop, 1)
        assert trace["rewards"]["artifact_correct"]["score"] == 1


def test_ctrl_c_leaves_no_container(image):
    assert interrupted(image, rollouts=2) == (2, 0)


async def test_the_harness_installs_no_package_in_a_warm_image(container):
    async def installed():
        found = await container.run(["find", "/root", "-name", "*.dist-info"], {})
        return sorted(found.stdout.split())

    before = await installed()
    await vf.load_harness(vf.harness_config_type("bash")()).setup(container)
    assert any("openai" in path for path in before)
    assert await installed() == before
