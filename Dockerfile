FROM golang:1.27.3 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make dist/tingting && mkdir /empty

# Nothing but the command, so it needs TINGTING_DATABASE_URL: the embedded Postgres cannot run here.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=build /src/dist/tingting /bin/tingting
COPY --from=build --chown=65532:65532 /empty /data
COPY --from=build --chown=65532:65532 /empty /tmp
USER 65532:65532
WORKDIR /data
ENV TINGTING_DATA_DIR=/data TINGTING_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/bin/tingting"]
CMD ["serve"]
