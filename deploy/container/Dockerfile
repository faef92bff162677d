# From the project's root: docker build -f deploy/container/Dockerfile -t mobilestorm .
FROM debian:12 AS build
RUN apt-get update && apt-get install --yes --no-install-recommends build-essential ca-certificates curl
WORKDIR /src
COPY . .
RUN make install PREFIX=/opt/mobilestorm

FROM debian:12-slim
COPY --from=build /opt/mobilestorm /usr/local
RUN useradd --create-home mobilestorm && install -d -o mobilestorm /data
USER mobilestorm
VOLUME /data
EXPOSE 8080 8443 8554 8189 8189/udp
ENTRYPOINT ["mobilestorm"]
CMD ["serve", "--data", "/data"]
