# Ports, names and connections.

rules:
  - kind: port-in-use
    any:
      ["address already in use", "address in use", "eaddrinuse", "addrinuse",
       "addressinuseexception", "portinuseexception", "port * already in use", "port * is in use",
       "port is in use", "port is already allocated", "port * already bound", "connection in use:",
       "only one usage of each socket address", "failed to bind to * in use",
       "port * is already used", "port * is not available", "port * is occupied",
       "port * already taken", "is another * running on port", "already running on port",
       "already listening on", "already have another * running on port", "port * used by another",
       "socket * already in use", "errno 98", "errno=98", "os error 98", "port * is taken",
       "bind*is another * running", "port * already be in use", "port * is busy",
       "port * already being used", "address is already in use", "address already used",
       "port already used", "port already bound", "port already in use", "find empty port",
       "find an open port", "find a free port", "find an available port", "no free port*",
       "no available port*", "already listen on", "already listens on", "port in use",
       "port already * in use", "unable to bind*already running"]
    source: Wordings that many programs share
    match: ["Error: listen EADDRINUSE: address already in use :::3000", "port 3000 is taken"]
    no_match: ["the address in user records is empty", "port 3000 is free"]

  - kind: no-such-host
    any:
      ["no such host", "nodename nor servname", "enotfound", "eai_again", "eai_noname", "nxdomain",
       "servfail", "gaierror", "lookup * on *:53:", "lookup *: try again", "lookup *: i/o timeout",
       "getaddrinfo*failed", "getaddrinfo: ", "unknown host", "unknown mysql server host",
       "unknown server host", "could not translate host name", "could not resolve host*",
       "couldn't resolve host*", "cannot resolve host*", "can't resolve host*",
       "unable to resolve host*", "failed to resolve host*", "unable to resolve address",
       "could not resolve address", "couldn't resolve server", "failed to resolve '",
       "host not found", "could not be resolved", "failed to lookup address",
       "name resolution fail*", "dns resolution fail*", "dns lookup fail*", "dns error",
       "nameresolutionerror", "no resolvable bootstrap urls", "bad address '",
       "produced zero addresses", "non-existing domain", "name has no usable address",
       "failed to resolve address", "could not resolve name", "name not resolved", "no such name",
       "getaddrinfo error", "dns query failed", "resolving error", "could not find host",
       "cannot find host", "failure resolving", "dns name not found", "can't resolve * hostname",
       "cannot resolve * hostname", "unable to resolve * hostname", "could not resolve * hostname",
       "failed to resolve * hostname", "hostname * not found", "host * could not be found",
       "querysrv e*", "dnsexception", "dnserror", "cannot resolve address", "failed to lookup host",
       "unable to lookup", "hostname lookup fail*", "domain name not found", "could not resolve ip",
       "*resolve *.svc", "*resolve *.cluster.local", "[errno -2]", "[errno -3]", "[errno -5]",
       "socketexception (00000001, 11)", "socketexception (00000005,", "could not resolve proxy",
       "no nameserver*answer*", "name servers * failed", "nslookup: can't resolve",
       "server can't find", "can't resolve '*.svc", "unable to resolve dns",
       "failed to resolve dns", "could not resolve dns", "dns resolution error",
       "no addresses found", "no ip addresses found", "failed to resolve broker",
       "could not look up host", "host lookup fail*", "err_name_not_resolved",
       "couldn't resolve address", "host or service not provided", "name or service is not known",
       "dns query name does not exist", "dns operation timed out",
       "dns resolution is * unavailable", "dns resolution unavailable",
       "dns resolution * not working", "dns resolution * fail*", "dns * not available",
       "hostname lookup * failed", "no address found", "name resolution * fail*",
       "name resolution * unavailable", "dns lookup * failed", "dns lookup * timed out",
       "unresolvable host*", "unresolved address", "host * is not resolvable", "does not resolve",
       "did not resolve to", "name lookup * failed", "resolving host * failed", "no such domain"]
    source: Wordings that many programs share
    match:
      - "dial tcp: lookup db on 10.96.0.10:53: read udp 10.0.0.7:4242: connection refused"
      - "OperationalError: [Errno -3] Try again"
    no_match:
      - "Could not resolve host placeholder 'db.host'"
      - "OperationalError: [Errno 3] Try again"

  - kind: refused
    any:
      ["connection refused", "econnrefused", "connectionrefused*", "actively refused",
       "connection to * refused"]
    source: Wordings that many programs share
    match: ["dial tcp 10.96.4.7:5432: connect: connection refused"]
    no_match: ["lookup db on 10.96.0.10:53: connection refused"]

  - kind: unreachable
    any:
      ["no route to host", "network is unreachable", "network unreachable", "host is unreachable",
       "host unreachable", "ehostunreach", "enetunreach", "noroutetohostexception", "host is down"]
    source: Wordings that many programs share
    match: ["OSError: [Errno 113] No route to host"]
    no_match: ["no route matches /orders"]

  - kind: timeout
    any:
      ["i/o timeout", "connection timed out", "connect timed out", "operation timed out",
       "etimedout", "connecttimeout*", "read timed out", "tls handshake timeout",
       "client.timeout exceeded", "while waiting for connection", "code = deadlineexceeded",
       "serverselectiontimeouterror", "server selection timed out", "server selection timeout",
       "timeout acquiring a connection", "timed out waiting for a node assignment",
       "timed out waiting for connection", "gateway timeout", "etcdserver: request timed out",
       "pool timeout", "pool timed out", "timeout occurred after * selecting a server",
       "timed out after * waiting for a server", "timeout expired", "timed out connecting",
       "timeout connecting", "timeout while connecting", "timeout during connect",
       "timed out while * connect*", "dial*deadline exceeded", "readtimeout*",
       "handshake timed out", "handshake inactivity timeout", "dial timeout",
       "epmd error * timeout", "no recent network activity",
       "did not complete within requested timeout", "upstream request timeout",
       "timed out trying to connect", "timeout trying to connect", "connectiontimeout*",
       "und_err_connect_timeout", "sockettimeout*", "socket.timeout", "timeout of *ms exceeded",
       "unable to return a response in the time allotted", "net::opentimeout",
       "request_timeout error", "timeout awaiting", "net/http: timeout"]
    source: Wordings that many programs share
    match: ["dial tcp 10.96.0.1:443: i/o timeout"]
    no_match: ["connection timeout is 30s"]

  - kind: dropped
    any:
      ["connection reset", "econnreset", "socket hang up", "connection aborted",
       "connection terminated unexpectedly", "closed the connection unexpectedly",
       "server has gone away", "lost connection to", "connection lost", "connectionloss*",
       "connection closed by", "sent goaway", "transport is closing", 'http*": eof',
       "connection was closed", "connection closed unexpectedly", "connection unexpectedly closed",
       "write tcp *: broken pipe", "socketexception: broken pipe", "empty reply from server",
       "driver: bad connection", "ping*: eof", "upstream connect error", "server disconnected",
       "disconnected from server", "other side closed", "connection is closed",
       "connection prematurely closed", "connection * forcibly closed", "serverdisconnected*",
       "chunkedencodingerror", "remoteprotocolerror", "sock_closed", "tcp_closed", "socket_closed*",
       "socket closed", "error on connection to", "transport::error*eoferror"]
    source: Wordings that many programs share
    match: ["Error: read ECONNRESET"]
    no_match: ["password reset requested"]

  - kind: unavailable
    any:
      ["code = unavailable", "statuscode.unavailable", "14 unavailable", "service unavailable",
       "bad gateway", 'status "502', 'status "503', 'status "504', "status 502", "status 503",
       "status 504", "status code 502", "status code 503", "status code 504",
       "communications link failure", "can't reach database server", "can't connect to * server",
       "could not connect to server", "no reachable servers", "nobrokersavailable",
       "brokers are down", "out of available brokers", "broker may not be available",
       "brokerunreachableexception", "no servers available", "nohostavailable*",
       "no living connections", "no healthy upstream", "the database system is starting up",
       "the database system is shutting down", "too many clients", "too many connections",
       "network-related or instance-specific error",
       "currently unable to handle the request", "failed to establish a new connection", "http 502",
       "http 503", "http 504", "an error on the server (", "etcdserver: no leader",
       "cluster is unavailable", "leader not available", "maxretriesperrequesterror",
       "connection slots are reserved", ":* - no response", "unable to acquire jdbc connection",
       "unable to retrieve version information from",
       "connection is not available, request timed out", "connection not available",
       "no nodes available", "no alive nodes", "no available server*", "no brokers available",
       "no primary * available", "no endpoints available", "clusterdown",
       "is loading the dataset in memory", "the database system is in recovery mode",
       "not yet accepting connections", "epmd error for host", "failed to get driver name",
       "unexpected server response: 5*", "unexpected server response (5*", "status: 502",
       "status: 503", "statuscode=503", "error 502", "error 503", "error 504", "code: 502",
       "code: 503", "code: 504", "error: 502", "error: 503", "error: 504", "returned 502",
       "returned 503", "returned 504", "brokers but found only", 'reason: "eof"',
       "no responders available", "no healthy * endpoint*", "no known master",
       "master_not_discovered*", "masternotdiscovered*", "no cluster leader", "no suitable servers",
       "all sentinels are unreachable", "no master found", "connection pool exhausted",
       "max number of clients", "all connection attempts failed", "all host(s) tried",
       "no hosts available", "err_connection_*", "max retries per request", "lost quorum",
       "no quorum", "metadata is not available", "metadata service * not available",
       "tns:no listener", "tns: no listener"]
    source: Wordings that many programs share
    match:
      - "rpc error: code = Unavailable desc = upstream is down"
      - "unexpected response code: 503"
    no_match: ["rpc error: code = NotFound desc = no order", "unexpected response code: 5030"]

  - kind: blocked
    any:
      ["connect: operation not permitted", "dial tcp*connect: permission denied", "connect eperm",
       "sendto: operation not permitted"]
    source: Wordings that many programs share
    match: ["dial tcp 10.0.0.7:6379: connect: operation not permitted"]
    no_match: ["chown /data: operation not permitted"]

  - kind: no-socket
    any:
      ["connect: no such file", "connect enoent", "2002) no such file", "2002] no such file",
       "2002): no such file", "on socket * no such file",
       "could not connect to server: no such file", "cannot connect to the docker daemon",
       "connection aborted.', filenotfounderror"]
    source: Wordings that many programs share
    match: ["SQLSTATE[HY000] [2002] No such file or directory"]
    no_match: ["open /data/2002: no such file or directory"]

  - kind: connect-step
    any:
      ["failed to connect", "unable to connect", "could not connect", "couldn't connect",
       "cannot connect", "can't connect", "error connecting", "not possible to connect",
       "connection failed", "connection failure", "connection error", "*connectionerror",
       "*connectionexception", "connection attempt* failed", "failed to establish",
       "error establishing", "failed to dial", "unable to reach", "cannot reach", "could not reach",
       "not reachable", "context deadline exceeded", "timed out waiting for", "timeout waiting for",
       "timeout occurred after waiting", "unable to obtain * connection",
       "failed to obtain * connection", "still connecting to", "request timed out",
       "connection timeout", "connect timeout", "failed to ping", "unable to ping", "error pinging",
       "could not establish", "cannot establish", "unable to establish", "no connection",
       "not responding", "did not respond", "is not available yet", "never became ready",
       "unavailable", "unreachable", "timeoutexception", "timeouterror", "failed to reach",
       "unable to contact", "cannot contact", "could not contact", "couldn't reach",
       "failed to communicate", "max retries exceeded", "fetch failed", "network error", "dial tcp",
       "connect * failed", "connect failed", "connect error", "connecting to * failed",
       "connection to * failed", "^timed out$", "request timeout", "response timeout",
       "no response from", "can't contact", "couldn't contact", "get a connection",
       "getting a connection", "acquire a connection", "bad handshake",
       "handshake*: unexpected eof", "handshake*: eof", "tcp: eof", "unable to create session",
       "download timed out", "operationalerror: timed out", "failed to respond",
       "send request failed", "httpx.readerror", "httpx.writeerror", "httpcore.readerror", "epipe",
       "timeout of * elapsing", "handshake has timed out", "networkerror", "transporterror",
       "httprequestexception: an error occurred while sending", "error sending request",
       "nohttpresponseexception", "could not read from remote repository", "no usable * connection",
       "pre-login handshake", "error * during * handshake", "no response on",
       "error communicating with", "not connected", "*timedout: ", "*.timedout",
       "timedoutexception", "deadlineexceeded"]
    source: Wordings that many programs share
    match: ["could not connect to the broker", "could not get a connection"]
    no_match:
      - "timed out waiting for caches to sync"
      - "timed out waiting for the workers to stop"
      - "got a connection"

  - kind: link-words
    any:
      ["connection", "socket", "stream", "transport", "channel", "heartbeat", "websocket",
       "read tcp", "write tcp", "ssl syscall", "keepalive"]
    with:
      ["closed", "lost", "eof", "timed out", "timeout", "broken", "not open", "dropped",
       "disconnected", "interrupted", "hung up", "terminating connection"]
    source: Wordings that many programs share
    match: ["StreamLostError: the transport saw EOF"]
    no_match: ["accept: use of closed network connection"]

  - kind: dependency-words
    any:
      ["database", "db", "postgres*", "mysql", "mariadb", "redis", "mongo*", "kafka", "zookeeper",
       "elasticsearch", "rabbitmq", "broker", "backend", "upstream", "api server", "apiserver",
       "cluster members"]
    with:
      ["not ready", "not available", "not up", "not running", "is down", "timeout", "timed out",
       "not accessible", "no response", "did not become", "did not come up", "offline", "giving up",
       "gave up", "unexpected eof", "not healthy", "unhealthy", "after * attempts",
       "after * retries", "after * tries"]
    source: Wordings that many programs share
    match: ["ERROR the database was not ready in time"]
    no_match: ["the database is ready"]

  - kind: join
    any:
      ["failed to reach primary view", "unable to gossip", "could not join * cluster",
       "failed to join * cluster", "unable to join * cluster", "no seed*reachable",
       "could not join cluster", "failed to join cluster", "unable to join cluster",
       "cannot join * cluster", "joining * cluster failed", "failed to join *memberlist",
       "join* attempts exhausted"]
    source: Wordings that many programs share
    match: ["FATAL failed to join the cluster after 3 attempts"]
    no_match: ["FATAL failed to join the cluster: lookup peer-1: no such host"]

  - kind: error-reply
    any:
      ["internal server error", "http 500", "status code 500", "500 server error",
       "too many requests", "rate exceeded", "status code 429", "status code: 429", "http 429",
       "429 client error", "code: 500", "status 500", "status: 500",
       "code = resourceexhausted desc = quota*", "throttlingexception", "ratelimiterror"]
    source: Wordings that many programs share
    match: ["FATAL GET https://api.shop/rates: 500 Internal Server Error"]
    no_match: ["FATAL GET https://api.shop/rates: 503 Service Unavailable"]

  # An object store's own log has these too, below the fault that they stand for.
  - kind: error-reply
    rank: Vague
    any: ["reduce your request rate", "we encountered an internal error"]
    source: The error replies of S3
    match: ["FATAL cannot list the bucket: Please reduce your request rate."]
    no_match: ["ERROR open /data/a: too many open files\nFATAL Please reduce your request rate"]

  - kind: no-such-host
    any:
      [": line *: try again$", "getaddrinfo*try again", "resolv*: try again", "lookup*: try again",
       "addrinfo*: try again", "'): try again"]
    source: Wordings that many programs share
    match: ["/entrypoint.sh: line 9: queue: Try again"]
    no_match: ["ERROR the queue is full, try again"]
