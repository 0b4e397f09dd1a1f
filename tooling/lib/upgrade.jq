# The checks of tooling/test-upgrade. Each takes {before, after}, the objects of one namespace, and
# gives a line for each thing that is wrong.

# What the release says of each workload that keeps crashing.
def loops: {mailer: "FileNotFound", orders: "ConnectionFailed", writer: "DiskFull", thumbnails: "OOMKilled", licensed: "LicenseExpired", odd: "Unknown"};

def all_of($kind): .[] | select(.kind == $kind);
def reports($workload): all_of("CrashReport") | select(.status.workload.name == $workload);
def count($workload): [reports($workload).status.count] | add // 0;
def events: all_of("Event") | select(.reportingController == "crashlens.dev/operator");
def pod($workload): all_of("Pod") | select(.metadata.name | startswith($workload));
def with_uid($uid): first(.[] | select(.metadata.uid == $uid)) // null;

def untold: .after as $all
  | (loops | to_entries[] | . as {$key, $value}
      | select(any($all | reports($key).status; .finding.reason == $value and .count >= 2) | not)
      | "\($key) has no \($value) report of two crashes"),
    (select($all | count("once") != 1) | "once has no report"),
    ($all | all_of("Pod").metadata.name as $pod | select(any(events; .regarding.name == $pod) | not)
      | "\($pod) has no Event");

def standing_still($earlier): .after | (loops | keys[]) as $name
  | select(count($name) < ([$earlier[] | select(.workload.name == $name).count] | add) + 2)
  | "the count of \($name) has not grown by two";

def miscounted: .after | (loops | keys[]) as $name | count($name) as $count
  | pod($name).status.containerStatuses[0]
  # A container that is older than any run of the loop has been mended.
  | select(.restartCount != $count or now - (.state.running.startedAt // (now | todate) | fromdate) < 20)
  | "\($name) restarted \(.restartCount) times, and its reports count \($count)";

def damaged: .after as $after | .before
  | (all_of("CrashPolicy") | . as $old | ($after | with_uid($old.metadata.uid)) as $new
      | select(($new.spec // {} | contains($old.spec) | not) or all($new.status.conditions[]?; .type != "Ready" or .status != "True"))
      | "the policy \(.metadata.name) is changed, gone or not Ready"),
    (all_of("CrashReport") | . as $old | ($after | with_uid($old.metadata.uid)) as $new
      | def identity: [.metadata.labels, (.status | .workload, .container, .firstSeen, .firstImage, .finding.reason, .finding.fingerprint)];
      # A crash that is diagnosed anew moves to its new report.
      select(($new | identity) != identity or $new.status.count < .status.count - (if .status.finding.reason == "Unknown" then 1 else 0 end)
          or (.status.excerpt // "" | length) > 0 and ($new.status.excerpt // "") == "")
      | "the report \(.metadata.name) is changed or gone"),
    (select($after | count("once") != 1) | "the one crash of once is not counted once");

# CHANGELOG.md gives Unknown a new fingerprint, and so one new Event and report.
def allowed($reason): if $reason == "Unknown" then 2 else 1 end;

def repeated: .before as $before | .after as $after
  | ([$after | all_of("CrashReport").status | [.workload.name, .finding.reason]] | group_by(.)[]
      | select(length > allowed(.[0][1])) | "\(.[0] | join(" has ")) reports: \(length)"),
    ([$before + $after | events] | unique_by(.metadata.name) | map([.regarding.name, .reason]) | group_by(.)[]
      | select(length > allowed(.[0][1])) | "\(.[0] | join(" has ")) Events: \(length)"),
    # Only an Event that can quote a log is scrubbed, which makes it anew.
    ($before | events | . as $old | select(.reason | IN(loops | del(.thumbnails)[]) | not)
      | select($after | with_uid($old.metadata.uid) == null) | "the Event \(.metadata.name) is gone or made anew"),
    ($before | events | . as $old | select(any($after | events; [.regarding.name, .reason] == ($old | [.regarding.name, .reason])) | not)
      | "\(.regarding.name) has lost its \(.reason) Event");

def summary: .before as $before | .after as $after
  | ((loops | keys[]), "once" | . as $name
      | "\($name): \($before | count($name)) crashes before, \($after | count($name)) after, in \([$after | reports($name).status.finding.reason] | join(" and "))"),
    "Events: \([$before | events] | length) before, of which \([$before | events | .metadata.uid as $uid | select($after | with_uid($uid) == null)] | length) were scrubbed; \([$after | events] | length) after";
