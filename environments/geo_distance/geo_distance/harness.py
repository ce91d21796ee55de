"""The stock `null` harness, without the Python process that it starts for each rollout."""

import asyncio
import json
import random
from typing import Any

import aiohttp
import verifiers.v1 as vf
from verifiers.v1.dialects.chat import message_to_wire
from verifiers.v1.harnesses import null

from geo_distance.connections import shared_pool

# The stock harness retries as the OpenAI SDK does.
RETRIES = 2
RETRY_STATUSES = (408, 409, 429)
TRANSPORT_EXIT_CODE = 97
"""What verifiers reports as a lost connection to the interception server."""


class CallFailed(Exception):
    def __init__(self, exit_code: int, detail: str) -> None:
        self.result = vf.ProgramResult(exit_code=exit_code, stdout="", stderr=detail)


class NullHarness(null.NullHarness):
    """Takes the turn in-process. Tools and other runtimes go to the stock implementation."""

    async def setup(self, runtime: vf.Runtime) -> None:
        if not _on_host(runtime):
            await super().setup(runtime)

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: vf.TaskData,
        tool_interception_url: str | None = None,
    ) -> vf.ProgramResult:
        if mcp_urls or tool_interception_url or not _on_host(runtime):
            # verifiers 0.3.1 has no such argument, and never passes one.
            gate = {"tool_interception_url": tool_interception_url} if tool_interception_url else {}
            return await super().launch(
                ctx, trace, runtime, endpoint, secret, mcp_urls, data, **gate
            )
        try:
            await _converse(f"{endpoint}/chat/completions", secret, ctx.model, self._messages(data))
        except CallFailed as failure:
            # After a failed exit, verifiers records the provider's own error on the trace.
            return failure.result
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")

    def _messages(self, data: vf.TaskData) -> list[dict[str, Any]]:
        system, prompt = self.resolve_prompt(data)
        messages = [{"role": "system", "content": system}] if system else []
        if isinstance(prompt, list):
            return messages + [message_to_wire(message) for message in prompt]
        return messages + ([{"role": "user", "content": prompt}] if prompt else [])


def _on_host(runtime: vf.Runtime) -> bool:
    """Any other runtime is given an endpoint that may only work from inside it."""
    return runtime.type == "subprocess"


async def _converse(url: str, secret: str, model: str, messages: list[dict[str, Any]]) -> None:
    async with shared_pool() as pool:
        while True:
            message = await _complete(pool, url, secret, {"model": model, "messages": messages})
            if not message.get("tool_calls"):
                return
            messages.append({key: value for key, value in message.items() if value is not None})
            messages.extend(_refusal(call) for call in message["tool_calls"])


def _refusal(call: dict[str, Any]) -> dict[str, Any]:
    """A model can call a tool that it was never offered. It is told so, and goes on."""
    name = call["function"]["name"]
    return {"role": "tool", "tool_call_id": call["id"], "content": f"error: unknown tool {name!r}"}


async def _complete(
    pool: aiohttp.ClientSession, url: str, secret: str, body: dict[str, Any]
) -> dict[str, Any]:
    for attempt in range(RETRIES + 1):
        if attempt:
            await asyncio.sleep(0.25 * 2**attempt * random.uniform(0.75, 1))
        # Given the count, the server answers a retry from the turn it has already recorded.
        headers = {"Authorization": f"Bearer {secret}", "x-stainless-retry-count": str(attempt)}
        try:
            async with pool.post(url, json=body, headers=headers) as response:
                payload = await response.read()
        except aiohttp.ClientError as error:
            # Not the error's repr, which can hold the request's headers.
            failure = CallFailed(TRANSPORT_EXIT_CODE, f"{type(error).__name__}: {error}")
            continue
        if response.ok:
            return json.loads(payload)["choices"][0]["message"]
        failure = CallFailed(1, f"HTTP {response.status}: {payload.decode(errors='replace')}")
        if response.status < 500 and response.status not in RETRY_STATUSES:
            break
    raise failure
