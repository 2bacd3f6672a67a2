"""A booking service with a weekly report, and a reminder for each booking."""

from datetime import timedelta

from fastapi import FastAPI
from pydantic import AwareDatetime, BaseModel

from duebell.client import Jobs, Run

app = FastAPI()
jobs = Jobs("bookings")
app.mount("/jobs", jobs.asgi())


class Booking(BaseModel):
    email: str
    starts_at: AwareDatetime


@jobs.cron("0 9 * * MON", time_zone="Europe/London")
def weekly_report(run: Run) -> None:
    """Report on last week's bookings."""
    print(f"Report for the week before {run.planned_for:%Y-%m-%d}", flush=True)


@jobs.task
async def remind(run: Run, booking: Booking) -> None:
    print(f"Reminding {booking.email} of {booking.starts_at:%Y-%m-%d %H:%M}", flush=True)


@app.put("/bookings/{id}", status_code=204)
async def book(id: int, booking: Booking) -> None:
    """Booking again moves the reminder, since it has the same key."""
    await remind.schedule_async(
        key=f"booking:{id}", at=booking.starts_at - timedelta(days=1), booking=booking
    )


@app.delete("/bookings/{id}", status_code=204)
async def cancel(id: int) -> None:
    await remind.cancel_async(f"booking:{id}")
