ARG BUILD_IMAGE=rust:1.95-bookworm
ARG RUNTIME_IMAGE=scratch

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY . .
# Linked statically, so that the final image needs no library.
RUN cargo rustc --release --locked --bin crashlens -- -C target-feature=+crt-static

FROM ${RUNTIME_IMAGE}
LABEL org.opencontainers.image.title="crashlens" \
      org.opencontainers.image.description="Tells on-call engineers why a Kubernetes pod is crashing or stuck" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /src/target/release/crashlens /src/LICENSE /
# For receivers with an https URL.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/crashlens"]
CMD ["run"]
