"""Tells a request that was refused for what the model did from a fault of the machinery."""

import json

import verifiers.v1 as vf

FULL_CONTEXT = (
    "context length",  # SGLang, vLLM, Mistral, and verifiers' training client
    "maximum model length",  # vLLM
    "context size",  # llama.cpp
    "prompt is too long",  # Anthropic
    "request_too_large",
    "context_length_exceeded",  # OpenAI
    "context window",
    "reduce the length of the messages",
    "exceeds the maximum number of tokens",  # Google
    "maximum prompt length",  # xAI
    "request entity too large",  # proxies
)


def stop_for_refusal(trace: vf.Trace, result: vf.ProgramResult) -> str | None:
    """The stop condition, if the model brought the failure of its last call on itself."""
    error = trace.calls[-1].error if trace.calls else None
    if not error:
        # verifiers records a refusal inside a stream as an empty turn, so only the program saw it.
        refused = trace.num_turns > 1 and result.exit_code and _says_full(result.stderr)
        return "context_length" if refused else None
    if error.status_code not in (400, 413, 422):
        return None
    if _says_full(error.message):
        return "context_length"
    # vLLM parses past calls to fill its chat template, and its refusal doesn't say so.
    for reply in trace.assistant_messages[-1:]:
        if not all(_is_object(call.arguments) for call in reply.tool_calls or []):
            return "malformed_tool_call"
    return None


def _says_full(message: str) -> bool:
    return any(words in message.casefold() for words in FULL_CONTEXT)


def _is_object(arguments: str) -> bool:
    try:
        return isinstance(json.loads(arguments), dict)
    except (ValueError, RecursionError):
        return False
