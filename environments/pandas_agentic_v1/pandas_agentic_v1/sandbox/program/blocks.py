"""Acting through code blocks: what a reply asks to run, and what the model is told of it."""

from __future__ import annotations

import re
import shlex
from os.path import normpath
from typing import Literal, NamedTuple

from .fences import PYTHON, SHELL, Fenced, fenced_blocks

UNLABELLED = {
    "bash": re.compile(rf"#!.*sh\b|(?:(?:#.*|[A-Z_]+=\S*)?\n)*{SHELL}", re.MULTILINE).match,
    "python": re.compile(rf"^(?:{PYTHON})", re.MULTILINE).search,
}
"""How code is told from a sample of output, in a block that names no language."""
LEADS_TO_A_SAMPLE = re.compile(
    r"\W*(?:(?:the |your )?(?:(?:expected|sample|example) (?:output|result)|output)"
    r"(?: is| (?:will|would|should) \w+| looks)?(?: like)?(?: this)?|(?:it|this) prints)\W*\Z",
    re.IGNORECASE,
)
TRANSCRIPT_OR_TABLE = re.compile(r'\$ |>>> |[\w"]+,(?! )')
INSTALL = re.compile(
    r"(^|&& |; )[ \t]*(?:sudo |uv |python[\d.]* -m )?"
    r"(?:(?:pip3?|conda|mamba|apt|apt-get|brew) (?:-\S+ )*(?:install|update)|venv)\b[^\n;&]*",
    re.MULTILINE,
)
NOTEBOOK_INSTALL = re.compile(r"^[!%]\w+ install .*\n", re.MULTILINE)
IDLE = re.compile(r"(?:[\s:;&]|#.*$)*", re.MULTILINE)
INLINE_PROGRAM = re.compile(r"^.*(?:<<|python[\d.]* -c)[\s\S]*", re.MULTILINE)
IN_A_PATH = r"(?:[\w./-]|\$\w|\$\{\w+\}|[{\[][a-zA-Z][\w .]{2,40}[}\]])"
"""A character, a variable, or a placeholder such as `{script}`."""
PATH = rf"""["']?(?!-)({IN_A_PATH}+)"""
RUNS_PYTHON = r"\bpython[\d.]* (?:-[uBIOS]+ )*"
RUNS_ANOTHER = r"(?:^|[;|&(]) ?(?:(?:ba)?sh|perl|ruby|node|Rscript|awk -f) "
WRITTEN_FILE = re.compile(rf"(?:>|\btee|\b(?:cp|mv) \S+) ?{PATH}")
GIVEN_TO_RUN = re.compile(rf"(?:{RUNS_PYTHON}|{RUNS_ANOTHER}){PATH}", re.MULTILINE)
NAMED_AS_A_PROGRAM = re.compile(rf"(?<![\w./$}})\]-])(?:{IN_A_PATH}+\.(?:py|sh)\b|\./[\w./-]*)")
VARIABLE, WORD = re.compile(r"\$\{?(\w+)"), re.compile(r"(?<![\w${])\w+")
MODULE = re.compile(rf"{RUNS_PYTHON}-m (\w+)")
FIND_MODULE = "import importlib.util as u, sys; sys.exit(not u.find_spec(sys.argv[1]))"
COMMAND_NAME = re.compile(r"(?:^|[;|&(])[ \t]*([^\s;|&()<>]+)", re.MULTILINE)
MAKES_ITS_OWN_COMMANDS = re.compile(r"\w=|\$[\w({]|\(\)|\./")

DRIVER = """\
import gc, io, mmap, os, shutil, subprocess, sys, traceback
from contextlib import suppress

buffered = io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom
shell, done = [shutil.which("bash") or "sh", "-c"], memoryview(mmap.mmap(-1, 4)).cast("i")
status, exit_at_once = 0, os._exit
# A child runs the blocks. If one of them kills it, another child goes on from the next.
while done[0] < len(blocks) and (child := os.fork()):
    ended = os.waitpid(child, 0)[1]
    status = os.WEXITSTATUS(ended) if os.WIFEXITED(ended) else 128 + os.WTERMSIG(ended)
pid = os.getpid()
os._exit = lambda code: (sys.exit if os.getpid() == pid else exit_at_once)(code)
for language, code, check in blocks[done[0] :]:
    done[0] += 1
    if check and subprocess.run([*shell, check], capture_output=True).returncode:
        continue
    try:
        if language == "bash":
            sys.exit(subprocess.call([*shell, code]))
        exec(compile(code, "<block %d>" % done[0], "exec"), variables)
        status = 0
    except BaseException as error:
        if os.getpid() != pid:
            raise
        status = error.code if isinstance(error, SystemExit) else 1
        if not isinstance(error, SystemExit):
            traceback.print_exception(type(error), error, error.__traceback__.tb_next)
        elif not isinstance(status, (int, type(None))):
            print(status, file=sys.stderr)
            status = 1
    # As the end of a script would, or a draft's rows reach the file after the final ones.
    for file in [each for each in gc.get_objects() if type(each) in buffered]:
        with suppress(OSError, ValueError):
            file.flush()
    sys.stdin, sys.stdout = io.StringIO(), sys.__stdout__  # exit() closes the first
os._exit = exit_at_once
sys.exit(status)
"""
"""Runs `blocks`, which share `variables`. An error or an exit ends only its own block."""


class Block(NamedTuple):
    language: Literal["python", "bash"]
    code: str


def find_block(reply: str) -> Block | None:
    """All of the reply's code as one script, which runs its blocks in order.

    Beside a script, it leaves out samples of output and installs, and it skips a hint to run a
    program that isn't there. Thinking doesn't count.
    """
    found = [(block, fenced) for fenced in fenced_blocks(reply) if (block := _as_code(fenced))]
    blocks = [block for block, _ in found]
    if len(blocks) > 1:
        meant = [_without_installs(block) for block, fenced in found if not _is_sample(fenced)]
        blocks = [block for block in meant if not IDLE.fullmatch(block.code)] or blocks
    if len(blocks) <= 1:
        return blocks[0] if blocks else None
    # With no script beside them, the model should see why its commands fail.
    has_script = not all(map(_programs_needed, blocks))
    steps = [(*block, _check(block) if has_script else "") for block in blocks]
    # In a namespace of its own, where no block's variable can hide a name that it uses.
    return Block("python", f"exec({DRIVER!a}, dict(blocks={steps!a}, variables=globals()))\n")


def output_message(output: str) -> str:
    """The user message that follows a block which printed `output`.

    Without the tags, Qwen's templates take it for a new request and drop the earlier thinking,
    which splits a rollout into several sequences in training.
    """
    return f"<tool_response>\n{output.rstrip() or '[No output.]'}\n</tool_response>"


def _as_code(fenced: Fenced) -> Block | None:
    for language in ("bash", "python"):
        if fenced.label == language or (not fenced.label and UNLABELLED[language](fenced.code)):
            return Block(language, NOTEBOOK_INSTALL.sub("", fenced.code))
    return None


def _is_sample(fenced: Fenced) -> bool:
    if fenced.label == "python" or "import " in fenced.code:
        return False
    heading = fenced.lead_in.strip().rpartition("\n")[2][-200:]
    return bool(LEADS_TO_A_SAMPLE.match(heading) or TRANSCRIPT_OR_TABLE.match(fenced.code))


def _without_installs(block: Block) -> Block:
    """With no network, an install only uses up the time. `:` is the command that does nothing."""
    code = INSTALL.sub(r"\1: ", block.code)
    return block._replace(code=code) if block.language == "bash" or IDLE.fullmatch(code) else block


def _programs_needed(block: Block) -> list[str]:
    """A test for each file or module that a block of commands runs, and doesn't make itself."""
    if block.language != "bash":
        return []
    commands = re.sub("#.*", "", INLINE_PROGRAM.sub("", block.code))
    written = set(map(normpath, WRITTEN_FILE.findall(commands)))
    run = set(map(normpath, GIVEN_TO_RUN.findall(commands) + NAMED_AS_A_PROGRAM.findall(commands)))
    own_modules = {re.split("[./]", file)[0] for file in written if file.endswith(".py")}
    modules = sorted(set(MODULE.findall(commands)) - own_modules)
    words = set(WORD.findall(commands))  # which include the variables that the block sets
    files = (file for file in sorted(run - written) if words.isdisjoint(VARIABLE.findall(file)))
    tests = [f'test -e "{file}"' for file in files]
    return tests + [shlex.join(["python3", "-c", FIND_MODULE, module]) for module in modules]


def _check(block: Block) -> str:
    """A command that fails if the block runs a missing program, or is text with no command."""
    checks = _programs_needed(block)
    if block.language == "bash" and not MAKES_ITS_OWN_COMMANDS.search(block.code):
        checks.append(shlex.join(["command", "-v", "--", *COMMAND_NAME.findall(block.code)[:100]]))
    return " && ".join(checks)
