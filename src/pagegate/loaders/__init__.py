"""Loaders for LangChain and LlamaIndex. Each module needs its framework, which the extra of that name installs."""
