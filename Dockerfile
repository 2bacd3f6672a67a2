ARG PYTHON_IMAGE=python:3.11-slim-bookworm

FROM ${PYTHON_IMAGE} AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
RUN python -m venv /opt/duebell \
    && /opt/duebell/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM ${PYTHON_IMAGE}
RUN groupadd --gid 10001 duebell \
    && useradd --uid 10001 --gid 10001 --no-create-home --home-dir /data --shell /usr/sbin/nologin duebell \
    && install --directory --owner 10001 --group 10001 --mode 0700 /data
COPY --from=build /opt/duebell /opt/duebell
ENV PATH=/opt/duebell/bin:$PATH \
    DUEBELL_HOST=0.0.0.0 \
    DUEBELL_PORT=8470 \
    DUEBELL_DATA_DIR=/data
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8470
# /healthz, not /readyz: a restart does not mend a database outage. http.client ignores proxy variables.
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['DUEBELL_PORT']), timeout=4); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["duebell"]
CMD ["serve"]
