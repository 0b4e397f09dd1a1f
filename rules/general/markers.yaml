# Words that tell how a program was faring, whatever the cause. src/logs/markers.rs defines each.

markers:
  Failure:
    ["*error", "errors", "*exception", "err=", "errno", "fail", "failed", "fails", "failure",
     "cannot", "can not", "can't", "could not", "couldn't", "unable to", "invalid", "denied",
     "refused", "not found", "missing", "must", "required", "unknown", "unrecognized", "illegal",
     "unsupported", "timed out", "problem", "not allowed", "does not exist", "not set",
     "not provided", "no such", "bad", "wrong", "rejected", "err", "failing", "forbidden",
     "unauthorized", "does not match", "mismatch", "not valid", "not supported", "not specified",
     "not configured", "not available", "not installed", "doesn't exist", "incorrect",
     "incompatible", "insufficient", "unreachable", "timeout occurred", "please set",
     "please specify", "please provide", "please configure", "unrecognised", "did not find",
     "not be found", "is not a * command", "is not a * sub-command", "see * --help",
     "was not found", "you need to", "sigabrt", "sorry", "you have to", "not strong enough",
     "needs to be", "envconfig.process", "no valid", "no usable", "no * were given",
     "no * was given", "spawnerr:", "aren't", "isn't", "not writable", "not permitted",
     "you can only", "syntax error", "requires", "there is no", "refusing to",
     "does not appear to be", "is locked", "low-disk space", "deadline exceeded", "^set * to fix",
     "^set * to start", "^set * to continue", "is * unavailable", "is unavailable", "undefined",
     "unexpected character", "unexpected token", "badly", "malformed"]
  Fatal:
    ["fatal error", "fatal exception", "fatal:", "unrecoverable", "aborting", "aborted",
     "unhandled exception", "unhandled error", "unhandled rejection", "unhandledrejection",
     "uncaught", "uncaughtexception", "failed to start", "unable to start", "cannot start",
     "can't start", "could not start", "error starting", "startup fail*", "failed to boot",
     "boot failed", "application run failed", "command failed", "exiting due to", "exiting because",
     "exiting abnormally", "exiting with error", "shutting down due to", "terminating due to",
     "terminated unexpectedly", ", terminating", ". exiting", ", exiting", "will exit",
     "will now exit", "giving up", "cannot continue", "refusing to", "core dumped",
     "segmentation fault", "has overflowed its stack", "memory allocation of * bytes failed",
     "failed to renew lease", "exec format error", "error while loading shared libraries",
     "stopped due to an error", "error initializing configuration", "finished with error",
     "initialization failed", "failed to initialize", "failed to initialise",
     "unable to initialize", "did not start", "can't continue", "will now shut down",
     "unable to load application", "could not be started", "failed to launch", "^exiting:",
     "halting", "process exiting", "cannot proceed", "unable to continue", "bailing out",
     "immediate shutdown because", "failed to run", "finished with errors", "-- exiting",
     "- exiting", "pthread_create failed", "application failed to start", "spawnerr:",
     "execution halted", "shutting down because", "unhandledpromiserejection:",
     "failed to execute action"]
  Tolerated:
    ["ignoring", "ignored", "skipping", "continuing", "falling back", "fall back to", "fallback to",
     "using default*", "using the default*", "will use default*", "defaulting to", "non-fatal",
     "nonfatal", "not fatal", "safe to ignore", "safely ignore", "can ignore", "recovered from",
     "panic recovered", "recovered panic", "checking for", "generating a", "will be generated",
     "will be created", "auto generated", "is only a warning", "will continue", "proceeding",
     "running in * mode instead", "skip it", "skipped", "will be ignored", "will be disabled",
     "will not be available", "functionality unavailable", "assuming", "trying * anyway",
     "this is expected", "this is normal", "is harmless", "will use * instead", "using * instead",
     "found, using", "set, using", "specified, using", "provided, using", "creating a new",
     "creating one", ", creating", "will not be sent", ", disabling", ". * disabled$",
     ". * disabled.", ", running in * mode", ", running without", "^debconf:"]
  Harmless:
    [' http/1.1" ', ' http/1.0" ', ' http/2.0" ', "checking required", ": 0 failed", ", 0 failed",
     "could not reliably determine the server's", "unable to register cu* factory",
     "problem when trying to write in your cache", "failed to connect to the bus",
     "error sending usage report", "failed to send usage", "failed to check for update*",
     "update check failed", "^error: libgssapi_krb5.so*", "^cannot load library libgssapi*",
     "error reading * from client *:", "client closed connection", "connection closed by client",
     "error loading shared library libgssapi*", "antiforgery", "from unknown[",
     "no auth attempts in", "in incoming packet from", "network unreachable resolving",
     "stopping peer for error"]
  Retrying:
    ["retrying", "will retry", "retry in", "retry after", "trying again", "will try again",
     "reconnecting", "still connecting", "waiting for", "backing off", "requeu*"]
  Advice:
    ["make sure", "please", "ensure that", "check that", "check if", "check whether", "verify that",
     "if you", "you can", "you may", "you must", "you should", "should be", "must be",
     "before starting", "^stop the", "^is the", "?$", "^hint:", "this can occur", "this can happen",
     "this may happen"]
  Recovered:
    ["ready to accept connections", "ready for connections", "ready to handle connections",
     "ready to serve", "successfully connected", "connected successfully", "connected to",
     "connection established", "connection restored", "connection succeeded", "reconnected",
     "listening on", "listening at", "now listening", "server started", "server is running",
     "server running", "running on http*", "started successfully", "successfully started",
     "startup complete", "application started", "started * in * seconds", "is now running",
     "is ready", "is up", "caches are synced", "serving on", "serving traffic",
     "initialized successfully", "database is available", "is now available", "is reachable",
     "is available after", "login successful", "logged in as", "successfully acquired lease",
     "^epoch 1/", "init] done.", "successfully joined", "accepting connections$", "database ready",
     "db ready", "] succeeded!", "is alive", "are ready$", "connection successful", "server listen",
     "successfully synced", "server ready", "ready on http*", "ready at http*", "ready in *ms",
     ' http/1.1" 200', ' http/1.0" 200', ' http/2.0" 200', "from red to green",
     "from yellow to green", "get /* 200", "post /* 200", "completed 200 ok",
     "request finished * 200", "status=200", "is online", "is back online", "bus started",
     "database connected", "db connected", "consuming messages", "mongodb connected",
     "redis connected", "successfully resumed", "attempt * succeeded",
     "established new * connection", "server connected", "status=sent"]
  Starting: ["starting", "booting", "initializing", "ready for start up"]
  Signalled:
    ["received sigterm", "received a sigterm", "received sigint", "received sigquit",
     "sigterm received", "sigterm signal received", "sigint received", "caught sigterm",
     "got sigterm", "sigterm: shutting", "caught sigwinch", "received signal * sigterm",
     "received signal sigterm", "received signal 15", "received signal: terminated",
     "received signal terminated", "received terminat* signal", "received shutdown signal",
     "shutdown signal received", "signal received*sigterm", "signal received*terminated",
     "signal=terminated", "signal=sigterm", "signal: term", "got signal 15", "got signal: 15",
     "got signal*terminated", "caught signal*term", "caught signal 15", "signal 15 (sigterm)",
     "stopped by sigterm", "sigquit: quit", "received signal: term", "signal received: term",
     "received signal sigint", "received stop signal", "received interrupt",
     "got signal terminated", "sigterm detected", "terminated by sigterm", "received shutdown from",
     "caught signal sigterm", "received exit signal", 'received signal "terminated',
     "signal sigterm", "exit by sigterm", "sigterm signal", "received termination",
     "received a shutdown", "graceful shutdown initiated", "gracefully stopping",
     "commencing graceful shutdown", "received sigwinch", 'signal="terminated',
     '"signal":"terminated', '"signal": "terminated', "^killed$", ": line *: * killed  ",
     "sigterm[hard,] received", "sigint[hard,] received", "shutdown triggered",
     "signal handled: terminated", "received signal from os", "sigterm caught", "trapped sigterm",
     "got sigint", "caught sigint", "received signal 2", "termination signal received",
     "shutdown requested by signal", "exiting on signal 15", "terminating on signal 15",
     "term signal received", "received term signal", "caught term signal", "received signal=term*",
     "worker: warm shutdown", "signal: sigterm", "exited with code 143"]
  Starved:
    ["caches to sync", "cache to be synced", "cache to sync", "wait for cache sync",
     "failed to sync * cache*", "unable to sync cache*", "failed to sync *v1*", "informer to sync",
     "informers to sync", "cache sync fail*", "failed to sync cache*"]
  Cleanup:
    ["failed to shutdown", "failed to shut down", "failed to close", "failed to stop",
     "error shutting down", "error closing", "error stopping", "error while closing",
     "error while stopping", "error while shutting down", "during shutdown", "during cleanup",
     "on shutdown", "failed to clean up", "failed to cleanup", "unable to close", "unable to stop",
     "termination log", "termination-log", "cannot save parameter", "cannot save artifact",
     "no such process", "^tail: ", "^rm: ", "^cat: *.pid", "^cat: *.log", "failed to deregister",
     "failed to unregister", "failed to release lock", "error while emitting", "crash report to",
     "*.hprof", "could not delete", "could not remove", "failed to remove", "unable to remove"]
  Guesses:
    ["common causes:$", "possible causes:$", "possible reasons:$", "possible solutions:$",
     "possible causes are:$", "possible reasons are:$", "things to check:$", "troubleshooting:$",
     "due to the following:$", "one of the following reasons:$", "this usually means:$",
     "this could mean:$", "may be caused by:$", "can be caused by:$", "could be caused by:$",
     "likely causes:$", "possible fixes:$"]
  Frame: [" @ 0x*", "*+0x*", " +0x*", "^/*.go:*"]
  WindingDown:
    ["shutting down", "shut down", "shutdown*", "stopping", "stopped", "closing", "closed",
     "exiting", "exit", "terminating", "terminated", "cancelled", "canceled", "destroy*",
     "cleaning up", "cleanup", "sending sig*", "waiting for * to finish", "workers finished",
     "wait completed", "unregister*", "deregister*", "disconnect*", "draining", "goodbye"]
  Aftermath:
    ["exited with code", "exited with status", "exit status", "exit code", "exited: ",
     "engine core initialization failed", "engine process failed to start",
     "exited with error code", "exited unexpectedly", "failed with exit code",
     "for more details run", "did not exit normally", ": exited 1.", "look at the logs above",
     "see the logs above", "exited with exit value", "^exiting$", "finished unexpectedly"]
  Summary:
    ["configuration file * contains errors", "configuration file * test failed",
     "errors found in configuration", "check server logs", "check logs", "check the logs",
     "see the logs", "see above", "see previous", "errors above", "previous error*",
     "check the log", "see logs for", "see log for"]
