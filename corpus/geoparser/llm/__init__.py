"""An LLM behind an OpenAI-compatible address, as a recogniser."""
