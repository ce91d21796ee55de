"""Fine-tune a model on demonstrations, with the loss on its own replies only."""

import common
from datasets import Dataset
from trl import SFTConfig, SFTTrainer

parser = common.parser(__doc__, learning_rate=1e-3)
parser.add_argument("--batch-size", type=int, default=1, help="replies for each update")
flags = parser.parse_args()

# One example for each reply. TRL's `assistant_only_loss` needs marks that many templates lack.
replies = [
    {"prompt": row["messages"][:place], "completion": [message], "tools": row["tools"]}
    for row in Dataset.from_json(f"{flags.data}/train.jsonl")
    for place, message in enumerate(row["messages"])
    if message["role"] == "assistant"
]
config = SFTConfig(
    **common.settings(flags),
    per_device_train_batch_size=flags.batch_size,
    warmup_steps=3,
    max_length=None,  # the default would cut a demonstration at 1,024 tokens
)
common.train(
    SFTTrainer(
        flags.model, config, train_dataset=Dataset.from_list(replies), peft_config=common.LORA
    )
)
