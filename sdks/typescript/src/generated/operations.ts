// Written by `make generate`. Do not edit.

import type { Operation } from "../requests.js";
import type * as types from "./types.js";

export const OPERATIONS = {
  "schedules.create": { method: "POST", path: "/v1/schedules", body: true, query: ["dryRun", "upcoming"], headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "schedules.list": { method: "GET", path: "/v1/schedules", headers: { duebellProject: "Duebell-Project" }, paged: true },
  "schedules.read": { method: "GET", path: "/v1/schedules/{ref}", headers: { duebellProject: "Duebell-Project" } },
  "schedules.replace": { method: "PUT", path: "/v1/schedules/{ref}", body: true, query: ["dryRun", "upcoming"], headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key", ifMatch: "If-Match" } },
  "schedules.update": { method: "PATCH", path: "/v1/schedules/{ref}", body: true, query: ["dryRun", "upcoming"], headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key", ifMatch: "If-Match" } },
  "schedules.delete": { method: "DELETE", path: "/v1/schedules/{ref}", query: ["version"], headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key", ifMatch: "If-Match" }, slow: true },
  "schedules.upcoming": { method: "GET", path: "/v1/schedules/{ref}/upcoming", headers: { duebellProject: "Duebell-Project" } },
  "schedules.pause": { method: "POST", path: "/v1/schedules/{ref}/pause", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key", ifMatch: "If-Match" } },
  "schedules.resume": { method: "POST", path: "/v1/schedules/{ref}/resume", headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key", ifMatch: "If-Match" } },
  "schedules.cancel": { method: "POST", path: "/v1/schedules/{ref}/cancel", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key", ifMatch: "If-Match" } },
  "schedules.trigger": { method: "POST", path: "/v1/schedules/{ref}/trigger", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key", ifMatch: "If-Match" } },
  "schedules.skip": { method: "POST", path: "/v1/schedules/{ref}/skip", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key", ifMatch: "If-Match" } },
  "schedules.unskip": { method: "POST", path: "/v1/schedules/{ref}/unskip", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key", ifMatch: "If-Match" } },
  "schedules.backfill": { method: "POST", path: "/v1/schedules/{ref}/backfill", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key", ifMatch: "If-Match" } },
  "schedules.explain": { method: "GET", path: "/v1/schedules/{ref}/explain", headers: { duebellProject: "Duebell-Project" } },
  "schedules.batch": { method: "POST", path: "/v1/batch", body: true, query: ["include"], headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "schedules.bulk": { method: "POST", path: "/v1/bulk/schedules", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" }, slow: true },
  "schedules.preview": { method: "POST", path: "/v1/preview", body: true, headers: { duebellProject: "Duebell-Project" } },
  "occurrences.list": { method: "GET", path: "/v1/occurrences", headers: { duebellProject: "Duebell-Project" }, paged: true },
  "occurrences.read": { method: "GET", path: "/v1/occurrences/{id}", headers: { duebellProject: "Duebell-Project" } },
  "occurrences.attempts": { method: "GET", path: "/v1/occurrences/{id}/attempts", headers: { duebellProject: "Duebell-Project" }, paged: true },
  "occurrences.replay": { method: "POST", path: "/v1/occurrences/{id}/replay", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "occurrences.bulkReplay": { method: "POST", path: "/v1/bulk/replay", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" }, slow: true },
  "occurrences.dismiss": { method: "POST", path: "/v1/occurrences/{id}/dismiss", headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "occurrences.bulkDismiss": { method: "POST", path: "/v1/bulk/dismiss", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" }, slow: true },
  "occurrences.counts": { method: "GET", path: "/v1/counts", headers: { duebellProject: "Duebell-Project" } },
  "calendars.put": { method: "PUT", path: "/v1/calendars/{name}", body: true, query: ["dryRun"], headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" }, slow: true },
  "calendars.read": { method: "GET", path: "/v1/calendars/{name}", headers: { duebellProject: "Duebell-Project" } },
  "calendars.delete": { method: "DELETE", path: "/v1/calendars/{name}", headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "calendars.list": { method: "GET", path: "/v1/calendars", headers: { duebellProject: "Duebell-Project" }, paged: true },
  "usage.read": { method: "GET", path: "/v1/usage", headers: { duebellProject: "Duebell-Project" } },
  "usage.list": { method: "GET", path: "/v1/usage/projects", headers: { duebellProject: "Duebell-Project" }, paged: true },
  "events.list": { method: "GET", path: "/v1/events", headers: { duebellProject: "Duebell-Project" }, paged: true },
  "forecast.read": { method: "GET", path: "/v1/forecast", headers: { duebellProject: "Duebell-Project" }, slow: true },
  "endpoints.create": { method: "POST", path: "/v1/endpoints", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "endpoints.list": { method: "GET", path: "/v1/endpoints", headers: { duebellProject: "Duebell-Project" }, paged: true },
  "endpoints.batch": { method: "POST", path: "/v1/batch/endpoints", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "endpoints.read": { method: "GET", path: "/v1/endpoints/{id}", headers: { duebellProject: "Duebell-Project" } },
  "endpoints.update": { method: "PATCH", path: "/v1/endpoints/{id}", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "endpoints.delete": { method: "DELETE", path: "/v1/endpoints/{id}", headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "endpoints.pause": { method: "POST", path: "/v1/endpoints/{id}/pause", headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "endpoints.resume": { method: "POST", path: "/v1/endpoints/{id}/resume", headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "endpoints.probe": { method: "POST", path: "/v1/endpoints/{id}/probe", headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "endpoints.claim": { method: "POST", path: "/v1/endpoints/{id}/claim", body: true, headers: { duebellProject: "Duebell-Project" } },
  "endpoints.rotateSecret": { method: "POST", path: "/v1/endpoints/{id}/rotate-secret", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "alerts.read": { method: "GET", path: "/v1/alerts", headers: { duebellProject: "Duebell-Project" } },
  "alerts.configure": { method: "PUT", path: "/v1/alerts", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "destinations.list": { method: "GET", path: "/v1/alert-destinations", headers: { duebellProject: "Duebell-Project" } },
  "destinations.put": { method: "PUT", path: "/v1/alerts/{name}", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "destinations.read": { method: "GET", path: "/v1/alerts/{name}", headers: { duebellProject: "Duebell-Project" } },
  "destinations.delete": { method: "DELETE", path: "/v1/alerts/{name}", headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "destinations.test": { method: "POST", path: "/v1/alerts/{name}/test", headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "projects.create": { method: "POST", path: "/v1/projects", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "projects.list": { method: "GET", path: "/v1/projects", headers: { duebellProject: "Duebell-Project" }, paged: true },
  "projects.read": { method: "GET", path: "/v1/projects/{ref}", headers: { duebellProject: "Duebell-Project" } },
  "projects.update": { method: "PATCH", path: "/v1/projects/{ref}", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "projects.delete": { method: "DELETE", path: "/v1/projects/{ref}", headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "keys.create": { method: "POST", path: "/v1/keys", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "keys.list": { method: "GET", path: "/v1/keys", headers: { duebellProject: "Duebell-Project" }, paged: true },
  "keys.revoke": { method: "DELETE", path: "/v1/keys/{id}", headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "keys.me": { method: "GET", path: "/v1/me", headers: { duebellProject: "Duebell-Project" } },
  "tzdata.status": { method: "GET", path: "/v1/tzdata", headers: { duebellProject: "Duebell-Project" } },
  "tzdata.zones": { method: "GET", path: "/v1/tzdata/zones", headers: { duebellProject: "Duebell-Project" } },
  "tzdata.timings": { method: "GET", path: "/v1/tzdata/timings", headers: { duebellProject: "Duebell-Project" }, paged: true },
  "backups.status": { method: "GET", path: "/v1/restore", headers: { duebellProject: "Duebell-Project" } },
  "backups.release": { method: "POST", path: "/v1/release", headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" } },
  "encryption.status": { method: "GET", path: "/v1/encryption", headers: { duebellProject: "Duebell-Project" } },
  "encryption.rotate": { method: "POST", path: "/v1/encryption/rotate", headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" }, slow: true },
  "clock.read": { method: "GET", path: "/v1/clock", headers: { duebellProject: "Duebell-Project" } },
  "clock.advance": { method: "POST", path: "/v1/clock", body: true, headers: { duebellProject: "Duebell-Project", idempotencyKey: "Idempotency-Key" }, slow: true },
  "attempts.report": { method: "POST", path: "/v1/reports/{token}", body: true },
} satisfies Record<string, Operation>;

export interface Methods {
  readonly schedules: {
    /** Create a schedule. Needs the scope schedules:write. */
    create(fields?: types.SchedulesCreateFields): Promise<types.CreateAnswer>;
    /** List schedules. Needs the scope schedules:read. */
    list(fields?: types.SchedulesListFields): AsyncGenerator<types.ScheduleDocument>;
    /** Read a schedule. Needs the scope schedules:read. */
    read(ref: string, fields?: types.SchedulesReadFields): Promise<types.ScheduleAnswer>;
    /** Replace a schedule, or create it by key. Needs the scope schedules:write. */
    replace(ref: string, fields?: types.SchedulesReplaceFields): Promise<types.VersionedPut>;
    /** Change some of a schedule's fields. Needs the scope schedules:write. */
    update(ref: string, fields?: types.SchedulesUpdateFields): Promise<types.PutAnswer>;
    /** Cancel a schedule and erase its history. Needs the scope schedules:write. */
    delete(ref: string, fields?: types.SchedulesDeleteFields): Promise<types.VersionedDelete>;
    /** List a schedule's next runs. Needs the scope schedules:read. */
    upcoming(ref: string, fields?: types.SchedulesUpcomingFields): Promise<types.UpcomingAnswer>;
    /** Pause a schedule. Needs the scope schedules:write. */
    pause(ref: string, fields?: types.SchedulesPauseFields): Promise<types.ScheduleAnswer>;
    /** Resume a paused or cancelled schedule. Needs the scope schedules:write. */
    resume(ref: string, fields?: types.SchedulesResumeFields): Promise<types.ScheduleAnswer>;
    /** Cancel a schedule and its retries. Needs the scope schedules:write. */
    cancel(ref: string, fields?: types.SchedulesCancelFields): Promise<types.VersionedCancel>;
    /** Run a schedule now. Needs the scope schedules:write. */
    trigger(ref: string, fields?: types.SchedulesTriggerFields): Promise<types.ScheduleAnswer>;
    /** Skip one time to come. Needs the scope schedules:write. */
    skip(ref: string, fields?: types.SchedulesSkipFields): Promise<types.ScheduleAnswer>;
    /** Take a skip back. Needs the scope schedules:write. */
    unskip(ref: string, fields?: types.SchedulesUnskipFields): Promise<types.ScheduleAnswer>;
    /** Run past times that are missing. Needs the scope schedules:write. */
    backfill(ref: string, fields: types.SchedulesBackfillFields): Promise<types.BackfillAnswer>;
    /** Say what became of a time. Needs the scope schedules:read. */
    explain(ref: string, fields: types.SchedulesExplainFields): Promise<types.Explanation>;
    /** Make up to 1,000 changes to schedules. Needs the scope schedules:write. */
    batch(fields: types.SchedulesBatchFields): Promise<types.BatchAnswer>;
    /** Pause, resume, cancel or delete by filter. Needs the scope schedules:write. */
    bulk(fields: types.SchedulesBulkFields): Promise<types.BulkSchedulesAnswer>;
    /** Show when a timing would run. Needs any key. */
    preview(fields?: types.SchedulesPreviewFields): Promise<types.PreviewAnswer>;
  };
  readonly occurrences: {
    /** List occurrences, newest first. Needs the scope schedules:read. */
    list(fields?: types.OccurrencesListFields): AsyncGenerator<types.OccurrenceDocument>;
    /** Read an occurrence. Needs the scope schedules:read. */
    read(id: string, fields?: types.OccurrencesReadFields): Promise<types.OccurrenceAnswer>;
    /** List an occurrence's attempts. Needs the scope schedules:read. */
    attempts(id: string, fields?: types.OccurrencesAttemptsFields): AsyncGenerator<types.AttemptDocument>;
    /** Run a settled occurrence again. Needs the scope schedules:write. */
    replay(id: string, fields?: types.OccurrencesReplayFields): Promise<types.OccurrenceAnswer>;
    /** Replay by filter. Needs the scope schedules:write. */
    bulkReplay(fields?: types.OccurrencesBulkReplayFields): Promise<types.BulkOccurrencesAnswer>;
    /** Write off a run that is owed. Needs the scope schedules:write. */
    dismiss(id: string, fields?: types.OccurrencesDismissFields): Promise<types.OccurrenceAnswer>;
    /** Dismiss by filter. Needs the scope schedules:write. */
    bulkDismiss(fields?: types.OccurrencesBulkDismissFields): Promise<types.BulkOccurrencesAnswer>;
    /** Count what is owed, retrying and overdue. Needs the scope schedules:read. */
    counts(fields?: types.OccurrencesCountsFields): Promise<types.CountsAnswer>;
  };
  readonly calendars: {
    /** Create or replace a calendar. Needs the scope schedules:write. */
    put(name: string, fields?: types.CalendarsPutFields): Promise<types.PutCalendarAnswer>;
    /** Read a calendar. Needs the scope schedules:read. */
    read(name: string, fields?: types.CalendarsReadFields): Promise<types.CalendarAnswer>;
    /** Delete a calendar that nothing uses. Needs the scope schedules:write. */
    delete(name: string, fields?: types.CalendarsDeleteFields): Promise<types.CalendarAnswer>;
    /** List calendars. Needs the scope schedules:read. */
    list(fields?: types.CalendarsListFields): AsyncGenerator<types.duebell__service__calendars__calendars__CalendarDocument>;
  };
  readonly usage: {
    /** Read what the project holds, and its calls by day. Needs the scope schedules:read. */
    read(fields?: types.UsageReadFields): Promise<types.UsageDocument>;
    /** List every project's usage. Needs the admin key. */
    list(fields?: types.UsageListFields): AsyncGenerator<types.UsageDocument>;
  };
  readonly events: {
    /** List events, newest first. Needs the scope schedules:read. */
    list(fields?: types.EventsListFields): AsyncGenerator<types.EventDocument>;
  };
  readonly forecast: {
    /** Forecast the calls to come. Needs the scope schedules:read. */
    read(fields?: types.ForecastReadFields): Promise<types.ForecastAnswer>;
  };
  readonly endpoints: {
    /** Create an endpoint. Needs the scope endpoints:write. */
    create(fields?: types.EndpointsCreateFields): Promise<types.NewEndpointAnswer>;
    /** List endpoints. Needs the scope endpoints:read. */
    list(fields?: types.EndpointsListFields): AsyncGenerator<types.EndpointDocument>;
    /** Create or change up to 1,000 endpoints. Needs the scope endpoints:write. */
    batch(fields: types.EndpointsBatchFields): Promise<types.EndpointBatchAnswer>;
    /** Read an endpoint. Needs the scope endpoints:read. */
    read(id: string, fields?: types.EndpointsReadFields): Promise<types.EndpointAnswer>;
    /** Change an endpoint. Needs the scope endpoints:write. */
    update(id: string, fields?: types.EndpointsUpdateFields): Promise<types.UpdatedEndpointAnswer>;
    /** Delete an endpoint that nothing uses. Needs the scope endpoints:write. */
    delete(id: string, fields?: types.EndpointsDeleteFields): Promise<types.EndpointAnswer>;
    /** Hold an endpoint's calls. Needs the scope endpoints:write. */
    pause(id: string, fields?: types.EndpointsPauseFields): Promise<types.EndpointAnswer>;
    /** Let an endpoint's calls go again. Needs the scope endpoints:write. */
    resume(id: string, fields?: types.EndpointsResumeFields): Promise<types.EndpointAnswer>;
    /** Try an endpoint that is down now. Needs the scope endpoints:write. */
    probe(id: string, fields?: types.EndpointsProbeFields): Promise<types.EndpointAnswer>;
    /** Take calls from a pull endpoint. Needs the scope endpoints:claim. */
    claim(id: string, fields?: types.EndpointsClaimFields): Promise<types.ClaimAnswer>;
    /** Make a new signing secret. Needs the scope endpoints:write. */
    rotateSecret(id: string, fields?: types.EndpointsRotateSecretFields): Promise<types.SecretAnswer>;
  };
  readonly alerts: {
    /** Read the endpoint of the alerts named default. Needs the scope endpoints:read. */
    read(fields?: types.AlertsReadFields): Promise<types.DefaultAnswer>;
    /** Set the endpoint of the alerts named default. Needs the scope endpoints:write. */
    configure(fields: types.AlertsConfigureFields): Promise<types.DefaultAnswer>;
  };
  readonly destinations: {
    /** List where alerts go. Needs the scope endpoints:read. */
    list(fields?: types.DestinationsListFields): Promise<types.DestinationsAnswer>;
    /** Create or replace an alert destination. Needs the scope endpoints:write. */
    put(name: string, fields?: types.DestinationsPutFields): Promise<types.DestinationAnswer>;
    /** Read an alert destination. Needs the scope endpoints:read. */
    read(name: string, fields?: types.DestinationsReadFields): Promise<types.DestinationAnswer>;
    /** Delete an alert destination. Needs the scope endpoints:write. */
    delete(name: string, fields?: types.DestinationsDeleteFields): Promise<types.DestinationAnswer>;
    /** Send a test alert now. Needs the scope endpoints:write. */
    test(name: string, fields?: types.DestinationsTestFields): Promise<types.DestinationAnswer>;
  };
  readonly projects: {
    /** Create a project. Needs the admin key. */
    create(fields: types.ProjectsCreateFields): Promise<types.ProjectAnswer>;
    /** List projects. Needs the admin key. */
    list(fields?: types.ProjectsListFields): AsyncGenerator<types.ProjectDocument>;
    /** Read a project. Needs the admin key. */
    read(ref: string, fields?: types.ProjectsReadFields): Promise<types.ProjectAnswer>;
    /** Limit or suspend a project. Needs the admin key. */
    update(ref: string, fields?: types.ProjectsUpdateFields): Promise<types.ProjectAnswer>;
    /** Delete an empty project and its keys. Needs the admin key. */
    delete(ref: string, fields?: types.ProjectsDeleteFields): Promise<types.ProjectAnswer>;
  };
  readonly keys: {
    /** Create a key. Needs the admin key. */
    create(fields?: types.KeysCreateFields): Promise<types.NewKeyAnswer>;
    /** List keys. Needs the admin key. */
    list(fields?: types.KeysListFields): AsyncGenerator<types.KeyDocument>;
    /** Revoke a key. Needs the admin key. */
    revoke(id: string, fields?: types.KeysRevokeFields): Promise<types.KeyAnswer>;
    /** Read the key in use, and its project. Needs any key. */
    me(fields?: types.KeysMeFields): Promise<types.MeAnswer>;
  };
  readonly tzdata: {
    /** Read the tzdata release and what is left to recompute. Needs the admin key. */
    status(fields?: types.TzdataStatusFields): Promise<types.TzdataStatusAnswer>;
    /** Read the rules of the zones in use. Needs the admin key. */
    zones(fields?: types.TzdataZonesFields): Promise<types.ZoneRulesAnswer>;
    /** List the timings in a zone, for a dry run. Needs the admin key. */
    timings(fields: types.TzdataTimingsFields): AsyncGenerator<types.TimingGroupDocument>;
  };
  readonly backups: {
    /** Read whether a restore holds the calls. Needs the admin key. */
    status(fields?: types.BackupsStatusFields): Promise<types.RestoreStatus>;
    /** Let a restored database make calls. Needs the admin key. */
    release(fields?: types.BackupsReleaseFields): Promise<types.ReleaseAnswer>;
  };
  readonly encryption: {
    /** Read which keys the secrets are under. Needs the admin key. */
    status(fields?: types.EncryptionStatusFields): Promise<types.EncryptionAnswer>;
    /** Put every secret under the first key. Needs the admin key. */
    rotate(fields?: types.EncryptionRotateFields): Promise<types.EncryptionAnswer>;
  };
  readonly clock: {
    /** Read the scheduling clock. Needs any key. */
    read(fields?: types.ClockReadFields): Promise<types.ClockAnswer>;
    /** Move the test clock. Needs the admin key. */
    advance(fields: types.ClockAdvanceFields): Promise<types.ClockAnswer>;
  };
  readonly attempts: {
    /** Send a job's heartbeat or result. Needs no key. */
    report(token: string, fields: types.AttemptsReportFields): Promise<types.ReportAnswer>;
  };
}
