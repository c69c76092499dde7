from tests.geoparser.llm_stand_in import llm  # noqa: F401
