#pragma once

#include <array>
#include <deque>
#include <map>

#include "formats/scheduler_config.h"
#include "kube/rate_limit.h"
#include "kube/transport.h"
#include "kube/writer.h"

namespace stowage {

// A bounded number of requests in flight on one connection, within the config's qps and burst. Events have a rate
// limit of their own, as in kube-scheduler. Only Wake may be called from another thread.
class RequestPool final : public Writer {
 public:
  RequestPool(ApiServer& server, const ClientConnection& limits);

  void Send(Lane lane, Request request, Done done) override;
  bool HasRoom(Lane lane) const override;
  // Requests that have had no final reply.
  size_t Outstanding(Lane lane) const { return At(lane).outstanding; }
  size_t InFlight(Lane lane) const { return At(lane).in_flight; }

  // Starts what may start, and calls back for the replies that have come. Nothing is sent outside this call.
  // `may_send` is asked last, since getting a credential can take long.
  void Advance(const std::function<bool()>& may_send = {});
  // Returns when Advance has something to do, on Wake, or at `deadline`.
  void WaitUntil(Instant deadline);
  void Wake() { transport_.Wake(); }

 private:
  struct Job {
    Lane lane;
    Request request;
    Done done;
    int attempts = 0;
  };
  struct Queue {
    std::deque<std::shared_ptr<Job>> waiting;
    size_t in_flight = 0;
    size_t outstanding = 0;
  };

  Queue& At(Lane lane) { return lanes_.at(static_cast<size_t>(lane)); }
  const Queue& At(Lane lane) const { return lanes_.at(static_cast<size_t>(lane)); }
  RateLimit& RateOf(Lane lane) { return lane >= Lane::kOverdueEvents ? event_rate_ : rate_; }
  size_t Width(Lane lane) const;
  Instant NextStart(Lane lane);
  void StartNext(Lane lane, Instant now);
  void OnReply(const std::shared_ptr<Job>& job, const Response& response);

  std::array<Queue, kLanes.size()> lanes_;
  std::multimap<Instant, std::shared_ptr<Job>> delayed_;
  RateLimit rate_;
  RateLimit event_rate_;
  Transport transport_;
};

}  // namespace stowage
