"""What is wrong now, how the last day went, and what comes next."""

from collections import Counter

from duebell.dashboard import charts
from duebell.dashboard.forecasts import Forecasts
from duebell.dashboard.pages.alerts import broken_destinations
from duebell.dashboard.pages.endpoints import endpoint_names
from duebell.dashboard.visits import Redirect, View, Visit
from duebell.rules.activity import PASSED_OVER
from duebell.service.history.overview import read_overview


class OverviewPage:
    def __init__(self) -> None:
        self._forecasts = Forecasts()

    async def show(self, visit: Visit) -> View | Redirect:
        caller, clock = visit.caller, visit.clock
        if not caller.may("schedules:read"):
            return Redirect("endpoints") if caller.may("endpoints:read") else View("nothing_to_read.html", {})
        overview = await read_overview(caller, clock.now)
        if overview.is_empty:
            return View("first_steps.html", {})
        kept = await self._forecasts.latest(caller)
        forecast = kept.answer
        totals: Counter[str] = Counter()
        for period in overview.activity.values():
            totals.update(period)
        busiest = [each["endpoint"] for each in forecast["endpoints"]] if forecast else []
        context = {
            "overview": overview,
            "outcomes": charts.Outcomes.of(totals),
            "passed_over": totals[PASSED_OVER],
            "broken_destinations": await broken_destinations(caller),
            "on_time": charts.on_time_share(totals),
            "outcome_chart": overview.activity and charts.outcome_chart(overview.activity, clock),
            "lateness_chart": overview.activity and charts.lateness_chart(overview.activity, clock),
            "forecast": forecast,
            "forecast_problem": kept.problem,
            "forecast_chart": forecast and charts.forecast_chart(forecast, clock),
            "endpoint_names": await endpoint_names(visit, busiest),
        }
        return View("overview.html", context)
