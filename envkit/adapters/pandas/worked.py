"""A session in the shell: look at the files, run the solution, and check the result."""

import json
import os
import shlex
import subprocess
from pathlib import Path

from envkit.adapters.pandas.workspace import run_script, workspace
from envkit.runs.trace import Message, Tool, ToolCall
from envkit.tasks.row import Acting, Row
from pandas_agentic_v1.family import Recipe
from pandas_agentic_v1.harness.framing import SYSTEM_PROMPT, TOOLS


def worked_session(
    row: Row, recipe: Recipe, acting: Acting
) -> tuple[list[Message], list[Tool], str]:
    solution = recipe.solution()
    system = "\n\n".join(filter(None, [SYSTEM_PROMPT, row.system_prompt]))
    messages = [Message(role="system", content=system), Message(role="user", content=row.prompt)]

    def turn(words: str, command: str, output: str) -> None:
        arguments = json.dumps({"command": command})
        call = ToolCall(id=f"call_{len(messages) // 2}", name="bash", arguments=arguments)
        messages.append(Message(role="assistant", content=words, tool_calls=[call]))
        messages.append(Message(role="tool", content=output, tool_call_id=call.id, name="bash"))

    notes = [name for name in row.texts if name.endswith(".md")]
    tables = [name for name in row.texts if name not in notes]
    look = [["cat", *notes]] * bool(notes) + [["wc", "-l", *tables], ["head", "-n", "8", *tables]]
    solve = f"cat > solve.py <<'EOF'\n{solution.rstrip()}\nEOF\npython3 solve.py"
    check = [["wc", "-l", row.output], ["head", "-n", "8", row.output]]
    if row.output.endswith(".json"):
        check = [["head", "-c", "1000", row.output]]
    with workspace(row) as folder:
        turn("I'll look at the files first.", *_shell(look, folder))
        turn("Now I'll write the script and run it.", solve, run_script(solution, folder))
        turn(f"I'll check {row.output}.", *_shell(check, folder))
        answer = (folder / row.output).read_bytes().decode()
    messages.append(Message(role="assistant", content=f"I wrote the result to `{row.output}`."))
    return messages, [Tool(**tool["function"]) for tool in TOOLS], answer


def _shell(commands: list[list[str]], folder: Path) -> tuple[str, str]:
    command = " && ".join(map(shlex.join, commands))
    # The sandbox has no locale, and `wc` would translate its "total".
    env = {**os.environ, "LC_ALL": "C"}
    output = subprocess.check_output(["sh", "-c", command], cwd=folder, env=env)
    return command, output.decode(errors="replace")
