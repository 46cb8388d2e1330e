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
// limit of their own, as in kube-scheduler. Only Wake may be called from another thread.
class RequestPool final : public Writer {
 public:
  RequestPool(ApiServer& server, const ClientConnection& limits);

  void Send(RequestPriority priority, Request request, Done done) override;
  bool HasRoom(RequestPriority priority) const override;
  // Requests that have had no final reply.
  size_t Outstanding(RequestPriority priority) const { return At(priority).outstanding; }
  size_t InFlight(RequestPriority priority) const { return At(priority).in_flight; }

  // Starts what may start, and calls back for the replies that have come. Nothing is sent outside this call.
  // `may_send` is asked last, since getting a credential can take long.
  void Advance(const std::function<bool()>& may_send = {});
  // Returns when Advance has something to do, on Wake, or at `deadline`.
  void WaitUntil(Instant deadline);
  void Wake() { transport_.Wake(); }

 private:
  struct Job {
    RequestPriority priority;
    Request request;
    Done done;
    int attempts = 0;
  };
  struct Queue {
    std::deque<std::shared_ptr<Job>> waiting;
    size_t in_flight = 0;
    size_t outstanding = 0;
  };

  Queue& At(RequestPriority priority) { return queues_.at(static_cast<size_t>(priority)); }
  const Queue& At(RequestPriority priority) const { return queues_.at(static_cast<size_t>(priority)); }
  RateLimit& RateOf(RequestPriority priority) {
    return priority >= RequestPriority::kOverdueEvents ? event_rate_ : rate_;
  }
  size_t Width(RequestPriority priority) const;
  Instant NextStart(RequestPriority priority);
  void StartNext(RequestPriority priority, Instant now);
  void OnReply(const std::shared_ptr<Job>& job, const Response& response);

  std::array<Queue, kRequestPriorities.size()> queues_;
  std::multimap<Instant, std::shared_ptr<Job>> delayed_;
  RateLimit rate_;
  RateLimit event_rate_;
  Transport transport_;
};

}  // namespace stowage
