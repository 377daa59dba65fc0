# From the repository's root:
#   docker build -f docker/Dockerfile -t flawline .
#   docker build -f docker/Dockerfile -t flawline:cuda --build-arg TORCH=cu130 .
ARG PYTHON=python:3.11-slim-bookworm

FROM node:22-bookworm-slim AS node

FROM ${PYTHON} AS build
# PyTorch's CUDA wheels bring their own libraries, so both images have the same base.
ARG TORCH=cpu
COPY --from=node /usr/local /opt/node
ENV PATH=$PATH:/opt/node/bin UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1 VIRTUAL_ENV=/opt/flawline
WORKDIR /source
COPY pyproject.toml requirements.txt ./
RUN pip install --no-cache-dir -c requirements.txt uv \
 && uv venv /opt/flawline \
 && uv pip install -r pyproject.toml --extra sam -c requirements.txt --torch-backend "$TORCH"
COPY . .
RUN uv pip install --no-deps .

FROM ${PYTHON}
RUN useradd --uid 10001 --home-dir /data flawline && install -d -m 700 -o flawline -g flawline /data
COPY --from=build /opt/flawline /opt/flawline
# `utility` brings nvidia-smi, through which a worker finds its GPUs.
ENV PATH=/opt/flawline/bin:$PATH FLAWLINE_HOME=/data NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=5m \
  CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
CMD ["flawline", "serve", "--host", "0.0.0.0"]
