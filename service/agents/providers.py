"""The providers' own clients, and their prices."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from genai_prices import Usage, calc_price
from pydantic_ai.models import Model

from service.agents.settings import Endpoint

_SECONDS = 300
_NO_KEY = "none"


@asynccontextmanager
async def connect(endpoint: Endpoint) -> AsyncIterator[Model]:
    """The client never retries by itself, so that every request is counted and recorded."""
    key = endpoint.key or _NO_KEY
    options: dict[str, Any] = {"base_url": endpoint.url, "max_retries": 0, "timeout": _SECONDS}
    if endpoint.provider == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        options["auth_token" if endpoint.key_variable.endswith("TOKEN") else "api_key"] = key
        async with AsyncAnthropic(**options) as anthropic:
            provider = AnthropicProvider(anthropic_client=anthropic)
            yield AnthropicModel(endpoint.model, provider=provider)
    else:
        from openai import AsyncOpenAI
        from pydantic_ai.models.openai import (
            OpenAIChatModel,
            OpenAIResponsesModel,
            OpenAIResponsesModelSettings,
        )
        from pydantic_ai.providers.openai import OpenAIProvider

        async with AsyncOpenAI(api_key=key, **options) as openai:
            server = OpenAIProvider(openai_client=openai)
            if endpoint.is_providers_own:
                # Its newer models take tools with reasoning only in the Responses API. That
                # would keep each request, with any sales in it, unless it is told not to.
                unstored = OpenAIResponsesModelSettings(openai_store=False)
                yield OpenAIResponsesModel(endpoint.model, provider=server, settings=unstored)
            else:  # Chat Completions is the protocol that compatible servers speak
                yield OpenAIChatModel(endpoint.model, provider=server)


def list_price(endpoint: Endpoint, input_tokens: int, output_tokens: int) -> float | None:
    """Dollars by the table that genai-prices ships, with no discount for cached input."""
    usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
    try:
        return float(calc_price(usage, endpoint.model, provider_id=endpoint.provider).total_price)
    except LookupError:
        return None
