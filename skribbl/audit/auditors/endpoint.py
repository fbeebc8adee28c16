"""An OpenAI-compatible chat endpoint, such as Ollama's or llama.cpp's."""

import json
import os
from concurrent.futures import Future, wait
from http.client import HTTPException
from threading import Thread
from typing import Annotated
from urllib import request
from urllib.error import URLError
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct

from skribbl.audit.auditors.base import (
    MAX_REPLY_BYTES,
    POLL_SECONDS,
    SYSTEM_PROMPT,
    Auditor,
    Deadline,
    NotSentError,
    Reply,
    Schema,
    TokenCount,
)
from skribbl.config import Config, config_path
from skribbl.errors import SkribblError, reason

LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")


class _Message(Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: TokenCount = 0
    completion_tokens: TokenCount = 0


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    usage: _Usage | None = None


class _Error(Struct):
    message: str


class _ErrorBody(Struct):
    error: _Error | str


class Endpoint(Auditor):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        host = _host(self.settings.url)
        if not host:
            raise SkribblError(f'{config_path()}: audit.url must be a URL such as "http://localhost:11434/v1"')
        if not self.settings.model:
            raise SkribblError(f"{config_path()}: audit.model is missing")
        self._is_local = host in LOCAL_HOSTS
        self._key = _key(self.settings.key_variable)
        self.title = f"{self.settings.model} at {host}"
        self.recipient = f"The endpoint {self.settings.url}"

    def ask(self, prompt: str, schema: Schema, deadline: Deadline) -> Reply:
        body = {
            "model": self.settings.model,
            "messages": [{"role": "system", "content": SYSTEM_PROMPT}, {"role": "user", "content": prompt}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "audit", "strict": True, "schema": schema},
            },
        }
        status, text = self._post_until(json.dumps(body).encode(), deadline)
        if status != 200:
            words = _error_words(text)
            if self._key:
                words = words.replace(self._key, "[redacted]")
            return self.rejected(f"HTTP {status} {words}", status)
        try:
            completion = msgspec.json.decode(text, type=_Completion)
        except (msgspec.DecodeError, RecursionError) as error:
            return Reply(failure=self.failure(f"its reply is no chat completion ({error})"))
        choice, usage, tokens, dollars = completion.choices[0], completion.usage, None, None
        if usage:
            tokens = usage.prompt_tokens + usage.completion_tokens
            dollars = self.price(input=usage.prompt_tokens, output=usage.completion_tokens)
        return Reply(choice.message.content or "", tokens, dollars, self._choice_failure(choice))

    def _choice_failure(self, choice: _Choice) -> str:
        if choice.message.refusal or choice.finish_reason == "content_filter":
            return self.failure(f"it refused to answer. {choice.message.refusal or ''}")
        if choice.finish_reason == "length":
            return self.failure("its answer was cut off; lower audit.max_tokens, or give the model a larger context")
        return ""

    def _post_until(self, body: bytes, deadline: Deadline) -> tuple[int, str]:
        """On a thread that can be left behind, since urllib cannot be interrupted and has no limit for a whole call."""
        response = Future[tuple[int, str]]()

        def post() -> None:
            try:
                response.set_result(self._post(body, deadline.seconds + 1))
            except Exception as error:
                response.set_exception(error)

        Thread(target=post, daemon=True).start()
        while not wait([response], POLL_SECONDS).done:
            deadline.check()
        try:
            return response.result()
        except URLError as error:
            cause = reason(error.reason) if isinstance(error.reason, OSError) else str(error.reason)
            raise NotSentError(f"{self.settings.url}: {cause}") from None
        except (OSError, HTTPException, ValueError) as error:
            raise SkribblError(self.failure(reason(error))) from None

    def _post(self, body: bytes, seconds: float) -> tuple[int, str]:
        """Follows no redirect, which would take the key to another host. Uses no proxy to reach this machine."""
        opener = request.OpenerDirector()
        for handler in (request.HTTPHandler(), request.HTTPSHandler()):
            opener.add_handler(handler)
        if not self._is_local:
            opener.add_handler(request.ProxyHandler())
        headers = {"Content-Type": "application/json", "User-Agent": "skribbl"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        url = f"{self.settings.url.rstrip('/')}/chat/completions"
        with opener.open(request.Request(url, body, headers), timeout=seconds) as response:
            return response.status, response.read(MAX_REPLY_BYTES).decode("utf-8", "replace")


def _host(url: str) -> str | None:
    """None unless it is an HTTP URL with no password in it."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    return parts.hostname if parts.scheme in ("http", "https") and "@" not in parts.netloc else None


def _key(variable: str) -> str:
    if not variable:
        return ""
    key = os.environ.get(variable, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise SkribblError("the environment variable that audit.key_variable names is not set to a key")
    return key


def _error_words(text: str) -> str:
    try:
        error = msgspec.json.decode(text, type=_ErrorBody).error
    except (msgspec.DecodeError, RecursionError):
        return text
    return error if isinstance(error, str) else error.message
