"""What a run of the LLM has cost, and what came of it."""

import msgspec


class Usage(msgspec.Struct):
    budget: int
    tokens: int = 0
    calls: int = 0
    # Messages: those answered from the cache, and those left without an answer for each reason.
    cached: int = 0
    unreadable: int = 0
    rejected: int = 0
    unasked: int = 0
    # Names in replies that were not in their post.
    invented: int = 0

    @property
    def stopped(self) -> bool:
        """Whether the budget ran out before the messages did."""
        return self.unasked > 0

    def summary(self) -> str:
        cached = f" Answered from the cache: {self.cached:,}." if self.cached else ""
        return f"Calls: {self.calls:,}. Tokens: {self.tokens:,} of {self.budget:,}.{cached}"

    def problems(self) -> list[str]:
        counts = {
            "Messages without an answer, since the replies could not be read": self.unreadable,
            "Messages without an answer, since the server rejected them": self.rejected,
            "Names left out, since they are not in their message": self.invented,
        }
        said = [f"{problem}: {count:,}." for problem, count in counts.items() if count]
        if self.stopped and not self.tokens:
            said.append(f"A single call could cost more than the budget of {self.budget:,} tokens.")
        elif self.stopped:
            said.append(
                f"The budget of {self.budget:,} tokens ran out. Run it again to go on: what has"
                " been answered is not paid for twice."
            )
        return said
