import json
import re
from itertools import cycle

import pytest

from saved_runs import GEO_RUN, PANDAS_RUN, altered, episodes, geo_run, write_run

BLOCK = "Here:\n```python\nprint(42)\n```"


def test_the_parts_of_a_rollout_come_in_order(envkit):
    printed = envkit("show", PANDAS_RUN, 1)
    parts = [
        "Task 1 (reconcile): rollout 1 of 1, number 1.1, by scripted",
        "prompt\n    `raw.csv`",
        "command\n    python3 -c 'import json\n",
        "output\n    (nothing)",
        "reply\n    Done.",
        "Lighting.sum   241.94   241.95",
        "Reward 0.000: wrong sum",
    ]
    places = [printed.index(part) for part in parts]
    assert places == sorted(places)


def test_every_rollout_is_shown_and_the_prompt_once(envkit, tmp_path):
    solved = episodes(GEO_RUN)[0]
    errored = solved | {"ok": False, "traces": [], "errors": [{"type": "Oops", "message": "why"}]}
    printed = envkit("show", write_run(tmp_path, [solved, errored]), 0)
    assert printed.count("Point A:") == 1
    assert "Reward 1.000: solved" in printed and "No reward: error: Oops: why" in printed


def test_whatever_a_model_sends_is_shown_as_text(envkit, tmp_path):
    def garble(trace):
        arguments = ['{"command": "\\u001b[2J\\ud800"}', "{not json", "[]", '{"path": "a"}']
        calls = [{"id": "1", "name": "edit", "arguments": text} for text in arguments]
        trace["nodes"][2]["message"] |= {"tool_calls": calls, "reasoning_content": "hmm"}
        trace["nodes"][3]["message"]["content"] = [{"type": "text", "text": "[red]out\rput"}]
        trace["nodes"][4]["message"]["content"] = "x\nReward 1.000: solved"
        trace["info"]["artifact"] = json.dumps({"\x1b[31m": 1})

    printed = envkit("show", altered(PANDAS_RUN, tmp_path, 1, garble), 1)
    for text in ("\\x1b[2J\\ud800", "{not json", "path: a", "thinking\n    hmm", "[red]out\\rput"):
        assert text in printed
    assert "\x1b" not in printed and "\nReward 1.000" not in printed


def test_a_task_that_the_run_lacks(envkit):
    with pytest.raises(SystemExit, match=r"no task 99 in .*: it has 8 tasks, from 0 to 7"):
        envkit("show", GEO_RUN, 99)


def test_a_rollouts_number_shows_it_alone(envkit, tmp_path):
    run = geo_run(tmp_path, [(3, True), (4, True), (3, False), (3, None)])
    printed = envkit("show", run, "3.2")
    assert "rollout 2 of 3, number 3.2" in printed and "Point A:" in printed
    assert re.findall(r"Reward [\d.]+|No reward", printed) == ["Reward 0.000"]


@pytest.mark.parametrize(
    ("index", "message"),
    [
        *((index, "is not a task's index, such as 3") for index in ("x", "3.", "1.2.3", "²", "")),
        *((index, f"no rollout {index} in .*: that task has 3.1$") for index in ("3.0", "3.10")),
    ],
)
def test_a_bad_number_is_refused(index, message, envkit):
    with pytest.raises(SystemExit, match=message):
        envkit("show", GEO_RUN, index)


def conversation(actions, *said):
    def change(trace):
        roles = cycle(["user", "assistant"])
        trace["nodes"] = [{"message": {"role": next(roles), "content": text}} for text in said]
        trace["info"]["actions"] = actions
        if actions == "code_blocks":
            trace["tools"], trace["info"]["unseen_output"] = [], "Traceback"

    return change


def test_a_code_blocks_output_is_no_prompt(envkit, tmp_path):
    said = conversation("code_blocks", "Do it.", BLOCK, "42", BLOCK)
    run = altered(PANDAS_RUN, tmp_path, 7, said)
    labels = [line for line in envkit("show", run, 7).splitlines() if line[:1].islower()]
    assert labels == ["prompt", "reply", "output", "reply", "unseen output"]
    assert "called no tool" not in envkit("report", run, "--diagnose", 0)


@pytest.mark.parametrize(("reply", "told"), [(BLOCK, True), ("I can't.", False)])
def test_code_that_no_tool_ran_names_the_setting(reply, told, envkit, tmp_path):
    run = altered(PANDAS_RUN, tmp_path / "run", 7, conversation("tool_calls", "Do it.", reply))
    printed = envkit("report", run, "--diagnose", 0)
    assert ("1 of the 8 rollouts in run wrote code in a reply" in printed) == told
    for text in (printed, envkit("show", run, 7)):
        assert ('actions = "code_blocks"' in text) == told


@pytest.mark.parametrize(
    ("output", "finish", "verdict"),
    [
        ("Traceback\nKeyError: 'a'\n", "stop", "crashed: .* not written: KeyError: 'a'"),
        ("SyntaxError: never closed", "length", "cut off: .* before max_tokens"),
        ("42", "stop", "cut off: .* before max_turns"),
    ],
)
def test_a_last_script_that_raised_was_not_cut_off(output, finish, verdict, envkit, tmp_path):
    def change(trace):
        trace["stop_condition"], trace["info"]["unseen_output"] = "max_turns", output
        trace["calls"][-1]["finish_reason"] = finish

    assert re.search(verdict, envkit("show", altered(PANDAS_RUN, tmp_path, 7, change), 7))
