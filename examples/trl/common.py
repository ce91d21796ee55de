"""What the trainers share: their flags, a LoRA adapter, and settings that suit a CPU."""

import os
from argparse import ArgumentParser, Namespace
from typing import Any

import torch
from peft import LoraConfig
from transformers import Trainer

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

GPU = torch.cuda.is_available()
LORA = LoraConfig(r=16, lora_alpha=32, target_modules="all-linear", task_type="CAUSAL_LM")


def parser(description: str | None, learning_rate: float) -> ArgumentParser:
    flags = ArgumentParser(description=description)
    flags.add_argument("data", help="a folder from `envkit dataset --for trl`")
    flags.add_argument("output", help="the folder for the trained model")
    flags.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    flags.add_argument("--learning-rate", type=float, default=learning_rate)
    flags.add_argument("--steps", type=int, default=-1, help="how many updates (one epoch's)")
    return flags


def settings(flags: Namespace) -> dict[str, Any]:
    return {
        "output_dir": flags.output,
        "learning_rate": flags.learning_rate,
        "max_steps": flags.steps,
        "num_train_epochs": 1,
        "adam_beta2": 0.95,
        "use_cpu": not GPU,
        "bf16": GPU,  # which most CPUs only emulate
        "model_init_kwargs": {"dtype": "bfloat16" if GPU else "float32"},
        "gradient_checkpointing": GPU,
        "save_steps": 0.25,
        "report_to": "none",
    }


def grpo_parser(description: str | None) -> ArgumentParser:
    flags = parser(description, learning_rate=1e-4)
    flags.add_argument("--group-size", type=int, default=4, help="replies to each task")
    flags.add_argument("--groups", type=int, default=1, help="tasks for each update")
    flags.add_argument("--max-tokens", type=int, default=384, help="the longest reply")
    return flags


def grpo_settings(flags: Namespace) -> dict[str, Any]:
    at_once = flags.group_size if GPU else 1  # a CPU gains nothing by more, at 2 GB a reply
    return settings(flags) | {
        "num_generations": flags.group_size,
        "per_device_train_batch_size": at_once,
        "gradient_accumulation_steps": flags.groups * flags.group_size // at_once,
        "max_completion_length": flags.max_tokens,
        "logging_steps": 1,
    }


def train(trainer: Trainer) -> None:
    """Leaves a whole model, with the adapter merged in, which any server can load."""
    trainer.train()
    trainer.save_state()
    trainer.model.merge_and_unload().save_pretrained(trainer.args.output_dir)
    trainer.processing_class.save_pretrained(trainer.args.output_dir)
