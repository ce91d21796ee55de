"""Reading the code out of a reply."""

import subprocess
import sys
from itertools import product

import pytest

from pandas_agentic_v1.sandbox.program.blocks import Block, find_block
from thinking import THINKING

ONE = Block("python", "print(1)\n")
RIGHT = "import pathlib\n\nif True:\n    pathlib.Path('result.csv').write_text('right')"
WRONG = RIGHT.replace("right", "wrong")
OPENINGS = [
    *("```python\n", "```Python3\n", "``` py\n", "```python3.11\n", "````python\n", "~~~python\n"),
    *("```\n", "~~~\n", "```\npython\n", "```\n\nPython \n", "```python\npython\n"),
    *("```{python}\n", "```{.python}\n", "```{python, echo=FALSE}\n", "```{code-cell} python\n"),
    *("```python:solve.py\n", "```solve.py\n", "```python solve.py\n", "```python {1,3}\n"),
    *("```python title='a.py'\n", '```py linenums="1" hl_lines="2"\n', "```python copy\n"),
    *("```python ", "```{python} ", "```", "```python", "~~~python ", "```python # Solve it\n"),
    *("```\n{python}\n", "```\nPython:\n", "```\npython\nCopy code\n", "```\npython "),
    *("```code\n", "```tool_code\n", "```python_code\n", "```python file=solve.py\n"),
    *("Here: ```python\n", "Here's one: ```python ", "Here: ```\n", "1. ```python\n"),
]
ENDINGS = [
    *("\nFENCE", "FENCE", "\n  FENCE\n", "\nFENCE That's it.", "FENCE That's it.\nIt's done."),
    *("FENCE<|im_end|>", "\nFENCE<|im_end|>", "FENCE</s>", "\nFENCE.", "\nFENCE\n```\na,b\n```"),
    *("", "<|im_end|>", "\n<end_of_turn>\n", "\n``", "\n```", "\n<turn|>", "<seed:eos>"),
]


def python(code):
    return f"```python\n{code}\n```\n"


def bash(code):
    return f"```bash\n{code}\n```\n"


def through_bash(code):
    return f"{sys.executable} -S - <<'END'\n{code}\nEND"


@pytest.fixture
def run(tmp_path):
    """Runs a reply's code, and gives the process and what result.csv holds."""

    def run(reply):
        language, code = find_block(reply)
        command = [sys.executable, "-I", "-"] if language == "python" else ["bash"]
        ran = subprocess.run(command, input=code, capture_output=True, text=True, cwd=tmp_path)
        result = tmp_path / "result.csv"
        return ran, result.read_text() if result.exists() else None

    return run


@pytest.mark.parametrize("opening", OPENINGS)
def test_every_opening_fence_with_every_ending(opening):
    fence = next(fence for fence in ("````", "```", "~~~") if fence in opening)
    for ending, newline in product(ENDINGS, ["\n", "\r\n"]):
        reply = f"{opening}{RIGHT}{ending.replace('FENCE', fence)}".replace("\n", newline)
        language, code = find_block(reply)
        assert (language, code.removeprefix("# Solve it\n")) == ("python", f"{RIGHT}\n"), reply


@pytest.mark.parametrize(
    "reply",
    [
        "```python print(1)```",
        "```print(1)```",
        "1. Run:\n   ``` python\n   print(1)\n   ```",
        "> ```python\n> print(1)\n> ```",
        "````python\nprint(1)\n```\nDone.",
        "````markdown\nRun:\n```python\nprint(1)\n```\n````",
        "Steps\n~~~~~\n```python\nprint(1)\n```",
        "```\nprint(1)\n```\nIt gives:\n```\n1\n```",
        "The file:\n```csv\na,b\n```\n```python\nprint(1)\n```\nOutput:\n```\nprint(2)\n```",
        '```csv\n"""a,b\n```\n```python\nprint(1)\n```\n```text\n"""\n```',
        "```python\nprint(1)\n```\n**Expected output:**\n```bash\nls 3\n```",
        "```python\nprint(1)\n```\n```bash\nsite,total\nA,1\n```\n```sh\n$ cat a.csv\nA,1\n```",
        "```bash\n# First\npip install pandas\n```\n```python\nprint(1)\n```",
        "```\nsudo apt-get update && python3 -m pip install x\n```\n```python\nprint(1)\n```",
        "```python\n!pip install pandas\n```\n```python\nprint(1)\n```",
        "I'll write a ```python block.\n```python\nprint(1)\n```",
        "I'll call ```print```\n```\nprint(1)\n```",
        "Not ```print(2)``` but:\n```python\nprint(1)\n```",
        "```python\n```\n```python\nprint(1)\n```",
        "```python\nprint(1)\n```\nI left out `<think>` and `</think>`.",
        "The columns are <id>, <reason> and <analysis_date>.\n```python\nprint(1)\n```",
        "```python\nprint(1)\n~~~\nDone now.",
        "```python\n%pip install pandas\nprint(1)\n```",
        "analysis of the file:\n```python\nprint(1)\n```",
    ],
)
def test_one_script_however_it_is_set_out(reply):
    assert find_block(reply) == ONE


@pytest.mark.parametrize(
    "line",
    [
        "# not wrapped in ```",
        "# ```python",
        "# no```\n# no```",
        "x = 1  # not in ```",
        "x = '```'",
        'x = "it\'s".strip("```")',
        '"""Use:\n```python\nf()\n```\n"""',
        "x = df[thinking] # <think>",
        "x = text.split('</think>')",
        "x = ~~~mask",
    ],
)
def test_a_fence_or_a_marker_that_is_part_of_the_code(line):
    for ending in ("\n```\nDone.", "```\nDone."):
        assert find_block(f"```python\n{line}\nprint(1){ending}").code == f"{line}\nprint(1)\n"


@pytest.mark.parametrize("after", ["", " Done.", "\nIt's done.", "\nIt gives:\n```\n1\n```"])
def test_a_fence_may_close_after_a_comment(after):
    assert find_block(f"```python\nprint(1)  # one```{after}").code == "print(1)  # one\n"


@pytest.mark.parametrize(("start", "end"), THINKING)
def test_only_what_follows_the_thinking_counts(start, end):
    draft = f"Try:\n{python('print(2)')}"
    for thought in (start + draft, draft, f"{start}```python\nprint(2)", "```python\nprint(2)\n"):
        assert find_block(f"{thought}{end}{python('print(1)')}") == ONE
        assert find_block(f"{thought}{end}I can't.") is None
    assert find_block(start + draft) is None


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Done: `print(1)` wrote it.",
        "It holds:\n```\nsite,total\nA,1\n```",
        "```\ncat,count\nA,1\n```",
        "```json\n{}\n```",
        "```text\nprint(1)\n```",
        "```python\n\n```",
        "```python\nprint(1)\n```<think>Or else",
    ],
)
def test_no_script(reply):
    assert find_block(reply) is None


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("```\nhead -3 a.csv\n```", "head -3 a.csv\n"),
        ("```\n# Look\nls\n```", "# Look\nls\n"),
        ("```\nsh\nfoo\n```", "foo\n"),
        ("```bash ls -l```", "ls -l\n"),
        ("```bash F=a\nls $F\n```", "F=a\nls $F\n"),
        ("```\nF=a\nls $F\n```", "F=a\nls $F\n"),
        ("```\nfor f in *; do wc $f; done\n```", "for f in *; do wc $f; done\n"),
        ("```\n/bin/rm a\nx=1\n```", "/bin/rm a\nx=1\n"),
        ("```\npython3 - <<E\nimport os\nE\n```", "python3 - <<E\nimport os\nE\n"),
        ("````bash\ncat <<E\n```\nE\n````", "cat <<E\n```\nE\n"),
        (bash("pip install x"), "pip install x\n"),
        (bash("python solve.py"), "python solve.py\n"),
    ],
)
def test_bash(reply, code):
    assert find_block(reply) == Block("bash", code)


EXITS = ["raise SystemExit", "exit()", "quit(3)", "import os; os._exit(0)", "1 / 0"]
EXITS += ["import os; os.kill(os.getpid(), 9)", "import os; os.execlp('true', 'true')"]
DRAFTS = [
    "f = open('result.csv', 'w'); f.write('wrong!')",
    "import csv; w = csv.writer(open('result.csv', 'w')); w.writerow(['wrong!'])",
    "import sys; sys.stdout = open('result.csv', 'w'); print('wrong!')",
    "all = map = type = isinstance = os = sys = blocks = None",
    "exit()",
]
SAMPLES = ["Saved 3 rows -> result.csv", "done => result.csv", "No-such-tool a.R > result.csv"]
HINTS = [
    "pip install pandas\npython solve.py > result.csv",
    "rm -f result.csv\npython3 -u 'my/solve.py' | tee result.csv",
    "chmod +x solve.py && ./solve.py > result.csv",
    "python your_script > out.csv; mv out.csv result.csv",
    "uv run solve.py > result.csv",
    "bash run.sh > result.csv",
    "python3.11 solve > result.csv",
    "python -m missing > result.csv",
    "python3 -u -m my.solve > result.csv",
    "python -u solve > result.csv",
    "bash solve > result.csv",
    "cd .\nRscript solve.R > result.csv",
    "cd . && awk -f solve.awk a.csv > result.csv",
    "python solve.py > result.csv\npython -c 'print(1)'",
    *(
        f"python {name} > result.csv"
        for name in ("$SCRIPT", '"${SCRIPT}"', "{script}", "[my file]")
    ),
    "bash $1 > result.csv",
    "python $HOME/your_script.py > result.csv",
]
SAVED = f"open('solve.py', 'w').write({RIGHT!r})"
RESULTS = [
    *((python(f"{WRONG}\n{end}") + python(RIGHT), "right") for end in EXITS),
    *((python(f"{RIGHT}\n{end}") + python(WRONG), "wrong") for end in EXITS),
    (bash("set -e; echo wrong > result.csv; exit 1") + bash(through_bash(RIGHT)), "right"),
    *(
        (python(draft) + python(f"import sys; sys.stdin.read()\n{RIGHT}\nprint(123456)"), "right")
        for draft in DRAFTS
    ),
    *((python(RIGHT) + bash(sample), "right") for sample in SAMPLES),
    *(
        (python(RIGHT.replace("result", "a")) + heading + bash("mv a.csv result.csv"), "right")
        for heading in ("Rename the output file:\n", "Final output:\n")
    ),
    (python("1") + bash("no-such-tool\nprintf right > result.csv"), "right"),
    (python("1") + bash("SAY=printf\n$SAY right > result.csv"), "right"),
    ("```python x='right'\nopen('result.csv', 'w').write(x)\n```", "right"),
    (bash(through_bash(RIGHT)) + python("print(open('result.csv').read())"), "right"),
    (bash(f"pip install x && {through_bash(RIGHT)}") + python("print(1)"), "right"),
    (python(RIGHT) + bash(through_bash(WRONG)), "wrong"),
    (python(RIGHT.replace("result", "a")) + bash("mv a.csv result.csv  # not a.py"), "right"),
    (f"{python(WRONG)}Better output:\n```\n{RIGHT}\n```", "right"),
    (f"```\n{RIGHT}\n```\n{bash('cat result.csv')}", "right"),
    (python("x = 'right'") + "```\nopen('result.csv', 'w').write(x)\n```", "right"),
    *((python(RIGHT) + bash(hint), "right") for hint in HINTS),
    (f"```\n{RIGHT}\n```\n```\n{HINTS[0]}\n```", "right"),
    (bash(through_bash(RIGHT)) + bash(HINTS[0]), "right"),
    (python(SAVED) + bash(f"{sys.executable} solve.py"), "right"),
    (python(SAVED) + bash("python3 -m solve"), "right"),
    (python(SAVED) + bash("ls | xargs -I{} python3 {}"), "right"),
    (python(SAVED) + bash('FILE=solve.py; python3 "$FILE"'), "right"),
    (python(SAVED) + bash("for f in sol*; do python3 ${f}; done"), "right"),
    *(
        (python(SAVED) + bash(f"python3 {x}/solve.py"), "right")
        for x in ("$PWD", "${PWD}", "$(pwd)")
    ),
    (python("1") + bash("echo 'print(end=\"right\")' > s.py; python3 -m s > result.csv"), "right"),
    (python(RIGHT) + bash("python3 -m timeit -h > /dev/null; printf wrong > result.csv"), "wrong"),
    (python("1") + bash("echo no node left; perl -e 1; printf right > result.csv"), "right"),
    (python("x = 1") + bash("echo 'printf right' > a.sh; sh ./a.sh > result.csv"), "right"),
]


@pytest.mark.parametrize(("reply", "result"), RESULTS)
def test_blocks_run_in_order_and_the_last_word_stands(run, reply, result):
    assert run(reply)[1] == result


def test_python_blocks_share_their_variables_and_one_that_fails_stops_only_itself(run):
    cells = ["a = 'é'", "print(b)", "   a  b\n0  1  2", "def f():\n  return a\nprint(f())", "f("]
    reply = "Then:\n".join(map(python, cells))
    for text in (reply, reply.replace("\n```\nThen:", "")):
        ran, _ = run(text)
        assert ran.stdout == "é\n" and ran.returncode == 1
        assert '"<block 2>", line 1' in ran.stderr and "<string>" not in ran.stderr


def test_output_comes_in_order_with_the_last_status(run):
    ran, _ = run(python("print(1); exit('no')") + bash("echo 2") + python("print(3); exit(4)"))
    assert (ran.stdout, ran.stderr, ran.returncode) == ("1\n2\n3\n", "no\n", 4)


def test_a_forked_child_does_not_go_on_to_the_next_block(run):
    fork = "import os\nfor end in (os._exit, exit):\n    os.wait() if os.fork() else end(0)"
    assert run(python(fork) + python("print(1)"))[0].stdout == "1\n"


def test_commands_with_no_script_beside_them_show_why_they_fail(run):
    assert run(bash("bash a.sh") + bash("bash b.sh"))[0].stderr.count("No such file") == 2


@pytest.mark.parametrize(
    "loop",
    ["`", "```\n", "~~~ ", "#", "# a```\n", "'", "\\'", "\n", " ", "a", "a[", "<|a|>", "> ", ": "],
)
def test_a_script_is_found_after_a_long_run_of_anything(loop):
    for opening in ("", "```\n", "```python\n", "```bash\n"):
        reply = f"{opening}{loop * 3000}\n```\nSo:\n{python('print(1)')}"
        assert "print(1)" in find_block(reply).code
