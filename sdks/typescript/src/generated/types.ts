// Written by `make generate`. Do not edit.

export interface components {
    schemas: {
        /**
         * ActorDocument
         * @description `id` and `name` are the key's.
         */
        ActorDocument: {
            /** @enum {string} */
            type: "key" | "dashboard" | "system";
            id: string | null;
            name: string | null;
        };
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
            type: "alert.occurrence.failed" | "alert.occurrence.skipped" | "alert.schedule.disabled_invalid" | "alert.endpoint.down" | "alert.endpoint.recovered" | "alert.destination.failed" | "alert.test";
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            timestamp: string;
            data: components["schemas"]["AlertData"];
        };
        /** AlertCauseDocument */
        AlertCauseDocument: {
            detail: string;
            count: number;
        };
        /** AlertData */
        AlertData: {
            causes: components["schemas"]["AlertCauseDocument"][];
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
        /** AuthDocument */
        AuthDocument: {
            tokenUrl: string;
            clientId: string;
            scope: string | null;
            audience: string | null;
        };
        /**
         * AuthInput
         * @description OAuth 2.0 client credentials.
         */
        AuthInput: {
            tokenUrl: string;
            clientId: string;
            /** @description It never reads back. A patch that keeps `tokenUrl` may leave it out, to keep it too. */
            clientSecret?: string | null;
            scope?: string | null;
            audience?: string | null;
        };
        /** BackfillAnswer */
        BackfillAnswer: {
            count: number;
            times: string[];
            dryRun: boolean;
        };
        /**
         * BackfillInput
         * @example {
         *       "from": "2026-12-28T00:00:00Z",
         *       "to": "2026-12-31T00:00:00Z"
         *     }
         */
        BackfillInput: {
            /**
             * @description Inclusive, and no older than retention.
             * @example 2027-07-28T15:00:00Z
             */
            from: string | Date;
            /**
             * @description Inclusive, and past.
             * @example 2027-07-28T15:00:00Z
             */
            to: string | Date;
            /** @description By default `false`. */
            dryRun?: boolean;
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
                schedule?: components["schemas"]["PutInput"] | null;
                ifMatch?: string | null;
                /** @description A write at or below the highest version seen for the key changes nothing. */
                version?: number | null;
                /** @description For `pause`: when it resumes by itself. */
                until?: (string | Date) | null;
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
            schedule?: components["schemas"]["ScheduleDocument"] | null;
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
        /**
         * BulkOccurrencesAnswer
         * @description Of `count`, `ambiguous` may have been acted on, and `ofPausedSchedules` belong to paused schedules.
         */
        BulkOccurrencesAnswer: {
            count: number;
            dryRun: boolean;
            ambiguous: number;
            ofPausedSchedules: number;
            asOf: string;
        };
        /**
         * BulkOccurrencesInput
         * @example {
         *       "dryRun": true,
         *       "from": "2027-03-29T00:00:00Z",
         *       "owed": true
         *     }
         */
        BulkOccurrencesInput: {
            /** @description True takes all that is owed, skipped runs too. */
            owed?: boolean | null;
            /** @description By default, and without `owed`, `terminal_failed` and `ambiguous`. */
            state?: ("terminal_failed" | "ambiguous" | "skipped_stale" | "skipped_overlap" | "succeeded")[];
            /** @description A schedule's id or key. */
            schedule?: string | null;
            endpoint?: string | null;
            /** @description Of the schedule, as `name=value`; all must match. */
            label?: string[];
            scheduleStatus?: ("active" | "paused" | "cancelled" | "completed" | "disabled_invalid")[];
            keyPrefix?: string | null;
            /** @description The earliest `plannedFor`, inclusive. */
            from?: (string | Date) | null;
            /** @description The latest `plannedFor`, inclusive. */
            to?: (string | Date) | null;
            settledSince?: (string | Date) | null;
            /** @description From a dry run's answer. It leaves out what has become owed since. */
            asOf?: string | null;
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
            action: "pause" | "resume" | "cancel" | "delete";
            /** @description `name=value`; all must match. */
            label?: string[];
            endpoint?: string | null;
            keyPrefix?: string | null;
            /** @description For `pause`: when they resume by themselves. */
            until?: (string | Date) | null;
            /** @description By default `false`. */
            dryRun?: boolean;
        };
        /** CalendarAnswer */
        CalendarAnswer: {
            calendar: components["schemas"]["duebell__service__calendars__calendars__CalendarDocument"];
        };
        /** CalendarPatch */
        CalendarPatch: {
            /** @description The name of one of the project's calendars. */
            name?: string | null;
            /** @description Drop the run, or move it to the next or previous open date. By default skip. */
            onClosed?: ("skip" | "next" | "previous") | null;
            /** @description Then move the run by this many open dates. */
            offset?: number | null;
        };
        /** CalendarTiming */
        CalendarTiming: {
            /** @description The name of one of the project's calendars. */
            name?: string | null;
            /** @description Drop the run, or move it to the next or previous open date. By default skip. */
            onClosed?: ("skip" | "next" | "previous") | null;
            /** @description Then move the run by this many open dates. */
            offset?: number | null;
        };
        /** CertificateDocument */
        CertificateDocument: {
            subject: string;
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            expiresAt: string;
        };
        /**
         * CertificateInput
         * @description Both in PEM. The key never reads back.
         */
        CertificateInput: {
            certificate: string;
            privateKey: string;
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
        /** CountsAnswer */
        CountsAnswer: {
            /** @description As listed by `owed=true`: the sum of the next two. */
            owed: number;
            owedFailed: number;
            owedSkipped: number;
            /** @description As listed by `state=retry_wait`. */
            retrying: number;
            /** @description As listed by `overdue=true`. */
            overdue: number;
            /** @description Counting stopped early, so some figure may be higher. */
            capped: boolean;
        };
        /** CreateAnswer */
        CreateAnswer: {
            schedule: components["schemas"]["ScheduleDocument"];
            occurrence: components["schemas"]["OccurrenceDocument"] | null;
            warnings: components["schemas"]["WarningDocument"][];
            secret?: string;
            upcoming?: components["schemas"]["UpcomingDocument"][];
        };
        /** CycleDocument */
        CycleDocument: {
            /** @description Run only on every Nth local day. */
            days: number | null;
            /** @description Run only in every Nth week, from Monday. */
            weeks: number | null;
            /** @description Run only in every Nth month. */
            months: number | null;
        };
        /** CycleInput */
        CycleInput: {
            /** @description Run only on every Nth local day. */
            days?: number | null;
            /** @description Run only in every Nth week, from Monday. */
            weeks?: number | null;
            /** @description Run only in every Nth month. */
            months?: number | null;
        };
        /** CyclePatch */
        CyclePatch: {
            /** @description Run only on every Nth local day. */
            days?: number | null;
            /** @description Run only in every Nth week, from Monday. */
            weeks?: number | null;
            /** @description Run only in every Nth month. */
            months?: number | null;
        };
        /** CycleTiming */
        CycleTiming: {
            /** @description Run only on every Nth local day. */
            days?: number | null;
            /** @description Run only in every Nth week, from Monday. */
            weeks?: number | null;
            /** @description Run only in every Nth month. */
            months?: number | null;
        };
        /** DayDocument */
        DayDocument: {
            date: string;
            calls: number;
            failedCalls: number;
        };
        /** DefaultAnswer */
        DefaultAnswer: {
            endpoint: string | null;
        };
        /**
         * DefaultInput
         * @example {
         *       "endpoint": null
         *     }
         */
        DefaultInput: {
            /** @description An endpoint's name or id, or null to turn these alerts off. */
            endpoint: string | null;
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
        /** DestinationAnswer */
        DestinationAnswer: {
            alert: components["schemas"]["DestinationDocument"];
        };
        /**
         * DestinationDocument
         * @description `url` is only the origin of a Slack webhook.
         */
        DestinationDocument: {
            name: string;
            /** @enum {string} */
            format: "json" | "slack" | "email";
            endpoint: string | null;
            url: string | null;
            to: string[];
            label: string[];
            lastDelivery: components["schemas"]["duebell__service__alerts__destinations__DeliveryDocument"] | null;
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
         * DestinationInput
         * @example {
         *       "format": "email",
         *       "to": [
         *         "oncall@example.com"
         *       ]
         *     }
         */
        DestinationInput: {
            /**
             * @description By default `"json"`.
             * @enum {string}
             */
            format?: "json" | "slack" | "email";
            /** @description For `json`: an endpoint's name or id. */
            endpoint?: string | null;
            /** @description For `slack`: its webhook, which never reads back. Leave it out to keep the stored one. */
            url?: string | null;
            /** @description For `email`. */
            to?: string[] | null;
            /** @description Only of schedules that have each `name=value`. */
            label?: string[];
        };
        /** DestinationsAnswer */
        DestinationsAnswer: {
            alerts: components["schemas"]["DestinationDocument"][];
        };
        /**
         * DroppedDocument
         * @description The first match on a date that its calendar has closed.
         */
        DroppedDocument: {
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            at: string;
            local: string;
            holiday: string | null;
        };
        /**
         * EncryptionAnswer
         * @description Keys are named by their fingerprints. `unused` are this node's keys that nothing is stored under.
         */
        EncryptionAnswer: {
            writesWith: string | null;
            inUse: string[];
            unused: string[];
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
            auth: components["schemas"]["AuthDocument"] | null;
            clientCertificate: components["schemas"]["CertificateDocument"] | null;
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
            firstTooLateAt: string | null;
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
            auth?: components["schemas"]["AuthInput"] | null;
            clientCertificate?: components["schemas"]["CertificateInput"] | null;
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
            auth?: components["schemas"]["AuthInput"] | null;
            clientCertificate?: components["schemas"]["CertificateInput"] | null;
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
            /** @enum {string} */
            origin: "schedule" | "trigger" | "replay";
            timeZone?: string;
            localTime?: string;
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
            type: "schedule.created" | "schedule.replaced" | "schedule.paused" | "schedule.resumed" | "schedule.cancelled" | "schedule.deleted" | "schedule.triggered" | "schedule.skipped" | "schedule.unskipped" | "schedule.backfilled" | "schedule.replanned" | "schedule.disabled_invalid" | "schedule.calendar_outrun" | "occurrence.replayed" | "occurrence.dismissed" | "endpoint.created" | "endpoint.updated" | "endpoint.paused" | "endpoint.resumed" | "endpoint.secret_rotated" | "endpoint.deleted" | "endpoint.down" | "endpoint.recovered" | "endpoint.damaged" | "calendar.created" | "calendar.updated" | "calendar.deleted" | "alert.created" | "alert.updated" | "alert.deleted" | "key.created" | "key.revoked" | "project.created" | "project.updated" | "project.deleted";
            /** @description Null in events that 0.1.0 recorded. */
            actor: components["schemas"]["ActorDocument"] | null;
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
        /** Explanation */
        Explanation: {
            /** @enum {string} */
            code: "ran" | "failed" | "ambiguous" | "running" | "waiting" | "planned" | "skipped_late" | "skipped_overlap" | "skipped_on_request" | "expired" | "replaced" | "moved" | "passed_over" | "paused" | "cancelled" | "disabled" | "closed_date" | "out_of_bounds" | "already_ran" | "before_creation" | "not_a_time" | "older_than_retention" | "unknown";
            detail: string;
            /**
             * Format: date-time
             * @description The time that is explained.
             * @example 2027-03-29T08:00:00.000Z
             */
            plannedFor: string;
            occurrence: components["schemas"]["OccurrenceDocument"] | null;
            event: components["schemas"]["EventDocument"] | null;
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
        /** HolidayDocument */
        HolidayDocument: {
            /** Format: date */
            date: string;
            name: string;
        };
        /** HolidaysDocument */
        HolidaysDocument: {
            country: string | null;
            subdivision: string | null;
            market: string | null;
            version: string;
            knownThrough: string | null;
            dates: components["schemas"]["HolidayDocument"][];
        };
        /** HolidaysInput */
        HolidaysInput: {
            /** @example GB */
            country?: string | null;
            /** @example ENG */
            subdivision?: string | null;
            /** @example NYSE */
            market?: string | null;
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
            expiresAt: string | null;
            keyPrefix: string | null;
            lastUsedAt: string | null;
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
            /** @description A project's id or name. By default, the one acted in. */
            project?: string | null;
            expiresAt?: (string | Date) | null;
            /** @description It sees only the schedules whose key begins with this. */
            keyPrefix?: string | null;
            scopes?: ("schedules:read" | "schedules:write" | "endpoints:read" | "endpoints:write" | "endpoints:claim")[];
            /** @description In place of scopes: it reads all projects' `/metrics`, and no more. By default `false`. */
            metrics?: boolean;
            description?: string | null;
            /** @description With `endpoints:claim` alone: the one endpoint it claims from. */
            endpoint?: string | null;
        };
        /** LastRunDocument */
        LastRunDocument: {
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            plannedFor: string;
            /** @enum {string} */
            state: "planned" | "due" | "dispatching" | "retry_wait" | "succeeded" | "terminal_failed" | "ambiguous" | "skipped_stale" | "skipped_overlap" | "cancelled";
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
        /** LimitsDocument */
        LimitsDocument: {
            maxSchedules: number | null;
            maxEndpoints: number | null;
            maxCallsPerSecond: number | null;
            maxConcurrency: number | null;
        };
        /** LimitsInput */
        LimitsInput: {
            /** @description Of those that are neither cancelled nor completed. */
            maxSchedules?: number | null;
            maxEndpoints?: number | null;
            maxCallsPerSecond?: number | null;
            maxConcurrency?: number | null;
        };
        /** MeAnswer */
        MeAnswer: {
            key: components["schemas"]["KeyDocument"];
            project: components["schemas"]["ProjectDocument"];
        };
        /**
         * MoveDocument
         * @description Of a schedule's next run. Null is no run.
         */
        MoveDocument: {
            schedule: string;
            key: string | null;
            oldPlannedFor: string | null;
            newPlannedFor: string | null;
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
            reason: ("late" | "replaced" | "cancelled" | "paused" | "moved" | "disabled" | "skipped" | "expired") | null;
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
            replayOf: string | null;
            heldBy: ("endpoint_paused" | "endpoint_down" | "endpoint_limit" | "previous_run" | "project_limit" | "project_suspended" | "no_worker" | "server") | null;
            /** @description Why it was too late to start. */
            lateRule: ("next_time_came" | "too_late" | "earlier_waiting") | null;
            /** @description The times passed over up to `missedThrough`. */
            missedCount: number | null;
            owed: boolean;
            dismissedAt: string | null;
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
        Page_CalendarDocument_: {
            items: components["schemas"]["duebell__service__calendars__calendars__CalendarDocument"][];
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
        /** Page */
        Page_UsageDocument_: {
            items: components["schemas"]["UsageDocument"][];
            nextCursor: string | null;
        };
        /**
         * PauseInput
         * @example {
         *       "until": null
         *     }
         */
        PauseInput: {
            /** @description It resumes by itself, at its first time from then. */
            until?: (string | Date) | null;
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
            dropped: components["schemas"]["DroppedDocument"][];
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
            /** @description No attempt starts after this: no late run, retry or replay. */
            expiresAt?: (string | Date) | null;
            /** @description 2 adds L, W and # to the day fields. By default 1. */
            cronVersion?: number | null;
            /** @description Run only in every Nth day, week or month, counted from startsAt. Give one of the three. */
            cycle?: components["schemas"]["CycleTiming"] | null;
            /** @description Keep runs off the dates on which a business calendar is closed. */
            calendar?: components["schemas"]["CalendarTiming"] | null;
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
            /** @description The date that a calendar moved it from. */
            movedFrom: string | null;
            holiday: string | null;
        };
        /** Problem */
        Problem: {
            type: string;
            title: string;
            status: number;
            code: ("invalid_request" | "unauthenticated" | "forbidden" | "quota_exceeded" | "not_found" | "method_not_allowed" | "state_conflict" | "revision_mismatch" | "too_large" | "idempotency_mismatch" | "rate_limited" | "unavailable") | "internal_error";
            detail: string;
            errors?: components["schemas"]["FieldErrorDocument"][];
        };
        /** ProjectAnswer */
        ProjectAnswer: {
            project: components["schemas"]["ProjectDocument"];
        };
        /** ProjectDocument */
        ProjectDocument: {
            limits: components["schemas"]["LimitsDocument"];
            suspended: boolean;
            allowedDestinations: string[] | null;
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
        /**
         * ProjectPatch
         * @description A field left out stays as it is, and null removes it.
         * @example {
         *       "limits": {
         *         "maxSchedules": 10000
         *       }
         *     }
         */
        ProjectPatch: {
            limits?: components["schemas"]["LimitsInput"] | null;
            /** @description Its calls are held, and its keys only read. */
            suspended?: boolean | null;
            /** @description The private networks that it may call, in place of the server's. */
            allowedDestinations?: string[] | null;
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
        /**
         * PutCalendarAnswer
         * @description Only a dry run has `moveCount`, and the first 1,000 `moves`.
         */
        PutCalendarAnswer: {
            calendar: components["schemas"]["duebell__service__calendars__calendars__CalendarDocument"];
            /** @enum {string} */
            result: "created" | "replaced" | "unchanged";
            warnings: components["schemas"]["WarningDocument"][];
            moveCount?: number;
            moves?: components["schemas"]["MoveDocument"][];
        };
        /**
         * PutInput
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
        PutInput: {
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
            /** @description No attempt starts after this: no late run, retry or replay. */
            expiresAt?: (string | Date) | null;
            /** @description 2 adds L, W and # to the day fields. By default 1. */
            cronVersion?: number | null;
            /** @description Run only in every Nth day, week or month, counted from startsAt. Give one of the three. */
            cycle?: components["schemas"]["CycleInput"] | null;
            /** @description Keep runs off the dates on which a business calendar is closed. */
            calendar?: components["schemas"]["duebell__definition__models__CalendarInput"] | null;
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
            /** @description Run each local date once, through any edit of time or zone. */
            oncePerDay?: boolean | null;
            /** @description What happens to a run that cannot start on time. */
            lateness?: components["schemas"]["LatenessInput"] | null;
            /** @description How the call is made. */
            delivery?: components["schemas"]["DeliveryInput"] | null;
            /** @description How a failed call is repeated. */
            retry?: components["schemas"]["RetryInput"] | null;
            /** @description What to send: any JSON value, up to 65,536 bytes and 64 levels deep. */
            data?: unknown;
            /** @description A write at or below the highest version seen for the key changes nothing. */
            version?: number | null;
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
        /**
         * ReplayInput
         * @example {
         *       "ifOwed": false
         *     }
         */
        ReplayInput: {
            /** @description Refuse unless it is owed, so that a repeat cannot run it twice. By default `false`. */
            ifOwed?: boolean;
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
            /** @description No attempt starts after this: no late run, retry or replay. */
            expiresAt: string | null;
            /** @description 2 adds L, W and # to the day fields. */
            cronVersion: number;
            cycle: components["schemas"]["CycleDocument"];
            calendar: components["schemas"]["duebell__service__answers__documents__CalendarDocument"];
            /** @description Run each local date once, through any edit of time or zone. */
            oncePerDay: boolean;
            /** @description Delay every run by one fixed offset of up to this. */
            spreadSeconds: number;
            lateness: components["schemas"]["LatenessDocument"];
            delivery: components["schemas"]["duebell__service__answers__documents__DeliveryDocument"];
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
            lastRun: components["schemas"]["LastRunDocument"] | null;
            pausedUntil: string | null;
            /** @description Who paused, cancelled or disabled it. */
            stopped: components["schemas"]["StopDocument"] | null;
            skips: string[];
            version: number | null;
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
            /** @description No attempt starts after this: no late run, retry or replay. */
            expiresAt?: (string | Date) | null;
            /** @description 2 adds L, W and # to the day fields. By default 1. */
            cronVersion?: number | null;
            /** @description Run only in every Nth day, week or month, counted from startsAt. Give one of the three. */
            cycle?: components["schemas"]["CycleInput"] | null;
            /** @description Keep runs off the dates on which a business calendar is closed. */
            calendar?: components["schemas"]["duebell__definition__models__CalendarInput"] | null;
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
            /** @description Run each local date once, through any edit of time or zone. */
            oncePerDay?: boolean | null;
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
            /** @description No attempt starts after this: no late run, retry or replay. */
            expiresAt?: (string | Date) | null;
            /** @description 2 adds L, W and # to the day fields. By default 1. */
            cronVersion?: number | null;
            /** @description Run only in every Nth day, week or month, counted from startsAt. Give one of the three. */
            cycle?: components["schemas"]["CyclePatch"] | null;
            /** @description Keep runs off the dates on which a business calendar is closed. */
            calendar?: components["schemas"]["CalendarPatch"] | null;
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
            /** @description Run each local date once, through any edit of time or zone. */
            oncePerDay?: boolean | null;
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
        /**
         * SkipInput
         * @example {
         *       "plannedFor": null
         *     }
         */
        SkipInput: {
            /** @description By default, the next time. */
            plannedFor?: (string | Date) | null;
        };
        /** StopDocument */
        StopDocument: {
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            at: string;
            actor: components["schemas"]["ActorDocument"] | null;
        };
        /**
         * TimingCalendarDocument
         * @description Its dates are those within two years of now, with the holidays among the closed. Monday is 0.
         */
        TimingCalendarDocument: {
            weekend: number[];
            closed: string[];
            open: string[];
            /** @enum {string} */
            onClosed: "skip" | "next" | "previous";
            offset: number;
        };
        /** TimingCycleDocument */
        TimingCycleDocument: {
            /** @enum {string} */
            unit: "days" | "weeks" | "months";
            length: number;
        };
        /** TimingGroupDocument */
        TimingGroupDocument: {
            cron: string | null;
            localTime: string | null;
            startsAt: string | null;
            endsAt: string | null;
            cycle: components["schemas"]["TimingCycleDocument"] | null;
            calendar: components["schemas"]["TimingCalendarDocument"] | null;
            timesLeft: number | null;
            paused: boolean;
            settingsReadable: boolean;
            unstarted: components["schemas"]["UnstartedRunDocument"][];
            schedules: number;
            example: components["schemas"]["ScheduleNameDocument"];
        };
        /**
         * TriggerInput
         * @description Each field holds for this run alone.
         * @example {
         *       "data": {
         *         "dryRun": true
         *       }
         *     }
         */
        TriggerInput: {
            plannedFor?: (string | Date) | null;
            data?: unknown;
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
            dropped: components["schemas"]["DroppedDocument"][];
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
            /** @description The date that a calendar moved it from. */
            movedFrom: string | null;
            holiday: string | null;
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
        /**
         * UsageDocument
         * @description `days` are by UTC, and end with today. `schedules` are those that count against `maxSchedules`.
         */
        UsageDocument: {
            project: components["schemas"]["ProjectDocument"];
            schedules: number;
            endpoints: number;
            openCalls: number;
            overdue: number;
            days: components["schemas"]["DayDocument"][];
        };
        /**
         * VersionInput
         * @example {
         *       "version": null
         *     }
         */
        VersionInput: {
            /** @description A write at or below the highest version seen for the key changes nothing. */
            version?: number | null;
        };
        /** VersionedCancel */
        VersionedCancel: {
            inFlight: string[];
            schedule: components["schemas"]["ScheduleDocument"] | null;
            occurrence: components["schemas"]["OccurrenceDocument"] | null;
            warnings: components["schemas"]["WarningDocument"][];
            /** @enum {string} */
            result: "cancelled" | "unchanged";
        };
        /** VersionedDelete */
        VersionedDelete: {
            inFlight: string[];
            /** @enum {string} */
            result: "deleted" | "unchanged";
            warnings: components["schemas"]["WarningDocument"][];
        };
        /** VersionedPut */
        VersionedPut: {
            inFlight: string[];
            schedule: components["schemas"]["ScheduleDocument"] | null;
            occurrence: components["schemas"]["OccurrenceDocument"] | null;
            warnings: components["schemas"]["WarningDocument"][];
            /** @enum {string} */
            result: "created" | "replaced" | "unchanged";
            secret?: string;
            upcoming?: components["schemas"]["UpcomingDocument"][];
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
        /** CalendarInput */
        duebell__definition__models__CalendarInput: {
            /** @description The name of one of the project's calendars. */
            name?: string | null;
            /** @description Drop the run, or move it to the next or previous open date. By default skip. */
            onClosed?: ("skip" | "next" | "previous") | null;
            /** @description Then move the run by this many open dates. */
            offset?: number | null;
        };
        /** DeliveryDocument */
        duebell__service__alerts__destinations__DeliveryDocument: {
            /**
             * Format: date-time
             * @example 2027-03-29T08:00:00.000Z
             */
            at: string;
            /** @enum {string} */
            outcome: "succeeded" | "failed" | "ambiguous";
            detail: string | null;
            occurrence: string;
        };
        /** CalendarDocument */
        duebell__service__answers__documents__CalendarDocument: {
            /** @description The name of one of the project's calendars. */
            name: string | null;
            /**
             * @description Drop the run, or move it to the next or previous open date.
             * @enum {string}
             */
            onClosed: "skip" | "next" | "previous";
            /** @description Then move the run by this many open dates. */
            offset: number;
        };
        /** DeliveryDocument */
        duebell__service__answers__documents__DeliveryDocument: {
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
        /** CalendarDocument */
        duebell__service__calendars__calendars__CalendarDocument: {
            name: string;
            weekend: ("MON" | "TUE" | "WED" | "THU" | "FRI" | "SAT" | "SUN")[];
            closed: string[];
            open: string[];
            holidays: components["schemas"]["HolidaysDocument"] | null;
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
         * CalendarInput
         * @example {
         *       "closed": [
         *         "2027-12-24"
         *       ]
         *     }
         */
        duebell__service__calendars__inputs__CalendarInput: {
            /** @description By default SAT and SUN. */
            weekend?: ("MON" | "TUE" | "WED" | "THU" | "FRI" | "SAT" | "SUN")[] | null;
            closed?: string[] | null;
            /** @description These win over everything else. */
            open?: string[] | null;
            /** @description Expanded now, for this year and the next ten. */
            holidays?: components["schemas"]["HolidaysInput"] | null;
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
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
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
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesReadFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesReplaceFields: components["schemas"]["PutInput"] & {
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
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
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
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Go ahead only if the schedule still has this ETag. */
            ifMatch?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesDeleteFields: {
            /** @description A write at or below the highest version seen for the key changes nothing. */
            version?: number;
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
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
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesPauseFields: components["schemas"]["PauseInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Go ahead only if the schedule still has this ETag. */
            ifMatch?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesResumeFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Go ahead only if the schedule still has this ETag. */
            ifMatch?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesCancelFields: components["schemas"]["VersionInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Go ahead only if the schedule still has this ETag. */
            ifMatch?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesTriggerFields: components["schemas"]["TriggerInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Go ahead only if the schedule still has this ETag. */
            ifMatch?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesSkipFields: components["schemas"]["SkipInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Go ahead only if the schedule still has this ETag. */
            ifMatch?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesUnskipFields: components["schemas"]["SkipInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Go ahead only if the schedule still has this ETag. */
            ifMatch?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesBackfillFields: components["schemas"]["BackfillInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Go ahead only if the schedule still has this ETag. */
            ifMatch?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesExplainFields: {
            /**
             * @description A whole minute or second also finds a time within it.
             * @example 2027-07-28T15:00:00Z
             */
            at: string | Date;
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesBatchFields: components["schemas"]["BatchInput"] & {
            /** @description `definition` adds that field to each schedule. */
            include?: "definition"[];
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesBulkFields: components["schemas"]["BulkSchedulesInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        SchedulesPreviewFields: components["schemas"]["PreviewInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        OccurrencesListFields: {
            /** @description The most items over all pages. By default, all. */
            limit?: number;
            /** @description A schedule's id or key. */
            schedule?: string;
            endpoint?: string;
            /** @description Of the schedule, as `name=value`; all must match. */
            label?: string[];
            scheduleStatus?: ("active" | "paused" | "cancelled" | "completed" | "disabled_invalid")[];
            keyPrefix?: string;
            state?: ("planned" | "due" | "dispatching" | "retry_wait" | "succeeded" | "terminal_failed" | "ambiguous" | "skipped_stale" | "skipped_overlap" | "cancelled")[];
            owed?: boolean;
            /**
             * @description Only those that have waited five seconds for their first attempt.
             * @default false
             */
            overdue?: boolean;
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
            /**
             * @description Settled at or after this; if unsettled, due.
             * @example 2027-07-28T15:00:00Z
             */
            settledSince?: string | Date;
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        OccurrencesReadFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        OccurrencesAttemptsFields: {
            /** @description The most items over all pages. By default, all. */
            limit?: number;
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        OccurrencesReplayFields: components["schemas"]["ReplayInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        OccurrencesBulkReplayFields: components["schemas"]["BulkOccurrencesInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        OccurrencesDismissFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        OccurrencesBulkDismissFields: components["schemas"]["BulkOccurrencesInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        OccurrencesCountsFields: {
            /** @description A schedule's id or key. */
            schedule?: string;
            endpoint?: string;
            /** @description Of the schedule, as `name=value`; all must match. */
            label?: string[];
            scheduleStatus?: ("active" | "paused" | "cancelled" | "completed" | "disabled_invalid")[];
            keyPrefix?: string;
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        CalendarsPutFields: components["schemas"]["duebell__service__calendars__inputs__CalendarInput"] & {
            /**
             * @description Give the real answer, and change nothing.
             * @default false
             */
            dryRun?: boolean;
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        CalendarsReadFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        CalendarsDeleteFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        CalendarsListFields: {
            /** @description The most items over all pages. By default, all. */
            limit?: number;
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        UsageReadFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        UsageListFields: {
            /** @description The most items over all pages. By default, all. */
            limit?: number;
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EventsListFields: {
            /** @description The most items over all pages. By default, all. */
            limit?: number;
            /** @description A schedule's id or key. */
            schedule?: string;
            type?: ("schedule.created" | "schedule.replaced" | "schedule.paused" | "schedule.resumed" | "schedule.cancelled" | "schedule.deleted" | "schedule.triggered" | "schedule.skipped" | "schedule.unskipped" | "schedule.backfilled" | "schedule.replanned" | "schedule.disabled_invalid" | "schedule.calendar_outrun" | "occurrence.replayed" | "occurrence.dismissed" | "endpoint.created" | "endpoint.updated" | "endpoint.paused" | "endpoint.resumed" | "endpoint.secret_rotated" | "endpoint.deleted" | "endpoint.down" | "endpoint.recovered" | "endpoint.damaged" | "calendar.created" | "calendar.updated" | "calendar.deleted" | "alert.created" | "alert.updated" | "alert.deleted" | "key.created" | "key.revoked" | "project.created" | "project.updated" | "project.deleted")[];
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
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
             * @description How many endpoints to list: those with runs too late first, then the busiest.
             * @default 20
             */
            limit?: number;
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsCreateFields: components["schemas"]["EndpointInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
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
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsBatchFields: components["schemas"]["EndpointBatchInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsReadFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsUpdateFields: components["schemas"]["EndpointPatch"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsDeleteFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsPauseFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsResumeFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsProbeFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsClaimFields: components["schemas"]["ClaimInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EndpointsRotateSecretFields: components["schemas"]["RotationInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        AlertsReadFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        AlertsConfigureFields: components["schemas"]["DefaultInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        DestinationsListFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        DestinationsPutFields: components["schemas"]["DestinationInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        DestinationsReadFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        DestinationsDeleteFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        DestinationsTestFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        ProjectsCreateFields: components["schemas"]["ProjectInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        ProjectsListFields: {
            /** @description The most items over all pages. By default, all. */
            limit?: number;
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        ProjectsReadFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        ProjectsUpdateFields: components["schemas"]["ProjectPatch"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        ProjectsDeleteFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        KeysCreateFields: components["schemas"]["KeyInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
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
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        KeysRevokeFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        KeysMeFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        TzdataStatusFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        TzdataZonesFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        TzdataTimingsFields: {
            /** @description The most items over all pages. By default, all. */
            limit?: number;
            /** @example Europe/London */
            timeZone: string;
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        BackupsStatusFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        BackupsReleaseFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EncryptionStatusFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        EncryptionRotateFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description For 24 hours, the same key and request take effect once and get the same answer. */
            idempotencyKey?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        ClockReadFields: {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
            /** @description Ends the request and its retries. */
            signal?: AbortSignal;
        };
        ClockAdvanceFields: components["schemas"]["AdvanceInput"] & {
            /** @description With the admin key: the id or name of a project to act in. */
            duebellProject?: string;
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
export type ActorDocument = components["schemas"]["ActorDocument"];
export type AdvanceInput = components["schemas"]["AdvanceInput"];
export type Alert = components["schemas"]["Alert"];
export type AlertCauseDocument = components["schemas"]["AlertCauseDocument"];
export type AlertData = components["schemas"]["AlertData"];
export type AttemptDocument = components["schemas"]["AttemptDocument"];
export type AuthDocument = components["schemas"]["AuthDocument"];
export type AuthInput = components["schemas"]["AuthInput"];
export type BackfillAnswer = components["schemas"]["BackfillAnswer"];
export type BackfillInput = components["schemas"]["BackfillInput"];
export type BatchAnswer = components["schemas"]["BatchAnswer"];
export type BatchInput = components["schemas"]["BatchInput"];
export type BatchResult = components["schemas"]["BatchResult"];
export type BucketDocument = components["schemas"]["BucketDocument"];
export type BulkOccurrencesAnswer = components["schemas"]["BulkOccurrencesAnswer"];
export type BulkOccurrencesInput = components["schemas"]["BulkOccurrencesInput"];
export type BulkSchedulesAnswer = components["schemas"]["BulkSchedulesAnswer"];
export type BulkSchedulesInput = components["schemas"]["BulkSchedulesInput"];
export type CalendarAnswer = components["schemas"]["CalendarAnswer"];
export type CalendarPatch = components["schemas"]["CalendarPatch"];
export type CalendarTiming = components["schemas"]["CalendarTiming"];
export type CertificateDocument = components["schemas"]["CertificateDocument"];
export type CertificateInput = components["schemas"]["CertificateInput"];
export type CircuitDocument = components["schemas"]["CircuitDocument"];
export type ClaimAnswer = components["schemas"]["ClaimAnswer"];
export type ClaimInput = components["schemas"]["ClaimInput"];
export type ClockAnswer = components["schemas"]["ClockAnswer"];
export type CountsAnswer = components["schemas"]["CountsAnswer"];
export type CreateAnswer = components["schemas"]["CreateAnswer"];
export type CycleDocument = components["schemas"]["CycleDocument"];
export type CycleInput = components["schemas"]["CycleInput"];
export type CyclePatch = components["schemas"]["CyclePatch"];
export type CycleTiming = components["schemas"]["CycleTiming"];
export type DayDocument = components["schemas"]["DayDocument"];
export type DefaultAnswer = components["schemas"]["DefaultAnswer"];
export type DefaultInput = components["schemas"]["DefaultInput"];
export type DeliveryInput = components["schemas"]["DeliveryInput"];
export type DeliveryPatch = components["schemas"]["DeliveryPatch"];
export type DestinationAnswer = components["schemas"]["DestinationAnswer"];
export type DestinationDocument = components["schemas"]["DestinationDocument"];
export type DestinationInput = components["schemas"]["DestinationInput"];
export type DestinationsAnswer = components["schemas"]["DestinationsAnswer"];
export type DroppedDocument = components["schemas"]["DroppedDocument"];
export type EncryptionAnswer = components["schemas"]["EncryptionAnswer"];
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
export type Explanation = components["schemas"]["Explanation"];
export type FieldErrorDocument = components["schemas"]["FieldErrorDocument"];
export type ForecastAnswer = components["schemas"]["ForecastAnswer"];
export type HolidayDocument = components["schemas"]["HolidayDocument"];
export type HolidaysDocument = components["schemas"]["HolidaysDocument"];
export type HolidaysInput = components["schemas"]["HolidaysInput"];
export type KeyAnswer = components["schemas"]["KeyAnswer"];
export type KeyDocument = components["schemas"]["KeyDocument"];
export type KeyInput = components["schemas"]["KeyInput"];
export type LastRunDocument = components["schemas"]["LastRunDocument"];
export type LatenessDocument = components["schemas"]["LatenessDocument"];
export type LatenessInput = components["schemas"]["LatenessInput"];
export type LatenessPatch = components["schemas"]["LatenessPatch"];
export type LimitsDocument = components["schemas"]["LimitsDocument"];
export type LimitsInput = components["schemas"]["LimitsInput"];
export type MeAnswer = components["schemas"]["MeAnswer"];
export type MoveDocument = components["schemas"]["MoveDocument"];
export type NamedSchedule = components["schemas"]["NamedSchedule"];
export type NewEndpointAnswer = components["schemas"]["NewEndpointAnswer"];
export type NewKeyAnswer = components["schemas"]["NewKeyAnswer"];
export type OccurrenceAnswer = components["schemas"]["OccurrenceAnswer"];
export type OccurrenceDocument = components["schemas"]["OccurrenceDocument"];
export type OpenAttemptDocument = components["schemas"]["OpenAttemptDocument"];
export type Page_AttemptDocument_ = components["schemas"]["Page_AttemptDocument_"];
export type Page_CalendarDocument_ = components["schemas"]["Page_CalendarDocument_"];
export type Page_EndpointDocument_ = components["schemas"]["Page_EndpointDocument_"];
export type Page_EventDocument_ = components["schemas"]["Page_EventDocument_"];
export type Page_KeyDocument_ = components["schemas"]["Page_KeyDocument_"];
export type Page_OccurrenceDocument_ = components["schemas"]["Page_OccurrenceDocument_"];
export type Page_ProjectDocument_ = components["schemas"]["Page_ProjectDocument_"];
export type Page_ScheduleDocument_ = components["schemas"]["Page_ScheduleDocument_"];
export type Page_TimingGroupDocument_ = components["schemas"]["Page_TimingGroupDocument_"];
export type Page_UsageDocument_ = components["schemas"]["Page_UsageDocument_"];
export type PauseInput = components["schemas"]["PauseInput"];
export type PeakDocument = components["schemas"]["PeakDocument"];
export type PendingZoneDocument = components["schemas"]["PendingZoneDocument"];
export type PreviewAnswer = components["schemas"]["PreviewAnswer"];
export type PreviewInput = components["schemas"]["PreviewInput"];
export type PreviewTimeDocument = components["schemas"]["PreviewTimeDocument"];
export type Problem = components["schemas"]["Problem"];
export type ProjectAnswer = components["schemas"]["ProjectAnswer"];
export type ProjectDocument = components["schemas"]["ProjectDocument"];
export type ProjectInput = components["schemas"]["ProjectInput"];
export type ProjectPatch = components["schemas"]["ProjectPatch"];
export type PulledCall = components["schemas"]["PulledCall"];
export type PutAnswer = components["schemas"]["PutAnswer"];
export type PutCalendarAnswer = components["schemas"]["PutCalendarAnswer"];
export type PutInput = components["schemas"]["PutInput"];
export type RecurrenceDocument = components["schemas"]["RecurrenceDocument"];
export type ReleaseAnswer = components["schemas"]["ReleaseAnswer"];
export type ReplayInput = components["schemas"]["ReplayInput"];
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
export type SkipInput = components["schemas"]["SkipInput"];
export type StopDocument = components["schemas"]["StopDocument"];
export type TimingCalendarDocument = components["schemas"]["TimingCalendarDocument"];
export type TimingCycleDocument = components["schemas"]["TimingCycleDocument"];
export type TimingGroupDocument = components["schemas"]["TimingGroupDocument"];
export type TriggerInput = components["schemas"]["TriggerInput"];
export type TzdataStatusAnswer = components["schemas"]["TzdataStatusAnswer"];
export type UnstartedRunDocument = components["schemas"]["UnstartedRunDocument"];
export type UpcomingAnswer = components["schemas"]["UpcomingAnswer"];
export type UpcomingDocument = components["schemas"]["UpcomingDocument"];
export type UpdatedEndpointAnswer = components["schemas"]["UpdatedEndpointAnswer"];
export type UsageDocument = components["schemas"]["UsageDocument"];
export type VersionInput = components["schemas"]["VersionInput"];
export type VersionedCancel = components["schemas"]["VersionedCancel"];
export type VersionedDelete = components["schemas"]["VersionedDelete"];
export type VersionedPut = components["schemas"]["VersionedPut"];
export type WarningDocument = components["schemas"]["WarningDocument"];
export type ZoneRulesAnswer = components["schemas"]["ZoneRulesAnswer"];
export type ZoneRulesDocument = components["schemas"]["ZoneRulesDocument"];
export type duebell__definition__models__CalendarInput = components["schemas"]["duebell__definition__models__CalendarInput"];
export type duebell__service__alerts__destinations__DeliveryDocument = components["schemas"]["duebell__service__alerts__destinations__DeliveryDocument"];
export type duebell__service__answers__documents__CalendarDocument = components["schemas"]["duebell__service__answers__documents__CalendarDocument"];
export type duebell__service__answers__documents__DeliveryDocument = components["schemas"]["duebell__service__answers__documents__DeliveryDocument"];
export type duebell__service__calendars__calendars__CalendarDocument = components["schemas"]["duebell__service__calendars__calendars__CalendarDocument"];
export type duebell__service__calendars__inputs__CalendarInput = components["schemas"]["duebell__service__calendars__inputs__CalendarInput"];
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
export type SchedulesSkipFields = components["schemas"]["SchedulesSkipFields"];
export type SchedulesUnskipFields = components["schemas"]["SchedulesUnskipFields"];
export type SchedulesBackfillFields = components["schemas"]["SchedulesBackfillFields"];
export type SchedulesExplainFields = components["schemas"]["SchedulesExplainFields"];
export type SchedulesBatchFields = components["schemas"]["SchedulesBatchFields"];
export type SchedulesBulkFields = components["schemas"]["SchedulesBulkFields"];
export type SchedulesPreviewFields = components["schemas"]["SchedulesPreviewFields"];
export type OccurrencesListFields = components["schemas"]["OccurrencesListFields"];
export type OccurrencesReadFields = components["schemas"]["OccurrencesReadFields"];
export type OccurrencesAttemptsFields = components["schemas"]["OccurrencesAttemptsFields"];
export type OccurrencesReplayFields = components["schemas"]["OccurrencesReplayFields"];
export type OccurrencesBulkReplayFields = components["schemas"]["OccurrencesBulkReplayFields"];
export type OccurrencesDismissFields = components["schemas"]["OccurrencesDismissFields"];
export type OccurrencesBulkDismissFields = components["schemas"]["OccurrencesBulkDismissFields"];
export type OccurrencesCountsFields = components["schemas"]["OccurrencesCountsFields"];
export type CalendarsPutFields = components["schemas"]["CalendarsPutFields"];
export type CalendarsReadFields = components["schemas"]["CalendarsReadFields"];
export type CalendarsDeleteFields = components["schemas"]["CalendarsDeleteFields"];
export type CalendarsListFields = components["schemas"]["CalendarsListFields"];
export type UsageReadFields = components["schemas"]["UsageReadFields"];
export type UsageListFields = components["schemas"]["UsageListFields"];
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
export type DestinationsListFields = components["schemas"]["DestinationsListFields"];
export type DestinationsPutFields = components["schemas"]["DestinationsPutFields"];
export type DestinationsReadFields = components["schemas"]["DestinationsReadFields"];
export type DestinationsDeleteFields = components["schemas"]["DestinationsDeleteFields"];
export type DestinationsTestFields = components["schemas"]["DestinationsTestFields"];
export type ProjectsCreateFields = components["schemas"]["ProjectsCreateFields"];
export type ProjectsListFields = components["schemas"]["ProjectsListFields"];
export type ProjectsReadFields = components["schemas"]["ProjectsReadFields"];
export type ProjectsUpdateFields = components["schemas"]["ProjectsUpdateFields"];
export type ProjectsDeleteFields = components["schemas"]["ProjectsDeleteFields"];
export type KeysCreateFields = components["schemas"]["KeysCreateFields"];
export type KeysListFields = components["schemas"]["KeysListFields"];
export type KeysRevokeFields = components["schemas"]["KeysRevokeFields"];
export type KeysMeFields = components["schemas"]["KeysMeFields"];
export type TzdataStatusFields = components["schemas"]["TzdataStatusFields"];
export type TzdataZonesFields = components["schemas"]["TzdataZonesFields"];
export type TzdataTimingsFields = components["schemas"]["TzdataTimingsFields"];
export type BackupsStatusFields = components["schemas"]["BackupsStatusFields"];
export type BackupsReleaseFields = components["schemas"]["BackupsReleaseFields"];
export type EncryptionStatusFields = components["schemas"]["EncryptionStatusFields"];
export type EncryptionRotateFields = components["schemas"]["EncryptionRotateFields"];
export type ClockReadFields = components["schemas"]["ClockReadFields"];
export type ClockAdvanceFields = components["schemas"]["ClockAdvanceFields"];
export type AttemptsReportFields = components["schemas"]["AttemptsReportFields"];
