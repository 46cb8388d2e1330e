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

void RequestPool::Send(Lane lane, Request request, Done done) {
  At(lane).waiting.push_back(std::make_shared<Job>(Job{lane, std::move(request), std::move(done)}));
  ++At(lane).outstanding;
}

// While binds keep the server busy, the other lanes shrink to a trickle: they yield, but never starve.
size_t RequestPool::Width(Lane lane) const {
  if (lane == Lane::kUrgent || lane == Lane::kOverdueEvents) return kUrgentWidth;
  const Queue& urgent = At(Lane::kUrgent);
  return urgent.in_flight >= kBackgroundWidth ? 1 : kBackgroundWidth;
}

bool RequestPool::HasRoom(Lane lane) const { return At(lane).outstanding < Width(lane); }

Instant RequestPool::NextStart(Lane lane) {
  const Queue& queue = At(lane);
  return queue.waiting.empty() || queue.in_flight >= Width(lane) ? Instant::max() : RateOf(lane).NextAllowed();
}

void RequestPool::StartNext(Lane lane, Instant now) {
  Queue& queue = At(lane);
  const std::shared_ptr<Job> job = std::move(queue.waiting.front());
  queue.waiting.pop_front();
  ++queue.in_flight;
  RateOf(lane).Take(now);
  transport_.Start(job->request, [this, job](const Response& response) { OnReply(job, response); });
}

void RequestPool::OnReply(const std::shared_ptr<Job>& job, const Response& response) {
  Queue& queue = At(job->lane);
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
    At(job->lane).waiting.push_front(job);
  }
  for (const Lane lane : kLanes) {
    while (NextStart(lane) <= now) StartNext(lane, now);
  }
  if (!may_send || may_send()) transport_.Advance();
}

void RequestPool::WaitUntil(Instant deadline) {
  for (const Lane lane : kLanes) deadline = std::min(deadline, NextStart(lane));
  if (!delayed_.empty()) deadline = std::min(deadline, delayed_.begin()->first);
  const Instant now = Clock::now();
  if (deadline > now) transport_.Wait(deadline - now);
}

}  // namespace stowage
