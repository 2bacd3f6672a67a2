"""What a CronJob's pod runs: one HTTP call, or something for the runner."""

import re
from typing import Any

from duebell.files.importers.commands import convert_command
from duebell.files.importers.credentials import variable_name
from duebell.files.importers.cronjobs import Container, CronJob, Metadata, PodSpec
from duebell.files.importers.jobs import Call, Credential, NotConverted
from duebell.files.importers.runner import public_environment, runner_call
from duebell.files.importers.variables import Variables, unknown

_MAX_EXPANDED = 100_000
_SHORT_HOST = re.compile(r"https?://(?!localhost(?![\w-]))[A-Za-z][\w-]*(?=[:/?]|$)", re.I)
_CURL_IMAGES = ("curlimages/curl", "curl/curl", "alpine/curl", "appropriate/curl")
_IMAGES_WITHOUT_ENTRYPOINT = ("busybox", "alpine", "debian", "ubuntu")


def pod_call(cron_job: CronJob) -> Call:
    job = cron_job.spec.job_template.spec
    pod = job.template.spec
    if len(pod.containers) > 1 or pod.init_containers:
        raise NotConverted("its pod has several containers")
    if (job.completions, job.parallelism) != (1, 1):
        raise NotConverted("its completions or parallelism is not 1")
    if pod.host_aliases:
        raise NotConverted("its hostAliases change how the server is reached")
    container = pod.containers[0]
    variables = _environment(container, cron_job.metadata)
    words = [_expand(word, variables, container) for word in _command_line(container)]
    call = convert_command(words, variables)
    if call.lock:
        raise NotConverted("it takes a lock, which other pods may share")
    _name_service_in_full(call, pod, cron_job.metadata)
    if container.env_from:
        call.warnings.append("envFrom is not read. Check that it sets no proxy or certificate variable.")
    return call


def pod_runner_call(cron_job: CronJob, runner: str) -> Call:
    pod = cron_job.spec.job_template.spec.template.spec
    warnings = ["The runner is sent each container's image, command and plain variables, not the whole pod."]
    data: dict[str, Any] = {"namespace": cron_job.metadata.namespace, "cronJob": cron_job.metadata.name}
    texts, environments = [], []
    every_variable = Variables()
    for name, containers in (("initContainers", pod.init_containers), ("containers", pod.containers)):
        for container in containers:
            variables = _environment(container, cron_job.metadata)
            described = container.model_dump(include={"name", "image", "command", "args"})
            described["env"] = public_environment(variables, warnings)
            environments.append(described["env"])
            data.setdefault(name, []).append({key: value for key, value in described.items() if value})
            texts.append(" ".join([*container.command, *container.args]))
            every_variable.values |= variables.values
    call = runner_call(runner, data, texts, every_variable)
    call.warnings += warnings
    call.environments = environments
    return call


def _name_service_in_full(call: Call, pod: PodSpec, metadata: Metadata) -> None:
    """A pod looks a host without dots up in its own namespace, which is not Duebell's."""
    short = _SHORT_HOST.match(call.url)
    cluster_dns = (
        ("ClusterFirstWithHostNet",) if pod.host_network else ("ClusterFirstWithHostNet", "ClusterFirst")
    )
    if not short or pod.dns_policy not in cluster_dns:
        return
    if "namespace" not in metadata.model_fields_set:
        raise NotConverted(
            "it calls a Service by its short name, and has no namespace to find it in. "
            "Add metadata.namespace, or import the output of kubectl get"
        )
    start, *rest = call.address
    call.address = (f"{short[0]}.{metadata.namespace}.svc{str(start)[short.end() :]}", *rest)
    call.warnings.append(
        "A Service's short name is written as NAME.NAMESPACE.svc, which is also the Host header."
    )


def _command_line(container: Container) -> list[str]:
    if container.command:
        return [*container.command, *container.args]
    image = re.sub(r"(:[^/:@]+)?(@.*)?$", "", container.image)
    image = re.sub(r"^(docker\.io/(library/)?|quay\.io/)", "", image)
    first = container.args[0] if container.args else ""
    # The curl images run a first argument that names a program, and give any other to curl.
    if image in _CURL_IMAGES and (first.startswith(("-", "$(")) or "://" in first):
        return ["curl", *container.args]
    if first and image in (*_IMAGES_WITHOUT_ENTRYPOINT, "curlimages/curl", "curl/curl"):
        return container.args
    raise NotConverted("it runs its image's entrypoint, which the file does not show")


def _environment(container: Container, metadata: Metadata) -> Variables:
    namespace = metadata.namespace
    sources = [
        source.name for each in container.env_from if (source := each.secret_ref or each.config_map_ref)
    ]
    variables = Variables(scope="_".join([namespace, *(sources or [metadata.name])]))
    for entry in container.env:
        value = _expand(entry.value, variables, container)
        variables.values[entry.name] = unknown(entry.name) if entry.value_from else value
        if entry.value_from and (secret := entry.value_from.secret_key_ref):
            variables.stored[entry.name] = Credential(
                variable_name(f"{namespace}_{secret.name}_{secret.key}"),
                f"the key {secret.key} of the Secret {namespace}/{secret.name}",
            )
    return variables


def _expand(text: str, variables: Variables, container: Container) -> str:
    """Kubernetes' own $(NAME), which comes before any shell. A name that it does not know stays as typed."""
    added = 0

    def replace(reference: re.Match[str]) -> str:
        nonlocal added
        if reference[0] == "$$":
            return "$"
        name = reference[1]
        # envFrom may set any name, and the cluster sets one for each Service.
        may_be_set = container.env_from or re.search(r"_(SERVICE_HOST|PORT)", name)
        value = variables.values.get(name, unknown(name) if may_be_set else reference[0])
        added += len(value)
        if added > _MAX_EXPANDED:
            raise NotConverted(f"its variables expand to more than {_MAX_EXPANDED:,} characters")
        return value

    if "\0" in text:
        raise NotConverted("its command or environment holds a NUL character")
    return re.sub(r"\$\$|\$\(([A-Za-z_][\w.-]*)\)", replace, text)
