#include "live/daemon.h"

#include "base/text.h"
#include "kube/lease.h"
#include "kube/log.h"
#include "kube/server_version.h"
#include "live/informers.h"

namespace stowage {
namespace {

using namespace std::chrono_literals;

constexpr Metric kRequests{"rest_client_requests_total", "Requests to the API server, by status code and method."};
constexpr double kRequestBounds[] = {0.005, 0.025, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60};
constexpr Metric kRequestSeconds{.name = "rest_client_request_duration_seconds",
                                 .help = "Time until a reply, watches aside.",
                                 .bounds = kRequestBounds};
constexpr Metric kBuildInfo{"stowage_build_info", "Always 1, with our version and the Kubernetes that we answer as."};
constexpr Metric kLeading{"leader_election_master_status", "1 while this replica holds the named lease, else 0."};

bool MayWrite(const Lease* lease) { return !lease || lease->IsHeld(); }

}  // namespace

Daemon::Daemon(DaemonOptions options)
    : options_(std::move(options)),
      metrics_(options_.metric_limits),
      server_(options_.rest_config),
      pool_(server_, options_.config.client),
      authenticator_(options_.authentication.value_or(options_.rest_config)),
      authorizer_(options_.authorization.value_or(options_.rest_config)) {
  const std::string& url = options_.rest_config.server;
  server_.on_reply = [this, host = url.substr(url.find("://") + 3)](const Request& request, const Response& response) {
    const std::string code = response.status == Response::kNone ? "<error>" : std::to_string(response.status);
    metrics_.Count(kRequests, {{"code", code}, {"host", host}, {"method", request.method}});
    if (request.path.find("?watch=") != std::string::npos) return;
    metrics_.Observe(kRequestSeconds, {{"host", host}, {"verb", request.method}}, Seconds(response.elapsed));
  };
}

Result<std::unique_ptr<Daemon>> Daemon::Make(DaemonOptions options, const std::stop_token& stop) {
  std::unique_ptr<Daemon> daemon(new Daemon(std::move(options)));
  std::vector<std::string> warnings;
  // So that a faulty config is reported at once. The oldest version locks no gate.
  STOWAGE_TRY(daemon->Configure({.version = kOldestVersion}, warnings));
  const auto credential = daemon->server_.credentials.Await(stop);
  if (stop.stop_requested()) return daemon;
  if (!credential) return Fail(credential.error());
  STOWAGE_TRY(daemon->Serve(stop));

  if (!daemon->options_.features.version) {
    warnings.clear();
    STOWAGE_TRY(daemon->Configure(FindVersion(daemon->server_, !daemon->options_.fails_fast, stop), warnings));
  }
  for (const std::string& warning : warnings)
    Log(Severity::kWarning, "Check the version and the gates", {{"fault", warning}});
  return daemon;
}

Result<> Daemon::Configure(FoundVersion found, std::vector<std::string>& warnings) {
  EngineOptions engine = options_.engine;
  STOWAGE_ASSIGN(engine.features, options_.features.Resolve(found, warnings));
  return runner_.Configure(options_.config, std::move(engine));
}

Result<> Daemon::Serve(const std::stop_token& stop) {
  if (options_.serving.port == 0) return {};
  STOWAGE_TRY(certificates_.emplace(options_.client_certificates, authenticator_, stop).Check());
  review_.emplace(authenticator_, authorizer_, options_.review_lifetimes, stop);
  const Endpoints endpoints(health_, options_.serves_metrics ? &metrics_ : nullptr, *certificates_, *review_,
                            options_.open_paths);
  STOWAGE_ASSIGN(https_, HttpsServer::Start(options_.serving, endpoints));
  return {};
}

void Daemon::LogStart() {
  const Features& features = context().cluster.features();
  const std::string version = features.version.ToString();
  std::vector<std::string_view> profiles;
  for (const Profile& profile : context().scheduler.profiles().all()) profiles.emplace_back(profile.name);
  Log(options_.fails_fast ? Severity::kDetail : Severity::kInfo, "Starting",
      {{"version", STOWAGE_VERSION},
       {"kubernetesVersion", version},
       {"from", Describe(features.version_source)},
       {"featureGates", options_.features.gates},
       {"profiles", Join(profiles, ",")}});
  metrics_.Set(kBuildInfo, {{"version", STOWAGE_VERSION}, {"kubernetes_version", version}}, 1);
}

Result<> Daemon::Run(const std::stop_token& stop) {
  if (stop.stop_requested()) return {};
  LogStart();
  if (options_.fails_fast) STOWAGE_TRY(CheckAccess(stop));
  return options_.config.leader_election.enabled ? RunElected(stop) : Lead(stop, nullptr);
}

Result<> Daemon::CheckAccess(const std::stop_token& stop) {
  Client client(server_, stop);
  for (const WatchSpec& spec : OnePerKind(runner_.Kinds())) {
    if (spec.optional) continue;
    const Response reply = client.Call({.path = CollectionPath(*spec.kind) + "?limit=1"});
    if (reply.ok() || stop.stop_requested() || (reply.status == Response::kNotFound && !IsAlwaysServed(*spec.kind)))
      continue;
    return FailToReach("{}: cannot list {} objects: {}", client.url(), spec.kind->kind, reply.Describe());
  }
  return {};
}

Result<> Daemon::RunElected(const std::stop_token& stop) {
  const LeaderElection& election = options_.config.leader_election;
  if (election.name == LeaderElection().name && !context().scheduler.profiles().Handles(kDefaultSchedulerName)) {
    Log(Severity::kWarning, "This Lease is kube-scheduler's, so only one of the two will work at a time",
        {{"hint", "set leaderElection.resourceName in the config"}});
  }
  Lease lease(server_, election, NewIdentity());
  metrics_.Set(kLeading, {{"name", election.name}}, 0);
  health_.ready = true;  // A rolling update must not wait for a replica that can only stand by.
  if (!lease.Acquire(stop)) return {};
  metrics_.Set(kLeading, {{"name", election.name}}, 1);

  std::jthread renewer([&](const std::stop_token& done) {
    lease.RenewLoop(done, [this] { return Clock::now() < health_.stuck_at.load(); });
  });
  Result<> outcome = Lead(stop, &lease);
  renewer.request_stop();
  renewer.join();
  // While a write may yet land, the next leader is safer for waiting out the lease.
  if (pool_.Outstanding(RequestPriority::kUrgent) == 0 && !runner_.HasWritesInDoubt()) lease.Release();
  return outcome;
}

Result<> Daemon::Lead(const std::stop_token& stop, const Lease* lease) {
  health_.ready = false;
  const std::stop_callback wake_on_stop(stop, [this] { pool_.Wake(); });
  Informers informers(server_, context().scheduler.schema(), runner_.Kinds(), [this] { pool_.Wake(); });
  Instant last_turn = Clock::now();
  Instant attentive_since = last_turn;
  while (!stop.stop_requested() && !runner_.IsFinished()) {
    pool_.Advance([lease] { return MayWrite(lease); });
    if (!MayWrite(lease)) return FailToReach("lost the lease; stopping, so that only the new leader writes");
    for (ChangeBatch& batch : informers.Take()) {
      for (Change& change : batch.changes) runner_.Apply(std::move(change));
    }
    const Instant now = Clock::now();
    health_.stuck_at = now + 5min;
    // During a long turn nothing is read, so the silence is ours.
    if (now - std::exchange(last_turn, now) > server_.keepalive.read_idle / 2 + 1s) attentive_since = now;
    const std::optional<std::string> obstacle = Obstacle(informers, attentive_since, now);
    if (obstacle && lease) return FailToReach("{}; giving up the lease, so that another replica can work", *obstacle);
    if (obstacle && options_.fails_fast) return FailToReach("{}: {}", server_.rest_config.server, *obstacle);
    health_.ready = informers.IsLoaded() && !obstacle;
    if (informers.IsLoaded() && !runner_.IsStarted()) {
      const Cluster& cluster = context().cluster;
      Log(options_.fails_fast ? Severity::kDetail : Severity::kInfo, "The cluster is loaded",
          {{"nodes", std::to_string(cluster.nodes().size())}, {"pods", std::to_string(cluster.AllPods().size())}});
      runner_.Start(now);
    }
    const Instant next = runner_.IsStarted() ? runner_.Turn(now) : Instant::max();
    if (!runner_.IsFinished()) pool_.WaitUntil(std::min(next, now + 1s));
  }
  FinishWrites(lease);
  return {};
}

std::optional<std::string> Daemon::Obstacle(const Informers& informers, Instant since, Instant now) const {
  const Duration limit = server_.keepalive.UnreachableAfter();
  const auto is_too_long_ago = [&](Instant then) { return std::max(then, since) < now - limit; };
  const Informers::Silence silence = informers.LongestSilence();
  if (is_too_long_ago(silence.since)) {
    return fmt::format("{} objects could be neither listed nor watched for {}s", silence.kind, Seconds(limit));
  }
  if (!is_too_long_ago(pool_.served_at())) return std::nullopt;
  return fmt::format("no request has succeeded on the connection for writes for {}s", Seconds(limit));
}

void Daemon::FinishWrites(const Lease* lease) {
  EventQueue& events = context().events;
  const Instant deadline = Clock::now() + 5s;
  while (MayWrite(lease) && Clock::now() < deadline) {
    pool_.Advance([lease] { return MayWrite(lease); });
    const Instant next = events.Pump(Clock::now());
    if (events.IsDone() && pool_.Outstanding(RequestPriority::kUrgent) == 0) return;
    pool_.WaitUntil(std::min(next, deadline));
  }
}

}  // namespace stowage
