"""Other people's recognisers: spaCy pipelines, Hugging Face token classifiers and LLMs."""
