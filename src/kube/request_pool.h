#pragma once

#include <array>
#include <deque>
#include <map>

#include "decode/scheduler_config.h"
#include "kube/rate_limit.h"
#include "kube/transport.h"
#include "kube/writer.h"

namespace stowage {

// A bounded number of requests in flight on one connection, within the config's qps and burst. Events have a rate
// limit of their own, as in kube-scheduler. It pings a silent connection, and replaces a dead one.
// Only Wake may be called from another thread.
class RequestPool final : public Writer {
 public:
  RequestPool(ApiServer& server, const ClientConnection& limits);

  void Send(RequestPriority priority, Request request, Done done) override;
  bool HasRoom(RequestPriority priority) const override;
  // Requests that have had no final reply.
  size_t Outstanding(RequestPriority priority) const { return At(priority).outstanding; }

  // Starts what may start, and calls back for the replies that have come. Nothing is sent outside this call.
  // `may_send` is asked last, just before anything leaves.
  void Advance(const std::function<bool()>& may_send = {});
  // Returns when Advance has something to do, on Wake, or at `deadline`.
  void WaitUntil(Instant deadline);
  void Wake() override { transport_.Wake(); }
  // When the server last carried out a request. A ping counts, so writes that are all denied do not age it.
  Instant served_at() const { return served_at_; }

 private:
  struct Job {
    RequestPriority priority;
    Request request;
    Done done;
    int attempts = 0;
    bool is_slow = false;
  };
  struct Queue {
    std::deque<std::shared_ptr<Job>> waiting;
    size_t in_flight = 0;
    size_t outstanding = 0;
    size_t slow = 0;  // Of those in flight. They leave their room to others.
    std::deque<std::pair<Instant, std::weak_ptr<Job>>> slow_from;
  };

  Queue& At(RequestPriority priority) { return queues_.at(static_cast<size_t>(priority)); }
  const Queue& At(RequestPriority priority) const { return queues_.at(static_cast<size_t>(priority)); }
  RateLimit& RateOf(RequestPriority priority) {
    return priority >= RequestPriority::kOverdueEvents ? event_rate_ : rate_;
  }
  size_t Width(RequestPriority priority) const;
  void MarkSlow(RequestPriority priority, Instant now);
  void KeepAlive(Instant now);
  void NoteReply(const Response& response);
  Instant NextStart(RequestPriority priority);
  void StartNext(RequestPriority priority, Instant now);
  void OnReply(const std::shared_ptr<Job>& job, const Response& response);

  std::array<Queue, kRequestPriorities.size()> queues_;
  std::multimap<Instant, std::shared_ptr<Job>> delayed_;
  RateLimit rate_;
  RateLimit event_rate_;
  size_t urgent_in_a_row_ = 0;

  const Keepalive& keepalive_;
  // It must reach etcd, as /version does not. Every role may list nodes, no webhook sees a read, and the reply is
  // empty.
  Request ping_{.path = "/api/v1/nodes?limit=1&fieldSelector=metadata.name%3Dstowage-ping"};
  Instant served_at_ = Clock::now();
  Instant next_ping_;        // At the earliest.
  bool is_suspect_ = false;  // The connection is replaced once it is idle.
  Transport transport_;
};

}  // namespace stowage
