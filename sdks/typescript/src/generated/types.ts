// Written by `make generate`. Do not edit.

export interface components {
    schemas: {
        /**
         * AdvanceInput
         * @example {
         *       "advanceTo": "2027-04-01T00:00:00Z"
         *     }
         */
        AdvanceInput: {
            /** @example 2027-07-28T15:00:00Z */
            advanceTo: string | Date;
            /** @description With false, calls are started and left open. By default `true`. */
            wait?: boolean;
            /** @description Go straight there, as if the server had been down. By default `false`. */
            outage?: boolean;
        };
        /** Alert */
        Alert: {
            /** @enum {string} */
            type: "alert.occurrence.failed" | "alert.occurrence.skipped" | "alert.schedule.disabled_invalid" | "alert.endpoint.down" | "alert.endpoint.recovered";
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            timestamp: string;
            data: components["schemas"]["AlertData"];
        };
        /** AlertData */
        AlertData: {
            project: string;
            count: number;
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            firstAt: string;
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            lastAt: string;
            schedules: components["schemas"]["NamedSchedule"][];
            endpoints: string[];
        };
        /** AlertsAnswer */
        AlertsAnswer: {
            endpoint: string | null;
        };
        /**
         * AlertsInput
         * @example {
         *       "endpoint": null
         *     }
         */
        AlertsInput: {
            /** @description An endpoint's name or id, or null to turn alerts off. */
            endpoint: string | null;
        };
        /** AttemptDocument */
        AttemptDocument: {
            id: string;
            occurrence: string;
            number: number;
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            startedAt: string;
            durationMs: number;
            /** @enum {string} */
            outcome: "succeeded" | "failed" | "ambiguous";
            responseStatus: number | null;
            error: string | null;
            errorDetail: string | null;
            responseBody: string;
            acceptedAt: string | null;
            message: string | null;
        };
        /** BatchAnswer */
        BatchAnswer: {
            results: components["schemas"]["BatchResult"][];
        };
        /**
         * BatchInput
         * @example {
         *       "operations": [
         *         {
         *           "op": "put",
         *           "ref": "digest:42",
         *           "schedule": {
         *             "cron": "@daily",
         *             "url": "https://example.com/"
         *           }
         *         },
         *         {
         *           "op": "cancel",
         *           "ref": "booking:7"
         *         }
         *       ]
         *     }
         */
        BatchInput: {
            operations: {
                /** @enum {string} */
                op: "create" | "put" | "pause" | "resume" | "cancel" | "delete";
                /** @description A schedule's id or key. */
                ref: string;
                /** @description The definition, for `create` and `put`. */
                schedule?: components["schemas"]["ScheduleInput"] | null;
                ifMatch?: string | null;
                /** @description The schedules file that asks. A pause is then its own, and a resume undoes no other. */
                file?: string | null;
            }[];
        };
        /**
         * BatchResult
         * @description Either `problem`, or `result` with the fields that the single request would answer.
         */
        BatchResult: {
            /** @enum {string} */
            result?: "created" | "replaced" | "unchanged" | "paused" | "resumed" | "cancelled" | "deleted";
            problem?: components["schemas"]["Problem"];
            schedule?: components["schemas"]["ScheduleDocument"];
            occurrence?: components["schemas"]["OccurrenceDocument"] | null;
            warnings?: components["schemas"]["WarningDocument"][];
            inFlight?: string[];
            secret?: string;
        };
        /** BucketDocument */
        BucketDocument: {
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            at: string;
            calls: number;
        };
        /** BulkAnswer */
        BulkAnswer: {
            count: number;
            dryRun: boolean;
        };
        /**
         * BulkReplayInput
         * @example {
         *       "dryRun": true,
         *       "from": "2027-03-29T00:00:00Z",
         *       "state": [
         *         "terminal_failed"
         *       ]
         *     }
         */
        BulkReplayInput: {
            /** @description By default, `terminal_failed` and `ambiguous`. */
            state?: ("terminal_failed" | "ambiguous" | "skipped_stale" | "skipped_overlap" | "succeeded")[];
            /** @description A schedule's id or key. */
            schedule?: string | null;
            endpoint?: string | null;
            /** @description The earliest `plannedFor`, inclusive. */
            from?: (string | Date) | null;
            /** @description The latest `plannedFor`, inclusive. */
            to?: (string | Date) | null;
            /** @description By default `false`. */
            dryRun?: boolean;
        };
        /** BulkSchedulesAnswer */
        BulkSchedulesAnswer: {
            count: number;
            dryRun: boolean;
            inFlight: string[];
        };
        /**
         * BulkSchedulesInput
         * @example {
         *       "action": "pause",
         *       "dryRun": true,
         *       "label": [
         *         "team=mail"
         *       ]
         *     }
         */
        BulkSchedulesInput: {
            /** @enum {string} */
            action: "pause" | "resume" | "cancel";
            /** @description `name=value`; all must match. */
            label?: string[];
            endpoint?: string | null;
            keyPrefix?: string | null;
            /** @description By default `false`. */
            dryRun?: boolean;
        };
        /** CancelAnswer */
        CancelAnswer: {
            schedule: components["schemas"]["ScheduleDocument"];
            occurrence: components["schemas"]["OccurrenceDocument"] | null;
            inFlight: string[];
        };
        /** CircuitDocument */
        CircuitDocument: {
            /** @enum {string} */
            state: "up" | "down" | "recovering";
            consecutiveFailures: number;
            downSince: string | null;
            nextProbeAt: string | null;
        };
        /** ClaimAnswer */
        ClaimAnswer: {
            calls: components["schemas"]["PulledCall"][];
        };
        /**
         * ClaimInput
         * @example {
         *       "max": 10,
         *       "waitSeconds": 0
         *     }
         */
        ClaimInput: {
            /** @description The most calls to take. By default `1`. */
            max?: number;
            /** @description How long to wait for one. By default `0`. */
            waitSeconds?: number;
        };
        /** ClockAnswer */
        ClockAnswer: {
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            now: string;
            testClock: boolean;
        };
        /** CreateAnswer */
        CreateAnswer: {
            schedule: components["schemas"]["ScheduleDocument"];
            occurrence: components["schemas"]["OccurrenceDocument"] | null;
            warnings: components["schemas"]["WarningDocument"][];
            secret?: string;
            upcoming?: components["schemas"]["UpcomingDocument"][];
        };
        /** DeliveryDocument */
        DeliveryDocument: {
            /**
             * @description The call's HTTP method. GET and DELETE send no body.
             * @enum {string}
             */
            method: "POST" | "PUT" | "PATCH" | "GET" | "DELETE";
            /**
             * @description Send the data in an envelope, or alone.
             * @enum {string}
             */
            body: "envelope" | "data";
            /**
             * @description With text, the data is a string, sent alone and as it is.
             * @enum {string}
             */
            encoding: "json" | "text";
            /**
             * @description With callback, the receiver answers 202 and reports the result later.
             * @enum {string}
             */
            completion: "response" | "callback";
            /** @description The time limit of one attempt. */
            maxDurationSeconds: number;
            /** @description With callback, give up on an attempt that is silent for this long. */
            heartbeatSeconds: number | null;
            /**
             * @description What a run does while another is unfinished, with callback or a time limit above 30 seconds.
             * @enum {string}
             */
            onOverlap: "skip" | "queue" | "allow";
        };
        /** DeliveryInput */
        DeliveryInput: {
            /** @description The call's HTTP method. GET and DELETE send no body. By default POST. */
            method?: ("POST" | "PUT" | "PATCH" | "GET" | "DELETE") | null;
            /** @description Send the data in an envelope, or alone. By default envelope. */
            body?: ("envelope" | "data") | null;
            /** @description With text, the data is a string, sent alone and as it is. By default json. */
            encoding?: ("json" | "text") | null;
            /** @description With callback, the receiver answers 202 and reports the result later. By default response. */
            completion?: ("response" | "callback") | null;
            /** @description The time limit of one attempt. By default 30, or 3600 when delivery.completion is callback. */
            maxDurationSeconds?: number | null;
            /** @description With callback, give up on an attempt that is silent for this long. */
            heartbeatSeconds?: number | null;
            /** @description What a run does while another is unfinished, with callback or a time limit above 30 seconds. By default skip. */
            onOverlap?: ("skip" | "queue" | "allow") | null;
        };
        /** DeliveryPatch */
        DeliveryPatch: {
            /** @description The call's HTTP method. GET and DELETE send no body. By default POST. */
            method?: ("POST" | "PUT" | "PATCH" | "GET" | "DELETE") | null;
            /** @description Send the data in an envelope, or alone. By default envelope. */
            body?: ("envelope" | "data") | null;
            /** @description With text, the data is a string, sent alone and as it is. By default json. */
            encoding?: ("json" | "text") | null;
            /** @description With callback, the receiver answers 202 and reports the result later. By default response. */
            completion?: ("response" | "callback") | null;
            /** @description The time limit of one attempt. By default 30, or 3600 when delivery.completion is callback. */
            maxDurationSeconds?: number | null;
            /** @description With callback, give up on an attempt that is silent for this long. */
            heartbeatSeconds?: number | null;
            /** @description What a run does while another is unfinished, with callback or a time limit above 30 seconds. By default skip. */
            onOverlap?: ("skip" | "queue" | "allow") | null;
        };
        /** EndpointAnswer */
        EndpointAnswer: {
            endpoint: components["schemas"]["EndpointDocument"];
        };
        /** EndpointBatchAnswer */
        EndpointBatchAnswer: {
            results: components["schemas"]["EndpointResult"][];
        };
        /**
         * EndpointBatchInput
         * @example {
         *       "operations": [
         *         {
         *           "endpoint": {
         *             "url": "https://example.com/mail"
         *           },
         *           "op": "create"
         *         }
         *       ]
         *     }
         */
        EndpointBatchInput: {
            operations: {
                /** @enum {string} */
                op: "create" | "update";
                /** @description An endpoint's id or name, for `update`. */
                ref?: string | null;
                endpoint: components["schemas"]["EndpointInput"] | components["schemas"]["EndpointPatch"];
                /** @description The name of the schedules file that asks. It becomes the endpoint's `owner`. */
                file?: string | null;
                /** @description Lets `file` change an endpoint that another file owns. */
                takeOver?: boolean | null;
            }[];
        };
        /** EndpointDocument */
        EndpointDocument: {
            id: string;
            name: string | null;
            /** @description The schedules file that declares it. */
            owner: string | null;
            url: string;
            /** @enum {string} */
            mode: "push" | "pull";
            lastClaimAt: string | null;
            /** @description `url` is only the origin, as the rest may hold a secret and the key lacks `endpoints:write`. */
            urlHidden: boolean;
            description: string | null;
            headers: {
                [key: string]: string;
            };
            secretHeaders: string[];
            secretValues: string[];
            oldSecretsEndAt: string[];
            maxConcurrency: number;
            maxPerSecond: number | null;
            circuitBreaker: boolean;
            paused: boolean;
            /** @enum {string} */
            status: "active" | "paused" | "down";
            circuit: components["schemas"]["CircuitDocument"];
            openCalls: number;
            /** @description Those of `openCalls` that wait for a report. */
            acceptedCalls: number;
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            createdAt: string;
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            updatedAt: string;
        };
        /** EndpointForecast */
        EndpointForecast: {
            endpoint: string;
            name: string | null;
            maxPerSecond: number | null;
            calls: number;
            backlog: number;
            buckets: components["schemas"]["BucketDocument"][];
            peak: components["schemas"]["PeakDocument"];
            longestWaitSeconds: number | null;
            tooLate: number;
            warnings: components["schemas"]["WarningDocument"][];
        };
        /**
         * EndpointInput
         * @example {
         *       "maxPerSecond": 100,
         *       "url": "https://example.com/mail"
         *     }
         */
        EndpointInput: {
            /** @description With `pull`, workers claim its calls, and it has no url. It cannot change. */
            mode?: ("push" | "pull") | null;
            /** @description Your own name for the endpoint, unique in the project. */
            name?: string | null;
            description?: string | null;
            headers?: {
                [key: string]: string | null;
            } | null;
            /** @description Like `headers`, but only the names read back. */
            secretHeaders?: {
                [key: string]: string | null;
            } | null;
            /** @description What each `${NAME}` in the url's path and query stands for. Only names read back. */
            secretValues?: {
                [key: string]: string | null;
            } | null;
            maxConcurrency?: number | null;
            maxPerSecond?: number | null;
            circuitBreaker?: boolean | null;
            /** @description Required, unless the mode is `pull`. */
            url?: string | null;
            /** @description Your own signing secret, in place of a random one: `whsec_` and 24 to 64 bytes in base64. */
            secret?: string | null;
        };
        /**
         * EndpointPatch
         * @description A field left out stays as it is, and null restores its default.
         * @example {
         *       "maxConcurrency": 20
         *     }
         */
        EndpointPatch: {
            /** @description With `pull`, workers claim its calls, and it has no url. It cannot change. */
            mode?: ("push" | "pull") | null;
            /** @description Your own name for the endpoint, unique in the project. */
            name?: string | null;
            description?: string | null;
            headers?: {
                [key: string]: string | null;
            } | null;
            /** @description Like `headers`, but only the names read back. */
            secretHeaders?: {
                [key: string]: string | null;
            } | null;
            /** @description What each `${NAME}` in the url's path and query stands for. Only names read back. */
            secretValues?: {
                [key: string]: string | null;
            } | null;
            maxConcurrency?: number | null;
            maxPerSecond?: number | null;
            circuitBreaker?: boolean | null;
            url?: string | null;
            /** @description Change only the names given in `headers`, `secretHeaders` and `secretValues`, where null removes one. Otherwise a map that is given replaces the stored one. */
            merge?: boolean | null;
        };
        /**
         * EndpointResult
         * @description Either `problem` or `endpoint`, and for a new endpoint its `secret`.
         */
        EndpointResult: {
            problem?: components["schemas"]["Problem"];
            endpoint?: components["schemas"]["EndpointDocument"];
            secret?: string;
        };
        /** Envelope */
        Envelope: {
            /** @constant */
            type: "schedule.due";
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            timestamp: string;
            schedule: components["schemas"]["EnvelopeSchedule"];
            occurrence: components["schemas"]["EnvelopeOccurrence"];
            data: unknown;
        };
        /** EnvelopeOccurrence */
        EnvelopeOccurrence: {
            id: string;
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            plannedFor: string;
        };
        /** EnvelopeSchedule */
        EnvelopeSchedule: {
            id: string;
            key: string | null;
            revision: number;
        };
        /** EventDocument */
        EventDocument: {
            id: string;
            /** @enum {string} */
            type: "schedule.replaced" | "schedule.paused" | "schedule.resumed" | "schedule.cancelled" | "schedule.replanned" | "schedule.disabled_invalid" | "endpoint.down" | "endpoint.recovered" | "endpoint.damaged";
            schedule: string | null;
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            createdAt: string;
            data: {
                [key: string]: unknown;
            };
        };
        /** FieldErrorDocument */
        FieldErrorDocument: {
            pointer: string;
            detail: string;
        };
        /** ForecastAnswer */
        ForecastAnswer: {
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            from: string;
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            to: string;
            bucketSeconds: number;
            calls: number;
            buckets: components["schemas"]["BucketDocument"][];
            peak: components["schemas"]["BucketDocument"] | null;
            endpointCount: number;
            endpoints: components["schemas"]["EndpointForecast"][];
        };
        /** InFlightAnswer */
        InFlightAnswer: {
            inFlight: string[];
        };
        /** KeyAnswer */
        KeyAnswer: {
            key: components["schemas"]["KeyDocument"];
        };
        /** KeyDocument */
        KeyDocument: {
            id: string;
            project: string;
            scopes: ("schedules:read" | "schedules:write" | "endpoints:read" | "endpoints:write" | "endpoints:claim")[];
            description: string | null;
            admin: boolean;
            metrics: boolean;
            endpoint: string | null;
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            createdAt: string;
        };
        /**
         * KeyInput
         * @example {
         *       "project": "default",
         *       "scopes": [
         *         "schedules:read"
         *       ]
         *     }
         */
        KeyInput: {
            /** @description A project's id or name. By default `"default"`. */
            project?: string;
            scopes?: ("schedules:read" | "schedules:write" | "endpoints:read" | "endpoints:write" | "endpoints:claim")[];
            /** @description In place of scopes: it reads all projects' `/metrics`, and no more. By default `false`. */
            metrics?: boolean;
            description?: string | null;
            /** @description With `endpoints:claim` alone: the one endpoint it claims from. */
            endpoint?: string | null;
        };
        /** LatenessDocument */
        LatenessDocument: {
            /**
             * @description Whether it still runs once the next time has come.
             * @enum {string}
             */
            policy: "skipAhead" | "catchUp";
            /** @description Start a run at most this late. */
            maxStalenessSeconds: number | null;
        };
        /** LatenessInput */
        LatenessInput: {
            /** @description Whether it still runs once the next time has come. By default skipAhead, or catchUp for a one-shot. */
            policy?: ("skipAhead" | "catchUp") | null;
            /** @description Start a run at most this late. By default 86400 when lateness.policy is catchUp. */
            maxStalenessSeconds?: number | null;
        };
        /** LatenessPatch */
        LatenessPatch: {
            /** @description Whether it still runs once the next time has come. By default skipAhead, or catchUp for a one-shot. */
            policy?: ("skipAhead" | "catchUp") | null;
            /** @description Start a run at most this late. By default 86400 when lateness.policy is catchUp. */
            maxStalenessSeconds?: number | null;
        };
        /** NamedSchedule */
        NamedSchedule: {
            id: string;
            key: string | null;
        };
        /** NewEndpointAnswer */
        NewEndpointAnswer: {
            endpoint: components["schemas"]["EndpointDocument"];
            secret: string;
            warnings: components["schemas"]["WarningDocument"][];
        };
        /**
         * NewKeyAnswer
         * @description `secret` is the bearer token. Only its hash is stored, so a repeat of the request answers null.
         */
        NewKeyAnswer: {
            key: components["schemas"]["KeyDocument"];
            secret: string | null;
        };
        /** OccurrenceAnswer */
        OccurrenceAnswer: {
            occurrence: components["schemas"]["OccurrenceDocument"];
        };
        /** OccurrenceDocument */
        OccurrenceDocument: {
            id: string;
            schedule: string;
            endpoint: string;
            revision: number;
            /** @enum {string} */
            state: "planned" | "due" | "dispatching" | "retry_wait" | "succeeded" | "terminal_failed" | "ambiguous" | "skipped_stale" | "skipped_overlap" | "cancelled";
            reason: ("late" | "replaced" | "cancelled" | "paused" | "moved" | "disabled") | null;
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            plannedFor: string;
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            dueAt: string;
            /** @enum {string} */
            origin: "schedule" | "trigger" | "replay";
            attemptCount: number;
            nextAttemptAt: string | null;
            missedThrough: string | null;
            settledAt: string | null;
            replayedAs: string | null;
            openAttempt: components["schemas"]["OpenAttemptDocument"] | null;
        };
        /** OpenAttemptDocument */
        OpenAttemptDocument: {
            id: string;
            number: number;
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            startedAt: string;
            acceptedAt: string | null;
            lastHeartbeatAt: string | null;
            /** @description It is given up unless it reports by then. */
            deadlineAt: string | null;
            message: string | null;
        };
        /** Page */
        Page_AttemptDocument_: {
            items: components["schemas"]["AttemptDocument"][];
            nextCursor: string | null;
        };
        /** Page */
        Page_EndpointDocument_: {
            items: components["schemas"]["EndpointDocument"][];
            nextCursor: string | null;
        };
        /** Page */
        Page_EventDocument_: {
            items: components["schemas"]["EventDocument"][];
            nextCursor: string | null;
        };
        /** Page */
        Page_KeyDocument_: {
            items: components["schemas"]["KeyDocument"][];
            nextCursor: string | null;
        };
        /** Page */
        Page_OccurrenceDocument_: {
            items: components["schemas"]["OccurrenceDocument"][];
            nextCursor: string | null;
        };
        /** Page */
        Page_ProjectDocument_: {
            items: components["schemas"]["ProjectDocument"][];
            nextCursor: string | null;
        };
        /** Page */
        Page_ScheduleDocument_: {
            items: components["schemas"]["ScheduleDocument"][];
            nextCursor: string | null;
        };
        /** Page */
        Page_TimingGroupDocument_: {
            items: components["schemas"]["TimingGroupDocument"][];
            nextCursor: string | null;
        };
        /** PeakDocument */
        PeakDocument: {
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            at: string;
            calls: number;
            drainSeconds: number | null;
        };
        /** PendingZoneDocument */
        PendingZoneDocument: {
            timeZone: string;
            schedules: number;
        };
        /** PreviewAnswer */
        PreviewAnswer: {
            description: string;
            times: components["schemas"]["PreviewTimeDocument"][];
            warnings: components["schemas"]["WarningDocument"][];
        };
        /**
         * PreviewInput
         * @example {
         *       "count": 3,
         *       "cron": "30 1 * * *",
         *       "timeZone": "Europe/London"
         *     }
         */
        PreviewInput: {
            /** @description Repeat at these times: five fields, or a nickname like @daily. */
            cron?: string | null;
            /** @description Repeat at this interval. */
            everySeconds?: number | null;
            /** @description Run once: at an instant, or at a local time in the time zone. */
            at?: (string | Date) | null;
            /** @description Run once, this long from now. */
            delaySeconds?: number | null;
            /** @description UTC, or an IANA name such as Europe/London. */
            timeZone?: string | null;
            /** @description No run before this. An interval counts from here. */
            startsAt?: (string | Date) | null;
            /** @description No run after this. */
            endsAt?: (string | Date) | null;
            /** @description End once this many times have come due. */
            maxOccurrences?: number | null;
            /** @description Delay every run by one fixed offset of up to this. */
            spreadSeconds?: number | null;
            /** @description Stands in for now. */
            after?: (string | Date) | null;
            count?: number | null;
        };
        /** PreviewTimeDocument */
        PreviewTimeDocument: {
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            at: string;
            local: string;
            note: ("gap" | "repeated") | null;
        };
        /** Problem */
        Problem: {
            type: string;
            title: string;
            status: number;
            code: ("invalid_request" | "unauthenticated" | "forbidden" | "not_found" | "method_not_allowed" | "state_conflict" | "revision_mismatch" | "too_large" | "idempotency_mismatch" | "rate_limited" | "unavailable") | "internal_error";
            detail: string;
            errors?: components["schemas"]["FieldErrorDocument"][];
        };
        /** ProjectAnswer */
        ProjectAnswer: {
            project: components["schemas"]["ProjectDocument"];
        };
        /** ProjectDocument */
        ProjectDocument: {
            id: string;
            name: string;
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            createdAt: string;
        };
        /**
         * ProjectInput
         * @example {
         *       "name": "billing"
         *     }
         */
        ProjectInput: {
            name: string;
        };
        /** PulledCall */
        PulledCall: {
            headers: {
                [key: string]: string;
            };
            body: string;
        };
        /** PutAnswer */
        PutAnswer: {
            schedule: components["schemas"]["ScheduleDocument"];
            occurrence: components["schemas"]["OccurrenceDocument"] | null;
            warnings: components["schemas"]["WarningDocument"][];
            secret?: string;
            upcoming?: components["schemas"]["UpcomingDocument"][];
            inFlight: string[];
            /** @enum {string} */
            result: "created" | "replaced" | "unchanged";
        };
        /** RecurrenceDocument */
        RecurrenceDocument: {
            /** @enum {string} */
            kind: "at" | "every" | "cron";
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            at?: string;
            localTime?: string;
            everySeconds?: number;
            cron?: string;
            timeZone?: string;
        };
        /** ReleaseAnswer */
        ReleaseAnswer: {
            /** @description False if no calls were held. */
            released: boolean;
        };
        /** ReportAnswer */
        ReportAnswer: {
            /** @description True once the schedule was cancelled. */
            stop: boolean;
        };
        /**
         * ReportInput
         * @example {
         *       "message": "Sent 42",
         *       "status": "succeeded"
         *     }
         */
        ReportInput: {
            /**
             * @description `running` is a heartbeat.
             * @enum {string}
             */
            status: "running" | "succeeded" | "failed";
            /** @description Its last 8,192 bytes are kept. */
            message?: string | null;
            /** @description With false, a failure is final. */
            retry?: boolean | null;
        };
        /** RestoreStatus */
        RestoreStatus: {
            /** @description The database was restored, and is not yet released. */
            callsHeld: boolean;
        };
        /** RetryDocument */
        RetryDocument: {
            /** @description How often to try one run. 1 means at most once. */
            maxAttempts: number;
            /** @description The first wait, which grows fourfold. */
            initialDelaySeconds: number;
            /** @description The longest wait between two attempts. */
            maxDelaySeconds: number;
            /** @description No retry later than this after it was due. */
            maxAgeSeconds: number | null;
            /**
             * @description What follows a call that may have arrived.
             * @enum {string}
             */
            onAmbiguous: "retry" | "stop";
            /**
             * @description Which answers are retried. errors is 400 and above; transient is 408, 429, 500 and 502 to 504.
             * @enum {string}
             */
            statuses: "all" | "errors" | "transient" | "none";
        };
        /** RetryInput */
        RetryInput: {
            /** @description How often to try one run. 1 means at most once. By default 7, or 10 for a one-shot. */
            maxAttempts?: number | null;
            /** @description The first wait, which grows fourfold. By default 5. */
            initialDelaySeconds?: number | null;
            /** @description The longest wait between two attempts. By default 21600. */
            maxDelaySeconds?: number | null;
            /** @description No retry later than this after it was due. */
            maxAgeSeconds?: number | null;
            /** @description What follows a call that may have arrived. By default retry. */
            onAmbiguous?: ("retry" | "stop") | null;
            /** @description Which answers are retried. errors is 400 and above; transient is 408, 429, 500 and 502 to 504. By default all. */
            statuses?: ("all" | "errors" | "transient" | "none") | null;
        };
        /** RetryPatch */
        RetryPatch: {
            /** @description How often to try one run. 1 means at most once. By default 7, or 10 for a one-shot. */
            maxAttempts?: number | null;
            /** @description The first wait, which grows fourfold. By default 5. */
            initialDelaySeconds?: number | null;
            /** @description The longest wait between two attempts. By default 21600. */
            maxDelaySeconds?: number | null;
            /** @description No retry later than this after it was due. */
            maxAgeSeconds?: number | null;
            /** @description What follows a call that may have arrived. By default retry. */
            onAmbiguous?: ("retry" | "stop") | null;
            /** @description Which answers are retried. errors is 400 and above; transient is 408, 429, 500 and 502 to 504. By default all. */
            statuses?: ("all" | "errors" | "transient" | "none") | null;
        };
        /**
         * RotationInput
         * @example {
         *       "revokeOld": false
         *     }
         */
        RotationInput: {
            /** @description Your own signing secret, in place of a random one: `whsec_` and 24 to 64 bytes in base64. */
            secret?: string | null;
            /** @description End every earlier secret now, as after a leak. */
            revokeOld?: boolean | null;
        };
        /** ScheduleAnswer */
        ScheduleAnswer: {
            schedule: components["schemas"]["ScheduleDocument"];
            occurrence: components["schemas"]["OccurrenceDocument"] | null;
        };
        /** ScheduleDocument */
        ScheduleDocument: {
            /** @description No run before this. An interval counts from here. */
            startsAt: string | null;
            /** @description No run after this. */
            endsAt: string | null;
            /** @description End once this many times have come due. */
            maxOccurrences: number | null;
            /** @description Delay every run by one fixed offset of up to this. */
            spreadSeconds: number;
            lateness: components["schemas"]["LatenessDocument"];
            delivery: components["schemas"]["DeliveryDocument"];
            retry: components["schemas"]["RetryDocument"];
            id: string;
            key: string | null;
            /** @enum {string} */
            status: "active" | "paused" | "cancelled" | "completed" | "disabled_invalid";
            /** @description The schedules file whose pause this is. */
            pausedByFile: string | null;
            revision: number;
            etag: string;
            endpoint: string;
            recurrence: components["schemas"]["RecurrenceDocument"];
            nextRunAt: string | null;
            tzdataVersion: string;
            description: string | null;
            labels: {
                [key: string]: string;
            };
            data: unknown;
            /** @description The shortest request body that makes it. Lists and batches need `?include=definition`. */
            definition?: {
                [key: string]: unknown;
            };
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            createdAt: string;
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            updatedAt: string;
        };
        /**
         * ScheduleInput
         * @description Exactly one of `at`, `delaySeconds`, `everySeconds` and `cron`, and one of `endpoint` and `url`.
         * @example {
         *       "cron": "0 9 * * 1-5",
         *       "timeZone": "Europe/London",
         *       "url": "https://example.com/digest"
         *     }
         * @example {
         *       "data": {
         *         "booking": 7
         *       },
         *       "delaySeconds": 3600,
         *       "url": "https://example.com/remind"
         *     }
         */
        ScheduleInput: {
            /** @description Your own name for the schedule, unique in the project. */
            key?: string | null;
            /** @description A note for people. */
            description?: string | null;
            /** @description Repeat at these times: five fields, or a nickname like @daily. */
            cron?: string | null;
            /** @description Repeat at this interval. */
            everySeconds?: number | null;
            /** @description Run once: at an instant, or at a local time in the time zone. */
            at?: (string | Date) | null;
            /** @description Run once, this long from now. */
            delaySeconds?: number | null;
            /** @description UTC, or an IANA name such as Europe/London. */
            timeZone?: string | null;
            /** @description No run before this. An interval counts from here. */
            startsAt?: (string | Date) | null;
            /** @description No run after this. */
            endsAt?: (string | Date) | null;
            /** @description End once this many times have come due. */
            maxOccurrences?: number | null;
            /** @description Delay every run by one fixed offset of up to this. */
            spreadSeconds?: number | null;
            /** @description Where to call: an endpoint's name or id. */
            endpoint?: string | null;
            /** @description Where to call: finds the endpoint with this URL, or makes one. */
            url?: string | null;
            /** @description Create it paused. An existing schedule keeps its status. */
            paused?: boolean | null;
            /** @description Names and values to filter by. */
            labels?: {
                [key: string]: string;
            } | null;
            /** @description What happens to a run that cannot start on time. */
            lateness?: components["schemas"]["LatenessInput"] | null;
            /** @description How the call is made. */
            delivery?: components["schemas"]["DeliveryInput"] | null;
            /** @description How a failed call is repeated. */
            retry?: components["schemas"]["RetryInput"] | null;
            /** @description What to send: any JSON value, up to 65,536 bytes and 64 levels deep. */
            data?: unknown;
        };
        /** ScheduleNameDocument */
        ScheduleNameDocument: {
            project: string;
            id: string;
            key: string | null;
        };
        /**
         * SchedulePatch
         * @description A JSON merge patch on `definition`: a field left out stays, and null restores its default.
         *
         *     `data` is replaced whole. Naming one timing field drops the other three, and what only they allow.
         * @example {
         *       "description": "Weekday digest",
         *       "retry": {
         *         "maxAttempts": 3
         *       }
         *     }
         */
        SchedulePatch: {
            /** @description Your own name for the schedule, unique in the project. */
            key?: string | null;
            /** @description A note for people. */
            description?: string | null;
            /** @description Repeat at these times: five fields, or a nickname like @daily. */
            cron?: string | null;
            /** @description Repeat at this interval. */
            everySeconds?: number | null;
            /** @description Run once: at an instant, or at a local time in the time zone. */
            at?: (string | Date) | null;
            /** @description Run once, this long from now. */
            delaySeconds?: number | null;
            /** @description UTC, or an IANA name such as Europe/London. */
            timeZone?: string | null;
            /** @description No run before this. An interval counts from here. */
            startsAt?: (string | Date) | null;
            /** @description No run after this. */
            endsAt?: (string | Date) | null;
            /** @description End once this many times have come due. */
            maxOccurrences?: number | null;
            /** @description Delay every run by one fixed offset of up to this. */
            spreadSeconds?: number | null;
            /** @description Where to call: an endpoint's name or id. */
            endpoint?: string | null;
            /** @description Where to call: finds the endpoint with this URL, or makes one. */
            url?: string | null;
            /** @description Create it paused. An existing schedule keeps its status. */
            paused?: boolean | null;
            /** @description Names and values to filter by. */
            labels?: {
                [key: string]: string | null;
            } | null;
            /** @description What happens to a run that cannot start on time. */
            lateness?: components["schemas"]["LatenessPatch"] | null;
            /** @description How the call is made. */
            delivery?: components["schemas"]["DeliveryPatch"] | null;
            /** @description How a failed call is repeated. */
            retry?: components["schemas"]["RetryPatch"] | null;
            /** @description What to send: any JSON value, up to 65,536 bytes and 64 levels deep. */
            data?: unknown;
        };
        /** SecretAnswer */
        SecretAnswer: {
            endpoint: components["schemas"]["EndpointDocument"];
            secret: string;
        };
        /** TimingGroupDocument */
        TimingGroupDocument: {
            cron: string | null;
            localTime: string | null;
            startsAt: string | null;
            endsAt: string | null;
            timesLeft: number | null;
            paused: boolean;
            settingsReadable: boolean;
            unstarted: components["schemas"]["UnstartedRunDocument"][];
            schedules: number;
            example: components["schemas"]["ScheduleNameDocument"];
        };
        /** TzdataStatusAnswer */
        TzdataStatusAnswer: {
            /** @enum {string} */
            state: "applied" | "recomputing" | "overtaken";
            inForce: string;
            node: string;
            pinned: string;
            pending: components["schemas"]["PendingZoneDocument"][];
            disabled: number;
        };
        /** UnstartedRunDocument */
        UnstartedRunDocument: {
            localTime: string;
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            plannedFor: string;
        };
        /** UpcomingAnswer */
        UpcomingAnswer: {
            description: string;
            times: components["schemas"]["UpcomingDocument"][];
            warnings: components["schemas"]["WarningDocument"][];
        };
        /**
         * UpcomingDocument
         * @description `at` includes the spread, and `plannedFor` does not.
         */
        UpcomingDocument: {
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            at: string;
            local: string;
            note: ("gap" | "repeated") | null;
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            plannedFor: string;
        };
        /** UpdatedEndpointAnswer */
        UpdatedEndpointAnswer: {
            endpoint: components["schemas"]["EndpointDocument"];
            warnings: components["schemas"]["WarningDocument"][];
        };
        /** WarningDocument */
        WarningDocument: {
            code: string;
            detail: string;
        };
        /** ZoneRulesAnswer */
        ZoneRulesAnswer: {
            inForce: string;
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            now: string;
            zones: components["schemas"]["ZoneRulesDocument"][];
        };
        /** ZoneRulesDocument */
        ZoneRulesDocument: {
            timeZone: string;
            /** @description The zone's TZif file, in base64. */
            rules: string;
        };
        SchedulesCreateFields: components["schemas"]["ScheduleInput"] & {
            /**
             * @description Give the real answer, and change nothing.
             * @default false
             */
            dryRun?: boolean;
            /**
             * @description Add this many of its next runs to the answer.
             * @default 0
             */
            upcoming?: number;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesListFields: {
            /** @description The most items over all pages. By default, all. */
            limit?: number;
            /** @description `definition` adds that field to each schedule. */
            include?: "definition"[];
            status?: ("active" | "paused" | "cancelled" | "completed" | "disabled_invalid")[];
            kind?: ("at" | "every" | "cron")[];
            endpoint?: string;
            /** @description `name=value`; all must match. */
            label?: string[];
            /** @description Orders the list by key instead of newest first. */
            keyPrefix?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesReadFields: {
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesReplaceFields: components["schemas"]["ScheduleInput"] & {
            /**
             * @description Give the real answer, and change nothing.
             * @default false
             */
            dryRun?: boolean;
            /**
             * @description Add this many of its next runs to the answer.
             * @default 0
             */
            upcoming?: number;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Go ahead only if the schedule still has this ETag. */
            ifMatch?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesUpdateFields: components["schemas"]["SchedulePatch"] & {
            /**
             * @description Give the real answer, and change nothing.
             * @default false
             */
            dryRun?: boolean;
            /**
             * @description Add this many of its next runs to the answer.
             * @default 0
             */
            upcoming?: number;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Go ahead only if the schedule still has this ETag. */
            ifMatch?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesDeleteFields: {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Go ahead only if the schedule still has this ETag. */
            ifMatch?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesUpcomingFields: {
            /** @default 5 */
            count?: number;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesPauseFields: {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Go ahead only if the schedule still has this ETag. */
            ifMatch?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesResumeFields: {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Go ahead only if the schedule still has this ETag. */
            ifMatch?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesCancelFields: {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Go ahead only if the schedule still has this ETag. */
            ifMatch?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesTriggerFields: {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Go ahead only if the schedule still has this ETag. */
            ifMatch?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesBatchFields: components["schemas"]["BatchInput"] & {
            /** @description `definition` adds that field to each schedule. */
            include?: "definition"[];
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesBulkFields: components["schemas"]["BulkSchedulesInput"] & {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesPreviewFields: components["schemas"]["PreviewInput"] & {
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        OccurrencesListFields: {
            /** @description The most items over all pages. By default, all. */
            limit?: number;
            /** @description A schedule's id or key. */
            schedule?: string;
            endpoint?: string;
            state?: ("planned" | "due" | "dispatching" | "retry_wait" | "succeeded" | "terminal_failed" | "ambiguous" | "skipped_stale" | "skipped_overlap" | "cancelled")[];
            /**
             * @description The earliest `plannedFor`, inclusive.
             * @example 2027-07-28T15:00:00Z
             */
            from?: string | Date;
            /**
             * @description The latest `plannedFor`, inclusive.
             * @example 2027-07-28T15:00:00Z
             */
            to?: string | Date;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        OccurrencesReadFields: {
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        OccurrencesAttemptsFields: {
            /** @description The most items over all pages. By default, all. */
            limit?: number;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        OccurrencesReplayFields: {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        OccurrencesBulkReplayFields: components["schemas"]["BulkReplayInput"] & {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EventsListFields: {
            /** @description The most items over all pages. By default, all. */
            limit?: number;
            /** @description A schedule's id or key. */
            schedule?: string;
            type?: ("schedule.replaced" | "schedule.paused" | "schedule.resumed" | "schedule.cancelled" | "schedule.replanned" | "schedule.disabled_invalid" | "endpoint.down" | "endpoint.recovered" | "endpoint.damaged")[];
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        ForecastReadFields: {
            /**
             * @description How far to look ahead.
             * @default 24
             */
            hours?: number;
            /** @default 900 */
            bucketSeconds?: number;
            endpoint?: string;
            /**
             * @description How many endpoints to list: those with warnings first, then the busiest.
             * @default 20
             */
            limit?: number;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsCreateFields: components["schemas"]["EndpointInput"] & {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsListFields: {
            /** @description The most items over all pages. By default, all. */
            limit?: number;
            name?: string;
            url?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsBatchFields: components["schemas"]["EndpointBatchInput"] & {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsReadFields: {
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsUpdateFields: components["schemas"]["EndpointPatch"] & {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsDeleteFields: {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsPauseFields: {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsResumeFields: {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsProbeFields: {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsClaimFields: components["schemas"]["ClaimInput"] & {
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsRotateSecretFields: components["schemas"]["RotationInput"] & {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        AlertsReadFields: {
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        AlertsConfigureFields: components["schemas"]["AlertsInput"] & {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        ProjectsCreateFields: components["schemas"]["ProjectInput"] & {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        ProjectsListFields: {
            /** @description The most items over all pages. By default, all. */
            limit?: number;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        ProjectsReadFields: {
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        ProjectsDeleteFields: {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        KeysCreateFields: components["schemas"]["KeyInput"] & {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        KeysListFields: {
            /** @description The most items over all pages. By default, all. */
            limit?: number;
            /** @description A project's id or name. */
            project?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        KeysRevokeFields: {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        TzdataStatusFields: {
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        TzdataZonesFields: {
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        TzdataTimingsFields: {
            /** @description The most items over all pages. By default, all. */
            limit?: number;
            /** @example Europe/London */
            timeZone?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        BackupsStatusFields: {
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        BackupsReleaseFields: {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        ClockReadFields: {
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        ClockAdvanceFields: components["schemas"]["AdvanceInput"] & {
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        AttemptsReportFields: components["schemas"]["ReportInput"] & {
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type AdvanceInput = components["schemas"]["AdvanceInput"];
export type Alert = components["schemas"]["Alert"];
export type AlertData = components["schemas"]["AlertData"];
export type AlertsAnswer = components["schemas"]["AlertsAnswer"];
export type AlertsInput = components["schemas"]["AlertsInput"];
export type AttemptDocument = components["schemas"]["AttemptDocument"];
export type BatchAnswer = components["schemas"]["BatchAnswer"];
export type BatchInput = components["schemas"]["BatchInput"];
export type BatchResult = components["schemas"]["BatchResult"];
export type BucketDocument = components["schemas"]["BucketDocument"];
export type BulkAnswer = components["schemas"]["BulkAnswer"];
export type BulkReplayInput = components["schemas"]["BulkReplayInput"];
export type BulkSchedulesAnswer = components["schemas"]["BulkSchedulesAnswer"];
export type BulkSchedulesInput = components["schemas"]["BulkSchedulesInput"];
export type CancelAnswer = components["schemas"]["CancelAnswer"];
export type CircuitDocument = components["schemas"]["CircuitDocument"];
export type ClaimAnswer = components["schemas"]["ClaimAnswer"];
export type ClaimInput = components["schemas"]["ClaimInput"];
export type ClockAnswer = components["schemas"]["ClockAnswer"];
export type CreateAnswer = components["schemas"]["CreateAnswer"];
export type DeliveryDocument = components["schemas"]["DeliveryDocument"];
export type DeliveryInput = components["schemas"]["DeliveryInput"];
export type DeliveryPatch = components["schemas"]["DeliveryPatch"];
export type EndpointAnswer = components["schemas"]["EndpointAnswer"];
export type EndpointBatchAnswer = components["schemas"]["EndpointBatchAnswer"];
export type EndpointBatchInput = components["schemas"]["EndpointBatchInput"];
export type EndpointDocument = components["schemas"]["EndpointDocument"];
export type EndpointForecast = components["schemas"]["EndpointForecast"];
export type EndpointInput = components["schemas"]["EndpointInput"];
export type EndpointPatch = components["schemas"]["EndpointPatch"];
export type EndpointResult = components["schemas"]["EndpointResult"];
export type Envelope = components["schemas"]["Envelope"];
export type EnvelopeOccurrence = components["schemas"]["EnvelopeOccurrence"];
export type EnvelopeSchedule = components["schemas"]["EnvelopeSchedule"];
export type EventDocument = components["schemas"]["EventDocument"];
export type FieldErrorDocument = components["schemas"]["FieldErrorDocument"];
export type ForecastAnswer = components["schemas"]["ForecastAnswer"];
export type InFlightAnswer = components["schemas"]["InFlightAnswer"];
export type KeyAnswer = components["schemas"]["KeyAnswer"];
export type KeyDocument = components["schemas"]["KeyDocument"];
export type KeyInput = components["schemas"]["KeyInput"];
export type LatenessDocument = components["schemas"]["LatenessDocument"];
export type LatenessInput = components["schemas"]["LatenessInput"];
export type LatenessPatch = components["schemas"]["LatenessPatch"];
export type NamedSchedule = components["schemas"]["NamedSchedule"];
export type NewEndpointAnswer = components["schemas"]["NewEndpointAnswer"];
export type NewKeyAnswer = components["schemas"]["NewKeyAnswer"];
export type OccurrenceAnswer = components["schemas"]["OccurrenceAnswer"];
export type OccurrenceDocument = components["schemas"]["OccurrenceDocument"];
export type OpenAttemptDocument = components["schemas"]["OpenAttemptDocument"];
export type Page_AttemptDocument_ = components["schemas"]["Page_AttemptDocument_"];
export type Page_EndpointDocument_ = components["schemas"]["Page_EndpointDocument_"];
export type Page_EventDocument_ = components["schemas"]["Page_EventDocument_"];
export type Page_KeyDocument_ = components["schemas"]["Page_KeyDocument_"];
export type Page_OccurrenceDocument_ = components["schemas"]["Page_OccurrenceDocument_"];
export type Page_ProjectDocument_ = components["schemas"]["Page_ProjectDocument_"];
export type Page_ScheduleDocument_ = components["schemas"]["Page_ScheduleDocument_"];
export type Page_TimingGroupDocument_ = components["schemas"]["Page_TimingGroupDocument_"];
export type PeakDocument = components["schemas"]["PeakDocument"];
export type PendingZoneDocument = components["schemas"]["PendingZoneDocument"];
export type PreviewAnswer = components["schemas"]["PreviewAnswer"];
export type PreviewInput = components["schemas"]["PreviewInput"];
export type PreviewTimeDocument = components["schemas"]["PreviewTimeDocument"];
export type Problem = components["schemas"]["Problem"];
export type ProjectAnswer = components["schemas"]["ProjectAnswer"];
export type ProjectDocument = components["schemas"]["ProjectDocument"];
export type ProjectInput = components["schemas"]["ProjectInput"];
export type PulledCall = components["schemas"]["PulledCall"];
export type PutAnswer = components["schemas"]["PutAnswer"];
export type RecurrenceDocument = components["schemas"]["RecurrenceDocument"];
export type ReleaseAnswer = components["schemas"]["ReleaseAnswer"];
export type ReportAnswer = components["schemas"]["ReportAnswer"];
export type ReportInput = components["schemas"]["ReportInput"];
export type RestoreStatus = components["schemas"]["RestoreStatus"];
export type RetryDocument = components["schemas"]["RetryDocument"];
export type RetryInput = components["schemas"]["RetryInput"];
export type RetryPatch = components["schemas"]["RetryPatch"];
export type RotationInput = components["schemas"]["RotationInput"];
export type ScheduleAnswer = components["schemas"]["ScheduleAnswer"];
export type ScheduleDocument = components["schemas"]["ScheduleDocument"];
export type ScheduleInput = components["schemas"]["ScheduleInput"];
export type ScheduleNameDocument = components["schemas"]["ScheduleNameDocument"];
export type SchedulePatch = components["schemas"]["SchedulePatch"];
export type SecretAnswer = components["schemas"]["SecretAnswer"];
export type TimingGroupDocument = components["schemas"]["TimingGroupDocument"];
export type TzdataStatusAnswer = components["schemas"]["TzdataStatusAnswer"];
export type UnstartedRunDocument = components["schemas"]["UnstartedRunDocument"];
export type UpcomingAnswer = components["schemas"]["UpcomingAnswer"];
export type UpcomingDocument = components["schemas"]["UpcomingDocument"];
export type UpdatedEndpointAnswer = components["schemas"]["UpdatedEndpointAnswer"];
export type WarningDocument = components["schemas"]["WarningDocument"];
export type ZoneRulesAnswer = components["schemas"]["ZoneRulesAnswer"];
export type ZoneRulesDocument = components["schemas"]["ZoneRulesDocument"];
export type SchedulesCreateFields = components["schemas"]["SchedulesCreateFields"];
export type SchedulesListFields = components["schemas"]["SchedulesListFields"];
export type SchedulesReadFields = components["schemas"]["SchedulesReadFields"];
export type SchedulesReplaceFields = components["schemas"]["SchedulesReplaceFields"];
export type SchedulesUpdateFields = components["schemas"]["SchedulesUpdateFields"];
export type SchedulesDeleteFields = components["schemas"]["SchedulesDeleteFields"];
export type SchedulesUpcomingFields = components["schemas"]["SchedulesUpcomingFields"];
export type SchedulesPauseFields = components["schemas"]["SchedulesPauseFields"];
export type SchedulesResumeFields = components["schemas"]["SchedulesResumeFields"];
export type SchedulesCancelFields = components["schemas"]["SchedulesCancelFields"];
export type SchedulesTriggerFields = components["schemas"]["SchedulesTriggerFields"];
export type SchedulesBatchFields = components["schemas"]["SchedulesBatchFields"];
export type SchedulesBulkFields = components["schemas"]["SchedulesBulkFields"];
export type SchedulesPreviewFields = components["schemas"]["SchedulesPreviewFields"];
export type OccurrencesListFields = components["schemas"]["OccurrencesListFields"];
export type OccurrencesReadFields = components["schemas"]["OccurrencesReadFields"];
export type OccurrencesAttemptsFields = components["schemas"]["OccurrencesAttemptsFields"];
export type OccurrencesReplayFields = components["schemas"]["OccurrencesReplayFields"];
export type OccurrencesBulkReplayFields = components["schemas"]["OccurrencesBulkReplayFields"];
export type EventsListFields = components["schemas"]["EventsListFields"];
export type ForecastReadFields = components["schemas"]["ForecastReadFields"];
export type EndpointsCreateFields = components["schemas"]["EndpointsCreateFields"];
export type EndpointsListFields = components["schemas"]["EndpointsListFields"];
export type EndpointsBatchFields = components["schemas"]["EndpointsBatchFields"];
export type EndpointsReadFields = components["schemas"]["EndpointsReadFields"];
export type EndpointsUpdateFields = components["schemas"]["EndpointsUpdateFields"];
export type EndpointsDeleteFields = components["schemas"]["EndpointsDeleteFields"];
export type EndpointsPauseFields = components["schemas"]["EndpointsPauseFields"];
export type EndpointsResumeFields = components["schemas"]["EndpointsResumeFields"];
export type EndpointsProbeFields = components["schemas"]["EndpointsProbeFields"];
export type EndpointsClaimFields = components["schemas"]["EndpointsClaimFields"];
export type EndpointsRotateSecretFields = components["schemas"]["EndpointsRotateSecretFields"];
export type AlertsReadFields = components["schemas"]["AlertsReadFields"];
export type AlertsConfigureFields = components["schemas"]["AlertsConfigureFields"];
export type ProjectsCreateFields = components["schemas"]["ProjectsCreateFields"];
export type ProjectsListFields = components["schemas"]["ProjectsListFields"];
export type ProjectsReadFields = components["schemas"]["ProjectsReadFields"];
export type ProjectsDeleteFields = components["schemas"]["ProjectsDeleteFields"];
export type KeysCreateFields = components["schemas"]["KeysCreateFields"];
export type KeysListFields = components["schemas"]["KeysListFields"];
export type KeysRevokeFields = components["schemas"]["KeysRevokeFields"];
export type TzdataStatusFields = components["schemas"]["TzdataStatusFields"];
export type TzdataZonesFields = components["schemas"]["TzdataZonesFields"];
export type TzdataTimingsFields = components["schemas"]["TzdataTimingsFields"];
export type BackupsStatusFields = components["schemas"]["BackupsStatusFields"];
export type BackupsReleaseFields = components["schemas"]["BackupsReleaseFields"];
export type ClockReadFields = components["schemas"]["ClockReadFields"];
export type ClockAdvanceFields = components["schemas"]["ClockAdvanceFields"];
export type AttemptsReportFields = components["schemas"]["AttemptsReportFields"];
