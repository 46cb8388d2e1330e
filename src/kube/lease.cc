#include "kube/lease.h"

#include <unistd.h>

#include <array>
#include <random>

#include "kube/log.h"
#include "syntax/json_writer.h"

namespace stowage {
namespace {

void LogLeaseFailure(const Error& error) {
  Log(Severity::kWarning, "Cannot take or renew the lease", {{"error", error.message}});
}

}  // namespace

Lease::Lease(ApiServer& server, LeaderElection settings, std::string identity)
    : client_(server), settings_(std::move(settings)), identity_(std::move(identity)) {}

bool Lease::Acquire(const std::stop_token& stop) {
  client_.StopOn(stop);
  std::string reported;
  while (TryToHold() != Attempt::kWon) {
    if (Holder() != reported) {
      reported = Holder();
      Log(Severity::kInfo, "Standing by", {{"lease", ObjectKey(settings_.ns, settings_.name)}, {"leader", reported}});
    }
    if (!SleepFor(Jittered(settings_.retry_period), stop)) return false;
  }
  Log(Severity::kInfo, "Leading", {{"lease", ObjectKey(settings_.ns, settings_.name)}, {"identity", identity_}});
  return true;
}

void Lease::RenewLoop(const std::stop_token& stop, const std::function<bool()>& is_working) {
  client_.StopOn(stop);
  Instant next = renewed_at_ + settings_.retry_period;
  while (SleepFor(next - Clock::now(), stop) && IsHeld() && (!is_working || is_working())) {
    const Attempt attempt = Renew();
    if (attempt == Attempt::kHeldByAnother) held_until_ = Instant::min();
    next = attempt == Attempt::kWon ? renewed_at_ + settings_.retry_period : Clock::now() + settings_.retry_period / 8;
  }
}

void Lease::Release() {
  if (!IsHeld()) return;
  client_.StopOn({});
  // A renewal that was cut short may have landed, so read the lease again.
  if (Result<Document> lease = Send("GET").Json()) Observe(std::move(*lease));
  held_until_ = Instant::min();
  if (Holder() != identity_) return;
  const Response response = Send("PUT", Body(""));
  if (!response.ok()) Log(Severity::kWarning, "Cannot release the lease", {{"error", response.Describe()}});
}

// One write from the version last seen is enough, unless someone else has written since.
Lease::Attempt Lease::Renew() {
  if (Holder() != identity_) return TryToHold();
  const Instant sent = Clock::now();
  const Response response = Send("PUT", Body(identity_));
  return response.refused() ? TryToHold() : Conclude(response, sent, true);
}

Lease::Attempt Lease::TryToHold() {
  const bool is_renewal = IsHeld();
  const Response current = Send("GET");
  const bool exists = current.status != Response::kNotFound;
  if (exists) {
    Result<Document> lease = current.Json();
    if (!lease) {
      LogLeaseFailure(lease.error());
      return Attempt::kFailed;
    }
    Observe(std::move(*lease));
  }
  // Deleting a lease does not stop its holder, so one that has vanished is waited out like any other.
  const std::chrono::seconds duration(Spec()["leaseDurationSeconds"].Int32().value_or(0));
  if (!Holder().empty() && Holder() != identity_ && Clock::now() < observed_at_ + duration) {
    return Attempt::kHeldByAnother;
  }
  if (!exists) observed_ = {};

  const Instant sent = Clock::now();
  return Conclude(Send(exists ? "PUT" : "POST", Body(identity_)), sent, is_renewal);
}

Lease::Attempt Lease::Conclude(const Response& response, Instant sent, bool is_renewal) {
  Result<Document> written = response.Json();
  if (!written) {
    LogLeaseFailure(written.error());
    return Attempt::kFailed;
  }
  Observe(std::move(*written));
  if (is_renewal && !IsHeld()) return Attempt::kFailed;  // Once lapsed, it stays lapsed.
  renewed_at_ = sent;
  reply_time_ = response.elapsed;
  // Others count the lease's duration from no earlier than `sent`, so a late reply may use up only half of the margin.
  const Duration margin = settings_.lease_duration - settings_.renew_deadline;
  held_until_ = sent + settings_.renew_deadline + std::min(reply_time_, margin / 2);
  return Attempt::kWon;
}

// A holder stops waiting halfway, but only if a new connection could then still succeed. That takes two replies or
// more.
Duration Lease::Timeout() const {
  const Duration half = settings_.renew_deadline / 2;
  const bool can_reconnect = IsHeld() && Clock::now() + half + 2 * reply_time_ < held_until_.load();
  return can_reconnect ? half : settings_.renew_deadline;
}

Response Lease::Send(std::string method, std::string body) {
  std::string path = fmt::format("/apis/coordination.k8s.io/v1/namespaces/{}/leases", UrlEscaped(settings_.ns));
  if (method != "POST") path += "/" + UrlEscaped(settings_.name);
  return client_.Call({.method = std::move(method),
                       .path = std::move(path),
                       .body = std::move(body),
                       .timeout = Timeout(),
                       .waits_when_throttled = false});
}

// The observed metadata carries its resourceVersion, so of two candidates only one can write.
std::string Lease::Body(std::string_view holder) const {
  const std::string now = FormatMicroTime(WallClock::now());
  const bool is_new = !Field(observed_);
  const bool takes_over = !is_new && !holder.empty() && Holder() != holder;
  const auto duration = std::chrono::ceil<std::chrono::seconds>(settings_.lease_duration);
  JsonWriter json;
  json.BeginObject().Member("apiVersion", "coordination.k8s.io/v1").Member("kind", "Lease");
  if (is_new) {
    json.BeginObject("metadata").Member("namespace", settings_.ns).Member("name", settings_.name).EndObject();
  } else {
    json.Member("metadata", Field(observed_)["metadata"]);
  }
  json.BeginObject("spec").Member("holderIdentity", holder);
  json.Member("leaseDurationSeconds", holder.empty() ? 1 : duration.count());
  json.Member("acquireTime", takes_over ? now : Spec()["acquireTime"].String(now)).Member("renewTime", now);
  json.Member("leaseTransitions", Spec()["leaseTransitions"].Int().value_or(0) + (takes_over ? 1 : 0));
  return json.EndObject().EndObject().Take();
}

void Lease::Observe(Document lease) {
  const auto record = [](const Document& each) { return JsonWriter().Value(Field(each)["spec"]).Take(); };
  if (record(lease) != record(observed_)) observed_at_ = Clock::now();
  observed_ = std::move(lease);
}

std::string HostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string NewIdentity() {
  std::random_device random;
  return fmt::format("{}_{:08x}{:08x}", HostName(), random(), random());
}

}  // namespace stowage
