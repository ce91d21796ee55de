"""pandas-agentic-v1: work on messy order exports in a container, and write the result to a file.

The reward, `artifact_correct`, is 1 if that file matches the key and otherwise 0.
"""

import asyncio
from collections.abc import Iterator
from importlib.resources import files
from itertools import count
from random import Random
from typing import Self

import verifiers.v1 as vf

from pandas_agentic_v1.artifact import read_artifact
from pandas_agentic_v1.compare import NoOutput, Wrong
from pandas_agentic_v1.config import PandasAgenticConfig, PandasAgenticTaskConfig
from pandas_agentic_v1.families import FAMILIES
from pandas_agentic_v1.family import Knobs
from pandas_agentic_v1.grading import find_fault


class PandasAgenticData(vf.TaskData):
    family: str
    files: dict[str, str]
    """The input files by name. Nothing else enters the sandbox."""
    key: str
    """The text of a right output file."""
    traps: tuple[str, ...] = ()
    """In a hard family, the oversights that change this task's answer."""

    @property
    def output(self) -> str:
        return FAMILIES[self.family].OUTPUT


class PandasAgenticTask(vf.Task[PandasAgenticData, vf.State, PandasAgenticTaskConfig]):
    NEEDS_CONTAINER = True

    async def setup(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        await asyncio.gather(
            *(runtime.write(name, text.encode()) for name, text in self.data.files.items())
        )

    async def finalize(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        """Keep the file in the trace, so that scoring needs no sandbox."""
        # verifiers 0.4.0 would score these as 0, though the agent never had a turn.
        if not trace.num_turns and trace.stop_condition in ("setup_timeout", "agent_timeout"):
            raise vf.HarnessError(f"{trace.stop_condition} came before the model's first reply")
        try:
            trace.info["artifact"] = await read_artifact(runtime, self.data.output)
        except NoOutput as fault:
            trace.info.update(artifact=None, failure=fault.kind, reason=str(fault))

    @vf.reward
    async def artifact_correct(self, trace: vf.Trace) -> float:
        info = trace.info
        if "artifact" not in info:  # verifiers 0.4.0 goes on to score after a finalize timeout
            raise vf.TaskError("finalize did not finish, so there is nothing to score")
        fault: Wrong | None
        if info["artifact"] is None:
            fault = NoOutput(info["failure"], info["reason"])
        else:
            fault = self._fault(info["artifact"])
        # Recorded here rather than by `@vf.metric` hooks, so that the file is parsed once.
        info.update(
            family=self.data.family, failure=fault and fault.kind, reason=fault and str(fault)
        )
        trace.record_metric("produced_output", not isinstance(fault, NoOutput))
        trace.record_metric(f"solved_{self.data.family}", fault is None)
        return float(fault is None)

    async def validate(self, runtime: vf.Runtime) -> bool:
        """Raises, because verifiers keeps an error's message and has none for `False`."""
        if FAMILIES[self.data.family].reference(self.data.files) != self.data.key:
            raise ValueError("re-deriving the key: the input files give a different one")
        await _python(runtime, "import pandas", step="importing pandas")
        await _python(runtime, solution(self.data.family), step="running the solution")
        try:
            fault = self._fault(await read_artifact(runtime, self.data.output))
        except NoOutput as unread:
            fault = unread
        if fault:
            raise ValueError(f"scoring the solution: {fault}")
        return True

    def _fault(self, text: str) -> Wrong | None:
        return find_fault(self.data.family, text, self.data.key, self.config.float_tolerance)


def solution(family: str) -> str:
    """The source of a pandas script that solves any task of this family."""
    return (files("pandas_agentic_v1") / "solutions" / f"{family}.py").read_text("utf-8")


async def _python(runtime: vf.Runtime, source: str, step: str) -> None:
    result = await runtime.run(["python3", "-c", source], {})
    if result.exit_code:
        raise ValueError(f"{step}: {(result.stderr or result.stdout).strip()[-500:]}")


class PandasAgenticTaskset(vf.Taskset[PandasAgenticTask, PandasAgenticConfig]):
    INFINITE = True

    def __new__(cls, config: PandasAgenticConfig | None = None) -> Self:
        # prime-rl reads `INFINITE` from the class, so a finite taskset needs a class of its own.
        if config is not None and config.num_tasks is not None:
            return object.__new__(type(cls.__name__, (cls,), {"INFINITE": False}))
        return object.__new__(cls)

    def load(self) -> Iterator[PandasAgenticTask]:
        return map(self.task, range(self.config.num_tasks) if self.config.num_tasks else count())

    def task(self, idx: int) -> PandasAgenticTask:
        config = self.config
        family = config.families[idx % len(config.families)]
        problem = FAMILIES[family].generate(
            Random(f"pandas-agentic-v1/{config.seed}/{idx}"),
            Knobs(config.num_rows, config.mess_rate, config.difficulty),
        )
        data = PandasAgenticData(
            idx=idx, image=config.image, workdir="/workspace", family=family, **problem._asdict()
        )
        return PandasAgenticTask(data, config.task)
