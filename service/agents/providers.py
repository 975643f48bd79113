"""The providers' own clients, and their prices."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from genai_prices import Usage, calc_price
from pydantic_ai.models import Model

from service.agents.settings import Endpoint

_SECONDS = 300
_NO_KEY = "none"


@asynccontextmanager
async def connect(endpoint: Endpoint) -> AsyncIterator[Model]:
    """The client never retries by itself, so that every request is counted and recorded."""
    key, url = endpoint.key or _NO_KEY, endpoint.url
    if endpoint.provider == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        bearer = endpoint.key_variable.endswith("TOKEN")
        async with AsyncAnthropic(
            api_key=None if bearer else key,
            auth_token=key if bearer else None,
            base_url=url,
            max_retries=0,
            timeout=_SECONDS,
        ) as client:
            provider = AnthropicProvider(anthropic_client=client)
            yield AnthropicModel(endpoint.model, provider=provider)
    else:
        from openai import AsyncOpenAI
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai import OpenAIProvider

        # Chat Completions is the protocol that compatible servers speak.
        async with AsyncOpenAI(api_key=key, base_url=url, max_retries=0, timeout=_SECONDS) as own:
            yield OpenAIChatModel(endpoint.model, provider=OpenAIProvider(openai_client=own))


def list_price(endpoint: Endpoint, input_tokens: int, output_tokens: int) -> float | None:
    """Dollars by the table that genai-prices ships, with no discount for cached input."""
    usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
    try:
        return float(calc_price(usage, endpoint.model, provider_id=endpoint.provider).total_price)
    except LookupError:
        return None
