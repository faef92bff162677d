# Two appliances, three ZooKeepers and any number of nodes. docs/deploying.md has the steps.
name: mobilestorm

x-zookeeper: &zookeeper
  image: zookeeper:3.8
  restart: unless-stopped
x-ensemble: &ensemble
  ZOO_SERVERS: server.1=zk1:2888:3888;2181 server.2=zk2:2888:3888;2181 server.3=zk3:2888:3888;2181

x-mobilestorm: &mobilestorm
  image: mobilestorm
  build: {context: ../.., dockerfile: deploy/container/Dockerfile}
  restart: unless-stopped
x-appliance: &appliance
  <<: *mobilestorm
  depends_on: [zk1, zk2, zk3]
  environment:
    MOBILESTORM_TOKEN: ${MOBILESTORM_TOKEN:?set it to a long random token}

services:
  zk1: {<<: *zookeeper, environment: {<<: *ensemble, ZOO_MY_ID: 1}, volumes: ["zk1:/data", "zk1-log:/datalog"]}
  zk2: {<<: *zookeeper, environment: {<<: *ensemble, ZOO_MY_ID: 2}, volumes: ["zk2:/data", "zk2-log:/datalog"]}
  zk3: {<<: *zookeeper, environment: {<<: *ensemble, ZOO_MY_ID: 3}, volumes: ["zk3:/data", "zk3-log:/datalog"]}

  # Links and ICE name each port as it is inside, so it is published under the same number.
  first:
    <<: *appliance
    command: >
      serve --data /data --name first --executors 0 --zookeeper zk1:2181,zk2:2181,zk3:2181 --site compose
      --public-url https://${LAN_ADDRESS:?set it to the address of this machine}:8443
    ports: ["8080:8080", "8443:8443", "8554:8554", "8189:8189", "8189:8189/udp"]
    volumes: ["first:/data"]
  second:
    <<: *appliance
    command: >
      serve --data /data --name second --executors 0 --zookeeper zk1:2181,zk2:2181,zk3:2181 --site compose
      --public-url https://${LAN_ADDRESS}:9443 --http-port 9080 --https-port 9443 --rtsp-port 9554 --webrtc-port 9189
    ports: ["9080:9080", "9443:9443", "9554:9554", "9189:9189", "9189:9189/udp"]
    volumes: ["second:/data"]

  node:
    <<: *mobilestorm
    profiles: [nodes]
    command: node --data /data --executors 1
    environment:
      MOBILESTORM_JOIN: ${MOBILESTORM_JOIN:-}

volumes: {zk1: {}, zk2: {}, zk3: {}, zk1-log: {}, zk2-log: {}, zk3-log: {}, first: {}, second: {}}
