FROM rust:1.95-slim-trixie AS build
RUN apt-get update && apt-get install --yes --no-install-recommends python3 && rm -rf /var/lib/apt/lists/*
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/source/target \
    cargo build --locked --release \
    && cp target/release/corrobora /usr/local/bin/ \
    && python3 scripts/check_licences.py --notices THIRD-PARTY-NOTICES.txt

FROM debian:trixie-slim
# curl is for the health check. A new volume takes its owner from these folders.
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl fonts-dejavu-core \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 corrobora \
    && useradd --uid 10001 --gid 10001 --no-log-init --no-create-home --home-dir /data corrobora \
    && install -d -o corrobora -g corrobora -m 700 /data /models
COPY --from=build /usr/local/bin/corrobora /usr/local/bin/
COPY --from=build /source/LICENSE-MIT /source/LICENSE-APACHE /source/THIRD-PARTY-NOTICES.txt /usr/share/doc/corrobora/

ENV CORROBORA_HOME=/data CORROBORA_MODELS=/models
VOLUME ["/data", "/models"]
USER 10001:10001
WORKDIR /data
EXPOSE 8722
# Only `serve` answers this, so switch it off for a worker.
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s \
    CMD ["curl", "--fail", "--silent", "--show-error", "--noproxy", "*", "http://127.0.0.1:8722/healthz"]
ENTRYPOINT ["corrobora"]
# It refuses to start on this address without CORROBORA_TOKEN.
CMD ["serve", "--listen", "0.0.0.0:8722"]
