"""The parts of a Kubernetes CronJob that bear on an import."""

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: object) -> object:
        return {k: v for k, v in fields.items() if v is not None} if isinstance(fields, dict) else fields


class KeyReference(_Part):
    name: str
    key: str


class ValueSource(_Part):
    secret_key_ref: KeyReference | None = None


class EnvVar(_Part):
    name: str
    value: str = ""
    value_from: ValueSource | None = None


class Reference(_Part):
    name: str = ""


class EnvSource(_Part):
    secret_ref: Reference | None = None
    config_map_ref: Reference | None = None


class Container(_Part):
    name: str = ""
    image: str = ""
    command: list[str] = []
    args: list[str] = []
    env: list[EnvVar] = []
    env_from: list[EnvSource] = []


class PodSpec(_Part):
    containers: list[Container] = Field(min_length=1)
    init_containers: list[Container] = []
    host_aliases: list[object] = []
    host_network: bool = False
    dns_policy: str = "ClusterFirst"
    active_deadline_seconds: int | None = Field(default=None, ge=1)


class PodTemplate(_Part):
    spec: PodSpec


class JobSpec(_Part):
    template: PodTemplate
    active_deadline_seconds: int | None = Field(default=None, ge=1)
    backoff_limit: int | None = Field(default=None, ge=0)
    completions: int = 1
    parallelism: int = 1


class JobTemplate(_Part):
    spec: JobSpec


class CronJobSpec(_Part):
    # A misspelt timeZone or suspend must not pass for an absent one.
    model_config = ConfigDict(extra="forbid")

    schedule: str
    job_template: JobTemplate
    time_zone: str | None = None
    suspend: bool = False
    concurrency_policy: str = "Allow"
    starting_deadline_seconds: int | None = Field(default=None, ge=0)
    successful_jobs_history_limit: int | None = None
    failed_jobs_history_limit: int | None = None


class Metadata(_Part):
    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9.-]{0,252}$")
    namespace: str = Field(default="default", pattern=r"^[A-Za-z0-9][A-Za-z0-9-]{0,62}$")


class CronJob(_Part):
    metadata: Metadata
    spec: CronJobSpec
