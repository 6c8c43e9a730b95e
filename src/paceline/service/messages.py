"""What clients send and get, as OpenAPI describes it."""

from typing import Literal

from fastapi import UploadFile
from pydantic import BaseModel, ConfigDict, Field

from paceline.records import Status, Value
from paceline.service.desk import Request

_LONGEST_NAME = 255


class Submission(BaseModel):
    """A client sends an instance's contents, and has no say in what is run."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    instance: UploadFile = Field(description="The file. Its name's suffix tells the format.")
    time_limit: float | None = Field(None, description="Seconds, from when its race begins.")
    gap: float | None = Field(None, description="The relative optimality gap.")

    def request(self) -> Request:
        name = (self.instance.filename or "instance")[-_LONGEST_NAME:]
        return Request(name, self.instance.file, self.time_limit, self.gap)


class JobState(BaseModel):
    """Once answered, the line of `paceline solve --json` with `values` and `duals`."""

    id: str
    instance: str
    status: Literal["queued", "running", "cancelled"] | Status
    objective: float | None = None
    bound: float | None = None
    gap: float | None = None
    seconds: float | None = None
    config: dict[str, Value] | None = None
    seed: int | None = None
    winner: str | None = None
    checked: list[str] = []
    values: dict[str, Value] = {}
    duals: dict[str, float] = {}
    error: str | None = None
    note: str | None = None


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    jobs: int = Field(description="How many wait or run.")


class Refusal(BaseModel):
    detail: str
