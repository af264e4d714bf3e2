"""Asking a model: retries, errors that say whose fault it was, and the bill."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any

from pytest_vrski.agents.backends import BACKENDS, client_settings
from pytest_vrski.agents.chat import Completion, Draft, ModelError, ModelUnavailable, Prompt
from pytest_vrski.agents.costs import Usage, at_list_price, at_price
from pytest_vrski.agents.endpoints import NO_KEY, Endpoint
from pytest_vrski.agents.options import Options
from pytest_vrski.errors import VrskiError, missing_extra
from pytest_vrski.redaction import Redactor
from pytest_vrski.screen.labels import one_line

_ABOUT_THE_PROMPT = (400, 413, 422)
_ADVICE = {
    **dict.fromkeys(
        _ABOUT_THE_PROMPT, "If it reads no pictures, set see=tree; if the prompt is too long, lower history"
    ),
    **dict.fromkeys((401, 402, 403), "Check the key and its account"),
    404: "Check the model's name and the endpoint's address",
}
_LONGEST_COMPLAINT = 400


def load_sdk(endpoint: Endpoint) -> Any:
    try:
        if endpoint.is_providers_own:
            import_module("genai_prices")
        return import_module(endpoint.provider)
    except ImportError as error:
        raise missing_extra("agents", error) from None


class Model:
    def __init__(
        self, options: Options, endpoint: Endpoint, on_usage: Callable[[Usage], object], on_outage: Callable[[], object]
    ) -> None:
        self.usage = Usage()
        self._options, self._endpoint, self._on_usage, self._on_outage = options, endpoint, on_usage, on_outage
        self._backend, self._sdk = BACKENDS[options.provider], load_sdk(endpoint)
        http = self._sdk.DefaultHttpxClient(event_hooks={"request": [self._sending], "response": [self._answered]})
        self._client = self._backend.connect(
            self._sdk, client_settings(self._sdk, endpoint, options) | {"http_client": http}
        )
        self._redactor = Redactor()
        if (key := self._client.api_key or self._client.auth_token) != NO_KEY:
            self._redactor.add(key)

    def close(self) -> None:
        self._client.close()

    def ask(self, prompt: Prompt) -> Completion:
        """The SDK retries what fails before the reply begins. A reply that breaks off is asked for again here,
        and no part of it is used.
        """
        for _ in range(self._options.retries + 1):
            draft, fault = Draft(), "the stream ended early"
            try:
                self._backend.stream(self._client, self._options, prompt, draft)
                text = "".join(draft.pieces).encode(errors="replace").decode()
                if draft.stop:
                    return Completion(text, draft.stop == self._backend.too_long)
            # The SDKs do not check what they are sent, so a malformed event shows as one of Python's own errors.
            except (self._sdk.APIError, ValueError, TypeError, AttributeError) as error:
                self._raise_if_final(error, begun=bool(draft.pieces or draft.usage))
                fault = self._said(error)
            finally:
                self._count(draft)
            self._on_outage()
        raise ModelUnavailable(
            f"{self._name} gave no whole reply in {self._options.retries + 1} tries: {fault}. "
            "Check that the address is the API's, or try again later."
        )

    @property
    def _name(self) -> str:
        return f"{self._options.model} at {self._endpoint.host}"

    def _sending(self, request: Any) -> None:
        if request.headers.get("x-stainless-retry-count", "0") != "0":
            self._on_outage()

    def _answered(self, response: Any) -> None:
        if response.status_code == 429 or response.status_code >= 500:
            self._on_outage()

    def _raise_if_final(self, error: Exception, begun: bool) -> None:
        # A cassette's mismatch comes wrapped as a failed connection.
        for ours in (error, error.__cause__):
            if isinstance(ours, VrskiError):
                raise ours from None
        status = getattr(error, "status_code", 0)
        if status >= 300:
            kind = ModelError if status in _ABOUT_THE_PROMPT else ModelUnavailable
            advice = _ADVICE.get(status, "Try again later")
            raise kind(f"{self._name} answered {status}: {self._said(error)}. {advice}.") from None
        if isinstance(error, self._sdk.APIConnectionError) and not begun:
            reason = self._said(error.__cause__ or error)
            raise ModelUnavailable(f"{self._name} does not answer: {reason}. Check its address and server.") from None

    def _said(self, error: BaseException) -> str:
        body = getattr(error, "body", None)
        body = body.get("error", body) if isinstance(body, dict) else body
        said = body.get("message") if isinstance(body, dict) else body
        return one_line(self._redactor(str(said or error) or type(error).__name__))[:_LONGEST_COMPLAINT].rstrip(".")

    def _count(self, draft: Draft) -> None:
        if draft.usage is None and not (draft.pieces or draft.stop):
            return
        # Tokens that were used and not counted have no known cost.
        usage = replace(draft.usage, cost=self._cost(draft.usage)) if draft.usage else Usage(cost=None)
        self.usage += usage
        self._on_usage(usage)

    def _cost(self, usage: Usage) -> float | None:
        options = self._options
        if options.price is not None:
            return at_price(usage, options.price)
        if usage.cost is None and self._endpoint.is_providers_own:
            return at_list_price(usage, options.provider, options.model)
        return usage.cost
