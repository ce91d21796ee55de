"""Real steps of each trainer in examples/trl, on tiny models that need no download."""

import json
import os
import shlex
import shutil
import sys
from importlib.util import find_spec
from subprocess import PIPE, Popen

import pytest

from pandas_agentic_v1.scorer import bubblewrap_fault
from samples import REPO

PYTHON = os.environ.get("ENVKIT_TRL_PYTHON") or (find_spec("trl") and sys.executable)
pytestmark = pytest.mark.skipif(not PYTHON, reason="set ENVKIT_TRL_PYTHON to a Python with TRL")

END = "<|im_end|>"
TEMPLATES = ["qwen2_5", "qwen3", "qwen3_5_think", "qwen3_coder", "llama3_1", "gptoss", "glm4moe"]
ONE_SCRIPT = ["pandas-agentic-v1", "--actions", "code_blocks", "--max-turns", 1]


@pytest.fixture(scope="module")
def with_trl():
    """Calls a function of with_trl.py."""
    examples = REPO / "examples/trl"
    paths = os.pathsep.join(map(str, [examples, *REPO.glob("environments/*")]))
    env = os.environ | {"PYTHONPATH": paths, "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
    command = [PYTHON, REPO / "tests/with_trl.py"]
    with Popen(command, stdin=PIPE, stdout=PIPE, text=True, env=env, cwd=examples) as process:

        def call(*request):
            print(json.dumps(request, default=str), file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
            if "error" in answer:
                raise RuntimeError(answer["error"])
            return answer["result"]

        yield call


@pytest.fixture
def dataset(envkit, tmp_path):
    """Writes a dataset of one row, and gives the row."""

    def write(source, *flags):
        envkit("dataset", source, tmp_path / "data", *flags, "--count", 1, "--for", "trl")
        return json.loads((tmp_path / "data/train.jsonl").read_text())

    return write


@pytest.fixture
def train(with_trl, tmp_path):
    """Trains a model that says `words` on that dataset, and checks that its weights moved."""
    data, before, after = (tmp_path / name for name in ("data", "before", "after"))

    def run(script, template, words, *flags, how="train"):
        with_trl("make_model", before, (data / "train.jsonl").read_text(), template, words)
        seen = with_trl(
            how, script, data, after, "--model", before, "--learning-rate", 0.01, *flags
        )
        weights = [(folder / "model.safetensors").read_bytes() for folder in (before, after)]
        assert len(weights[0]) == len(weights[1]) and weights[0] != weights[1]
        return seen | {"log": list(map(json.loads, (after / "log.jsonl").read_text().splitlines()))}

    return run


@pytest.fixture
def sandbox():
    if fault := bubblewrap_fault():
        pytest.skip(fault)
    return "--sandbox", "bubblewrap"


def block(script):
    return f"```python\n{script}\n```"


def tool_call(script):
    call = {"name": "bash", "arguments": {"command": shlex.join(["python3", "-c", script])}}
    return f"<tool_call>\n{json.dumps(call)}\n</tool_call>"


def paid(seen):
    """The rollouts that were paid, given that rewards are 0 or 1. The log must agree."""
    ahead = [rollout for rollout in seen["rollouts"] if rollout["ahead"]]
    assert [entry["reward"] for entry in seen["log"]] == [len(ahead) / len(seen["rollouts"])]
    return {rollout["taught"] for rollout in ahead}


def test_real_chat_templates_show_each_command_as_it_was_run(with_trl, dataset, tmp_path):
    commands = [
        call["function"]["arguments"]["command"]
        for message in dataset("pandas-agentic-v1", "--format", "sft")["messages"]
        for call in message.get("tool_calls", [])
    ]
    assert any("\n" in command for command in commands)  # which encoding twice would change
    texts = with_trl("render", tmp_path / "data/train.jsonl", TEMPLATES)
    for name, text in zip(TEMPLATES, texts, strict=True):
        for command in commands:
            assert command in text or json.dumps(command, ensure_ascii=False) in text, name


def test_sft_lowers_the_loss(train, dataset):
    dataset(*ONE_SCRIPT, "--format", "sft")
    first, last = train("sft.py", "plain", ["word"], "--steps", 20, "--sandbox", "docker")["log"]
    assert last["loss"] < first["loss"]


def test_packed_rows_have_the_gradient_of_the_rows_run_one_by_one(with_trl):
    batches = [
        [([1, 2, 3, 4, 5, 6, 7], [4, 6]), ([1, 2, 8, 4, 3], [3, 4])],
        [([1, 2, 3, 4], [2, 3]), ([5, 2, 3], [1, 2])],
        [([1, 2, 3, 4, 5], [3, 4])] * 2,
    ]
    for alone, packed in zip(*with_trl("gradients", batches), strict=True):
        assert packed == pytest.approx(alone, abs=1e-4, rel=1e-3)


@pytest.mark.parametrize(
    ("template", "reply"), [("plain", block), ("qwen2_5", tool_call), ("qwen3", tool_call)]
)
def test_a_second_turn_sees_the_first_ones_output_and_files(
    train, dataset, sandbox, template, reply
):
    solution = dataset(*ONE_SCRIPT)["solution"]
    look = reply("open('looked', 'w'); print(6 * 7)")
    solve = reply(f"open('looked')\n{solution}")
    flags = "--max-turns", 2, "--group-size", 8
    seen = train("grpo.py", template, [look, solve], *flags, *sandbox)

    result = "<|im_start|>user\n<tool_response>\n42\n</tool_response><|im_end|>"
    between = f"{END}\n{result}\n<|im_start|>assistant\n"
    first, second = seen["read"]
    assert ("<tools>" in first[0]) == (reply is tool_call)
    assert first[0] + look + between in [text.replace("42\n\n", "42\n") for text in second]
    assert any("FileNotFoundError" in text for text in second)
    assert paid(seen) == {f"{look}{END}{solve}{END}"}
    for rollout in seen["rollouts"]:
        assert "<tool_response>" in rollout["text"] and "<tool_response>" not in rollout["taught"]


def test_a_script_in_a_thought_that_the_template_opened_is_not_paid(train, dataset, sandbox):
    script = block(dataset(*ONE_SCRIPT)["solution"])
    words = [script, f"</think>{script}"]
    seen = train("grpo.py", "thinks", words, "--group-size", 8, "--max-tokens", 1, *sandbox)
    assert paid(seen) == {words[1]}


def test_grpo_in_docker(train, dataset, image):
    script = block(dataset(*ONE_SCRIPT)["solution"])
    assert paid(train("grpo.py", "plain", [script, "Pass."], "--image", image)) == {script + END}


def test_a_fault_of_the_sandbox_stops_the_step(train, dataset, sandbox, tmp_path):
    dataset(*ONE_SCRIPT)
    with pytest.raises(RuntimeError, match="The sandbox failed: the engine has gone"):
        train("grpo.py", "plain", [block("1")], *sandbox, how="train_in_a_sandbox_that_fails")
    assert not list((tmp_path / "after").glob("*"))


def test_a_dataset_of_the_wrong_kind_is_refused(with_trl, envkit, tmp_path):
    envkit("dataset", "geo-distance", tmp_path / "data", "--count", 1)  # prompts that aren't chats
    for script in ("sft.py", "grpo_geo.py"):
        with pytest.raises(RuntimeError, match="SystemExit: 2"):
            with_trl("train", script, tmp_path / "data", tmp_path / "after")


def test_geo_pays_a_last_number_only_in_a_reply_that_ends(train, dataset):
    answer = f"{dataset('geo-distance')['key']} km."
    seen = train("grpo_geo.py", "plain", [answer, "So "], "--group-size", 16, "--max-tokens", 2)
    assert f"So {answer}" in [rollout["text"] for rollout in seen["rollouts"]]
    assert paid(seen) == {answer + END}


def test_geo_does_not_pay_a_box_in_a_thought_that_the_template_opened(train, dataset):
    box = f"\\boxed{{{dataset('geo-distance')['key']}}}"
    words = [box, f"</think>{box}"]
    seen = train("grpo_geo.py", "thinks", words, "--group-size", 8, "--max-tokens", 1)
    assert paid(seen) == {words[1]}


def test_a_resumed_run_goes_on_from_its_checkpoint(train, dataset, tmp_path):
    words = [f"{dataset('geo-distance')['key']} km.", "Pass."]
    command = "grpo_geo.py", "plain", words, "--steps", 2, "--save-every", 1
    whole = train(*command)
    shutil.rmtree(tmp_path / "after/checkpoint-2")
    with pytest.raises(RuntimeError, match="SystemExit: 2"):
        train(*command)
    resumed = train(*command, "--resume")
    assert (len(whole["read"]), len(resumed["read"])) == (2, 1)
    assert [entry["step"] for entry in resumed["log"]] == [1, 2]
    assert resumed["log"][0] == whole["log"][0]


def test_the_server_writes_in_batches_what_transformers_writes_alone(with_trl, tmp_path):
    texts = ("A request.", "A request that starts alike.", "Go on")
    chats = [[{"role": "user", "content": text}] for text in texts]
    bodies = [{"messages": chat, "max_tokens": 5 + 3 * n} for n, chat in enumerate(chats)]
    others = [{"stream": True}, {"tools": [{}]}, {"model": "another"}]
    responses, wanted = with_trl("serve", tmp_path, bodies + [bodies[0] | more for more in others])
    assert [status for status, _ in responses] == [200, 200, 200, 200, 400, 400]
    choices = [json.loads(text)["choices"][0] for _, text in responses[:3]]
    assert [choice["message"]["content"] for choice in choices] == wanted[:3]
    assert {choice["finish_reason"] for choice in choices} == {"length"}
    event, done = responses[3][1].split("\n\n")[:2]
    assert json.loads(event.removeprefix("data:"))["choices"][0]["delta"]["content"] == wanted[0]
    assert done == "data: [DONE]"
