#include "kube/request_pool.h"

namespace stowage {
namespace {

constexpr size_t kUrgentWidth = 64;
constexpr size_t kBackgroundWidth = 16;

}  // namespace

RequestPool::RequestPool(ApiServer& server, const ClientConnection& limits)
    : rate_(limits.qps, limits.burst),
      event_rate_(limits.qps, limits.burst),
      transport_(server, Transport::Mode::kMultiplexed) {}

void RequestPool::Send(RequestPriority priority, Request request, Done done) {
  At(priority).waiting.push_back(std::make_shared<Job>(Job{priority, std::move(request), std::move(done)}));
  ++At(priority).outstanding;
}

// While binds keep the server busy, the other lanes shrink to a trickle: they yield, but never starve.
size_t RequestPool::Width(RequestPriority priority) const {
  if (priority == RequestPriority::kUrgent || priority == RequestPriority::kOverdueEvents) return kUrgentWidth;
  const Queue& urgent = At(RequestPriority::kUrgent);
  return urgent.in_flight >= kBackgroundWidth ? 1 : kBackgroundWidth;
}

bool RequestPool::HasRoom(RequestPriority priority) const { return At(priority).outstanding < Width(priority); }

Instant RequestPool::NextStart(RequestPriority priority) {
  const Queue& queue = At(priority);
  return queue.waiting.empty() || queue.in_flight >= Width(priority) ? Instant::max() : RateOf(priority).NextAllowed();
}

void RequestPool::StartNext(RequestPriority priority, Instant now) {
  Queue& queue = At(priority);
  const std::shared_ptr<Job> job = std::move(queue.waiting.front());
  queue.waiting.pop_front();
  ++queue.in_flight;
  RateOf(priority).Take(now);
  transport_.Start(job->request, [this, job](const Response& response) { OnReply(job, response); });
}

void RequestPool::OnReply(const std::shared_ptr<Job>& job, const Response& response) {
  Queue& queue = At(job->priority);
  --queue.in_flight;
  if (const std::optional<Duration> delay = RetryDelay(job->request, response, ++job->attempts)) {
    delayed_.emplace(Clock::now() + *delay, job);  // It keeps its room, so a throttled server gets fewer requests.
    return;
  }
  --queue.outstanding;
  job->done(response);
}

void RequestPool::Advance(const std::function<bool()>& may_send) {
  const Instant now = Clock::now();
  while (!delayed_.empty() && delayed_.begin()->first <= now) {
    std::shared_ptr<Job> job = std::move(delayed_.extract(delayed_.begin()).mapped());
    At(job->priority).waiting.push_front(job);
  }
  for (const RequestPriority priority : kRequestPriorities) {
    while (NextStart(priority) <= now) StartNext(priority, now);
  }
  if (!may_send || may_send()) transport_.Advance();
}

void RequestPool::WaitUntil(Instant deadline) {
  for (const RequestPriority priority : kRequestPriorities) deadline = std::min(deadline, NextStart(priority));
  if (!delayed_.empty()) deadline = std::min(deadline, delayed_.begin()->first);
  const Instant now = Clock::now();
  if (deadline > now) transport_.Wait(deadline - now);
}

}  // namespace stowage
