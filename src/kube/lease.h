#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "decode/scheduler_config.h"
#include "kube/client.h"

namespace stowage {

// One candidate for a Lease, by the rules that kube-scheduler follows, so that the two can share one.
// Clocks need not agree: a lease has expired when we have seen it unchanged for its whole duration.
class Lease {
 public:
  Lease(ApiServer& server, LeaderElection settings, std::string identity);

  // Waits until the lease is ours. False on a stop.
  bool Acquire(const std::stop_token& stop);
  // Renews the lease until a stop, until it is lost, or until `is_working` says no.
  void RenewLoop(const std::stop_token& stop, const std::function<bool()>& is_working = {});
  // Lets the next candidate in at once. Call it only when no write is in flight.
  void Release();

  // For any thread. It turns false renewDeadline after the last renewal, and before anyone else can take over.
  bool IsHeld() const { return Clock::now() < held_until_.load(); }

 private:
  enum class Attempt { kWon, kHeldByAnother, kFailed };

  Attempt TryToHold();
  Attempt Renew();
  Attempt Conclude(const Response& response, Instant sent, bool is_renewal);
  Duration Timeout() const;
  Response Send(std::string method, std::string body = {});
  std::string Body(std::string_view holder) const;
  void Observe(Document lease);
  Field Spec() const { return Field(observed_)["spec"]; }
  std::string_view Holder() const { return Spec()["holderIdentity"].Text(); }

  Client client_;  // One throughout, since on a slow path a new connection costs several replies.
  const LeaderElection settings_;
  const std::string identity_;
  Document observed_;  // Empty until the lease has been seen.
  Instant observed_at_;
  Instant renewed_at_;     // When the last write that succeeded was sent.
  Duration reply_time_{};  // Of that write.
  std::atomic<Instant> held_until_{Instant::min()};
};

// The host's name and a random suffix, so that a restarted process is a new candidate.
std::string NewIdentity();
std::string HostName();

}  // namespace stowage
