"""What the scripts share: their flags, and settings that suit a CPU."""

import ctypes
import json
import os
import platform
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig, PeftModel
from transformers import Trainer, TrainerCallback
from trl import GRPOConfig, GRPOTrainer

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

GPU = torch.cuda.is_available()
BFLOAT16 = torch.cuda.is_bf16_supported() if GPU else torch.cpu._is_avx512_bf16_supported()
DTYPE = "bfloat16" if BFLOAT16 else "float32"  # emulated bfloat16 is slower than float32
CHAT_COLUMN = {"sft": "messages", "tasks": "prompt"}
LORA = LoraConfig(r=16, lora_alpha=32, target_modules="all-linear", task_type="CAUSAL_LM")

# Each new shape of a product leaves a cached kernel, and rows are seldom of one length twice.
os.environ["ONEDNN_PRIMITIVE_CACHE_CAPACITY"] = os.environ["LRU_CACHE_CAPACITY"] = "64"

if platform.libc_ver()[0] == "glibc":
    # Keep freed memory. Otherwise the kernel clears every large tensor's pages at every step.
    ctypes.CDLL(None).mallopt(-1, -1)  # M_TRIM_THRESHOLD
    ctypes.CDLL(None).mallopt(-4, 0)  # M_MMAP_MAX

SANDBOX = ArgumentParser(add_help=False)
SANDBOX.add_argument("--sandbox", choices=["docker", "bubblewrap"], help="for a model's code")


def parser(description: str | None, *, grpo: bool) -> ArgumentParser:
    """The flags that every trainer takes, and those of GRPO."""
    flags = ArgumentParser(description=description, parents=[SANDBOX])
    flags.add_argument("data", nargs="+", help="folders from `envkit dataset --for trl`, to mix")
    flags.add_argument("output", help="the folder for the trained model")
    flags.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    flags.add_argument("--learning-rate", type=float, default=1e-4 if grpo else 2e-4)
    flags.add_argument("--steps", type=int, default=-1, help="how many updates (one epoch's)")
    flags.add_argument("--save-every", type=float, default=0.25, help="updates, or a share of all")
    flags.add_argument("--resume", action="store_true", help="go on from the last checkpoint")
    if grpo:
        flags.add_argument("--group-size", type=int, default=4, help="rollouts of each task")
        flags.add_argument("--groups", type=int, default=1, help="tasks for each update")
        flags.add_argument("--max-tokens", type=int, default=384, help="the longest reply")
    return flags


def parse(parser: ArgumentParser, format: str) -> tuple[Namespace, list[dict[str, Any]]]:
    """The command line, and the rows of its folders, which must be datasets of that format."""
    flags, rows = parser.parse_args(), []
    for file in (Path(folder, "train.jsonl") for folder in flags.data):
        lines = file.read_bytes().strip().splitlines() if file.is_file() else []
        rows += map(json.loads, lines)
        if not lines or not isinstance(rows[-1].get(CHAT_COLUMN[format]), list):
            parser.error(f"write {file} with `envkit dataset --for trl --format {format}`")
    saved = any(Path(flags.output).glob("checkpoint-*"))
    if saved and not flags.resume:
        parser.error(f"{flags.output} has checkpoints: add --resume, or name another folder")
    flags.resume = saved
    return flags, rows


def settings(flags: Namespace) -> dict[str, Any]:
    """The training arguments that SFT and GRPO have in common."""
    return {
        "output_dir": flags.output,
        "learning_rate": flags.learning_rate,
        "max_steps": flags.steps,
        "num_train_epochs": 1,
        "adam_beta2": 0.95,
        "use_cpu": not GPU,
        "bf16": BFLOAT16,
        "gradient_checkpointing": GPU,
        "save_steps": flags.save_every,
        "report_to": "none",
    }


def grpo_trainer(flags: Namespace, reward: Callable, tasks: list[dict], **more: Any) -> GRPOTrainer:
    """A trainer of a LoRA adapter."""
    at_once = flags.group_size if GPU else 1  # a CPU gains nothing by more, at 2 GB a reply
    config = GRPOConfig(
        **settings(flags),
        model_init_kwargs={"dtype": DTYPE},
        num_generations=flags.group_size,
        per_device_train_batch_size=at_once,
        gradient_accumulation_steps=flags.groups * flags.group_size // at_once,
        max_completion_length=flags.max_tokens,
        logging_steps=1,
    )
    dataset = Dataset.from_list(tasks)
    return GRPOTrainer(flags.model, reward, config, dataset, peft_config=LORA, **more)


def reply_text(trainer: GRPOTrainer, tokens: list[int]) -> str:
    """A reply with its thinking's marks, which may be special tokens or the chat template's.

    TRL's `completions` lack those, so a thought that was cut off would be graded as an answer.
    """
    tokenizer, chat = trainer.processing_class, [{"role": "user", "content": "§"}]
    prompt = tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
    written = [token for token in tokens if token not in trainer.eos_token_ids]
    return prompt.rpartition("§")[2] + "\n" + tokenizer.decode(written)


class Log(TrainerCallback):
    """Keeps `log.jsonl` up to date. It is written whole, so a resumed run repeats no step."""

    def on_log(self, args: Any, state: Any, control: Any, **_: object) -> None:
        lines = (f"{json.dumps(entry)}\n" for entry in state.log_history if "loss" in entry)
        Path(args.output_dir, "log.jsonl").write_text("".join(lines))


def train(trainer: Trainer, flags: Namespace) -> None:
    """Trains, and leaves a whole model that any server can load."""
    trainer.add_callback(Log)
    trainer.train(resume_from_checkpoint=flags.resume)
    trainer.save_state()
    if isinstance(model := trainer.model, PeftModel):
        model = model.float().merge_and_unload()  # bfloat16 would round a small update away
    model.save_pretrained(flags.output)
    trainer.processing_class.save_pretrained(flags.output)
