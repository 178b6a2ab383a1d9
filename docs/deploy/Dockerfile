# A hub. UNTESTED: this image has not been built. From the project's root:
#   docker build -f docs/deploy/Dockerfile -t deckd .
FROM node:24-trixie-slim AS node

FROM golang:1.26-trixie AS build
COPY --from=node /usr/local /usr/local
WORKDIR /src
COPY . .
RUN make build

FROM debian:trixie-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git && rm -rf /var/lib/apt/lists/* \
    && useradd --system --home-dir /var/lib/deckd deckd && install -d -o deckd -m 0700 /var/lib/deckd
COPY --from=build /src/bin/ /usr/local/bin/
USER deckd
ENV DECKD_HOME=/var/lib/deckd DECKD_MACHINE=hub DECKD_ALERTS_DESKTOP=false
VOLUME /var/lib/deckd
# The TLS port, once `deckctl expose lan` has opened it.
EXPOSE 7421
CMD ["deckd"]
