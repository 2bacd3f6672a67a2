"""A FastAPI route that validates the body of a create and does nothing else."""

from fastapi import FastAPI, Response
from pydantic import AwareDatetime, BaseModel, JsonValue

app = FastAPI()


class OneShot(BaseModel, extra="forbid"):
    endpoint: str
    at: AwareDatetime
    data: JsonValue = None


@app.post("/v1/schedules")
async def create(schedule: OneShot) -> Response:
    return Response(b"{}", status_code=201, media_type="application/json")
