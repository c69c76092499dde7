from tests.manual.pages import follow

__all__ = ["follow"]
