"""The error with which the ledger and the learning commands decline a request."""

from earned.model.errors import EarnedError


class Refusal(EarnedError):
    """A well-formed request that cannot be met. Scripts match `code`, as with pan-wizard."""

    exit_code = 1

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(f"{reason} ({code})")
        self.code = code
        self.reason = reason

    def as_json(self) -> dict[str, object]:
        return {"error": self.code, "reason": self.reason}
