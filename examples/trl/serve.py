"""Serve small models on a CPU, for `eval`: OpenAI's chat completions, in batches, with no tools."""

import json
import time
from argparse import ArgumentParser
from concurrent.futures import Future
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import SimpleQueue
from threading import Thread
from typing import Any
from uuid import uuid4

import common
import packing
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AutoModelForCausalLM, AutoTokenizer, TopPLogitsWarper


@dataclass
class Reply:
    tokens: list[int]
    """The prompt's, and those written so far."""
    limit: int
    temperature: float
    top_p: TopPLogitsWarper
    cache: dict[int, Tensor] = field(default_factory=dict)
    """Each layer's keys and values."""
    finish_reason: Future[str] = field(default_factory=Future)

    def borrow(self, others: list["Reply"]) -> int:
        """Takes the cache of the longest start that another shares. Gives that start's length."""
        most = 0
        for other in others:
            if (known := packing.shared_length([self.tokens[:-1], other.tokens[:-1]])) > most:
                most = known
                self.cache = {layer: pair[:, :, :known] for layer, pair in other.cache.items()}
        return most


def attend(
    layer: Any, queries: Tensor, keys: Tensor, values: Tensor, mask: None, **given: Any
) -> tuple[Tensor, None]:
    """Attention over each reply's own cache, so that replies of any lengths share a batch."""
    outputs, scale = [], given["scaling"]
    pairs = torch.stack([keys, values], dim=1)
    for reply, query, pair in zip(given["replies"], queries, pairs, strict=True):
        if (earlier := reply.cache.get(layer.layer_idx)) is not None:
            pair = torch.cat([earlier, pair], dim=2)
        if query.shape[1] > 1:
            outputs.append(packing.causal(query * scale, *pair))
        else:
            grouped = query.reshape(1, keys.shape[1], -1, query.shape[-1])
            output = scaled_dot_product_attention(grouped, pair[:1], pair[1:], scale=scale)
            outputs.append(output.reshape(query.shape))
        reply.cache[layer.layer_idx] = pair
    return torch.stack(outputs).transpose(1, 2), None


class Writer:
    """Writes one model's replies. A request joins the batch as soon as there is room."""

    def __init__(self, name: str, batch_size: int) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForCausalLM.from_pretrained(name, dtype=common.DTYPE)
        if not packing.has_plain_attention(self.model):
            raise SystemExit(f"{name} is not a plain Llama or Qwen: use `transformers serve`")
        self.model.set_attn_implementation("cached")
        ends = self.model.generation_config.eos_token_id
        self.ends = {self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self.waiting: SimpleQueue[Reply] = SimpleQueue()
        Thread(target=self._write, args=[batch_size], daemon=True).start()

    def complete(self, request: dict[str, Any]) -> tuple[str, str, dict[str, int]]:
        """The reply's text, why it finished, and the tokens used."""
        if request.get("tools"):
            raise ValueError('there are no tool calls here: set actions = "code_blocks"')
        prompt = self.tokenizer.apply_chat_template(
            request["messages"], add_generation_prompt=True, return_dict=False
        )
        if len(prompt) >= (context := self.model.config.max_position_embeddings):
            raise ValueError(f"the prompt fills the maximum context length of {context} tokens")
        most = request.get("max_completion_tokens") or request.get("max_tokens") or context
        reply = Reply(
            list(prompt),
            min(len(prompt) + most, context),
            float(request.get("temperature", 1)),
            TopPLogitsWarper(request.get("top_p", 1)),
        )
        self.waiting.put(reply)
        reason, written = reply.finish_reason.result(), reply.tokens[len(prompt) :]
        usage = {"prompt_tokens": len(prompt), "completion_tokens": len(written)}
        text = self.tokenizer.decode(written[:-1] if reason == "stop" else written)
        return text, reason, usage | {"total_tokens": len(reply.tokens)}

    def _write(self, batch_size: int) -> None:
        batch: list[Reply] = []
        while True:
            if not batch or (len(batch) < batch_size and not self.waiting.empty()):
                new = self.waiting.get()
                replies, unread = [new], len(new.tokens) - new.borrow(batch)
                batch.append(new)
            else:
                replies, unread = batch, 1
            try:
                self._add_a_token(replies, unread)
            except Exception as error:
                for reply in replies:
                    if not reply.finish_reason.done():
                        reply.finish_reason.set_exception(error)
            batch = [reply for reply in batch if not reply.finish_reason.done()]

    @torch.inference_mode()
    def _add_a_token(self, replies: list[Reply], unread: int) -> None:
        tokens = torch.tensor([reply.tokens[-unread:] for reply in replies])
        places = torch.tensor([range(len(reply.tokens))[-unread:] for reply in replies])
        logits = self.model(
            tokens, position_ids=places, use_cache=False, logits_to_keep=1, replies=replies
        ).logits
        for reply, scores in zip(replies, logits.float(), strict=True):
            if reply.temperature:
                scores = reply.top_p(tokens, scores / reply.temperature).softmax(-1)
            reply.tokens.append(
                int(scores.multinomial(1) if reply.temperature else scores.argmax())
            )
            if (ended := reply.tokens[-1] in self.ends) or len(reply.tokens) >= reply.limit:
                reply.finish_reason.set_result("stop" if ended else "length")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        try:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if request["model"] not in writers:
                raise ValueError(f"the models here are {', '.join(writers)}")
            text, reason, usage = writers[request["model"]].complete(request)
        except Exception as error:
            status = 400 if isinstance(error, ValueError | TypeError | KeyError) else 500
            return self._send(status, json.dumps({"error": {"message": repr(error)}}))
        part, kind = ("delta", ".chunk") if request.get("stream") else ("message", "")
        choice = {"index": 0, part: {"role": "assistant", "content": text}, "finish_reason": reason}
        head = {"id": uuid4().hex, "object": f"chat.completion{kind}", "created": int(time.time())}
        body = json.dumps(head | {"model": request["model"], "choices": [choice], "usage": usage})
        if request.get("stream"):
            return self._send(200, f"data: {body}\n\ndata: [DONE]\n\n", "text/event-stream")
        return self._send(200, body)

    def _send(self, status: int, body: str, kind: str = "application/json") -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())


parser = ArgumentParser(description=__doc__, parents=[common.SANDBOX])
parser.add_argument("models", nargs="+", help="names on the Hugging Face Hub, or folders")
parser.add_argument("--port", type=int, default=8000)
parser.add_argument("--batch-size", type=int, default=64, help="replies written at once")
flags = parser.parse_args()

AttentionInterface.register("cached", attend)
writers = {name: Writer(name, flags.batch_size) for name in flags.models}
ThreadingHTTPServer.request_queue_size = 1024
server = ThreadingHTTPServer(("127.0.0.1", flags.port), Handler)
print(f"Serving at http://127.0.0.1:{server.server_port}/v1", flush=True)
server.serve_forever()
