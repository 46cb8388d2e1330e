FROM debian:12-slim AS build
WORKDIR /src
COPY scripts/install-deps scripts/
RUN scripts/install-deps build
COPY . .
RUN cmake --preset release -DSTOWAGE_BUILD_TESTS=OFF && cmake --build build --target stowage && strip build/stowage

FROM debian:12-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates libabsl20220623 libcpp-httplib0.11 \
      libcurl4 libfmt9 libhwy1 libprometheus-cpp-core1.0 libre2-9 libsimdjson14 libssl3 libyaml-0-2 zlib1g \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/build/stowage /usr/local/bin/stowage
# Installers that let you choose the image, but not the command, run this name.
RUN ln -s stowage /usr/local/bin/kube-scheduler
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/stowage"]
