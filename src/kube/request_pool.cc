#include "kube/request_pool.h"

#include <algorithm>

#include "kube/log.h"

namespace stowage {
namespace {

constexpr size_t kUrgentWidth = 64;
constexpr size_t kBackgroundWidth = 16;
// A webhook may hang on some pods' requests. They must not fill a lane, but a server that hangs on all gets only so
// many.
constexpr Duration kSlowAfter = std::chrono::seconds(1);
constexpr size_t kMostSlowPerWidth = 15;
// Where the rate limit is what holds requests back, a status gets its turn after this many urgent ones.
constexpr size_t kMostUrgentInARow = 4;

}  // namespace

RequestPool::RequestPool(ApiServer& server, const ClientConnection& limits)
    : rate_(limits.qps, limits.burst),
      event_rate_(limits.qps, limits.burst),
      keepalive_(server.keepalive),
      transport_(server, Transport::Mode::kMultiplexed) {}

void RequestPool::Send(RequestPriority priority, Request request, Done done) {
  At(priority).waiting.push_back(std::make_shared<Job>(Job{priority, std::move(request), std::move(done)}));
  ++At(priority).outstanding;
}

// While binds keep the server busy, the other priorities shrink to a trickle: they yield, but never starve.
size_t RequestPool::Width(RequestPriority priority) const {
  if (priority == RequestPriority::kUrgent || priority == RequestPriority::kOverdueEvents) return kUrgentWidth;
  const Queue& urgent = At(RequestPriority::kUrgent);
  return urgent.in_flight >= kBackgroundWidth + urgent.slow ? 1 : kBackgroundWidth;
}

bool RequestPool::HasRoom(RequestPriority priority) const {
  return At(priority).outstanding < Width(priority) + At(priority).slow;
}

Instant RequestPool::NextStart(RequestPriority priority) {
  const Queue& queue = At(priority);
  return queue.waiting.empty() || queue.in_flight >= Width(priority) + queue.slow ? Instant::max()
                                                                                  : RateOf(priority).NextAllowed();
}

void RequestPool::StartNext(RequestPriority priority, Instant now) {
  Queue& queue = At(priority);
  const std::shared_ptr<Job> job = std::move(queue.waiting.front());
  queue.waiting.pop_front();
  ++queue.in_flight;
  RateOf(priority).Take(now);
  if (priority == RequestPriority::kUrgent) ++urgent_in_a_row_;
  if (priority == RequestPriority::kStatus) urgent_in_a_row_ = 0;
  if (job->attempts == 0) queue.slow_from.emplace_back(now + kSlowAfter, job);
  transport_.Start(job->request, [this, job](const Response& response) { OnReply(job, response); });
}

void RequestPool::OnReply(const std::shared_ptr<Job>& job, const Response& response) {
  Queue& queue = At(job->priority);
  --queue.in_flight;
  if (std::exchange(job->is_slow, false)) --queue.slow;
  NoteReply(response);
  if (const std::optional<Duration> delay = RetryDelay(job->request, response, ++job->attempts)) {
    delayed_.emplace(Clock::now() + *delay, job);  // It keeps its room, so a throttled server gets fewer requests.
    return;
  }
  --queue.outstanding;
  job->done(response);
}

void RequestPool::MarkSlow(RequestPriority priority, Instant now) {
  Queue& queue = At(priority);
  const size_t most = kMostSlowPerWidth * (priority == RequestPriority::kUrgent ? kUrgentWidth : kBackgroundWidth);
  for (; !queue.slow_from.empty(); queue.slow_from.pop_front()) {
    const std::shared_ptr<Job> job = queue.slow_from.front().second.lock();
    if (!job || job->attempts > 0) continue;  // It was answered.
    if (queue.slow_from.front().first > now) return;
    if (queue.slow >= most) continue;
    job->is_slow = true;
    ++queue.slow;
  }
}

void RequestPool::NoteReply(const Response& response) {
  is_suspect_ |= response.timed_out;
  if (response.ok()) served_at_ = Clock::now();
}

// libcurl does not wait for the answer to an HTTP/2 ping, so a cheap request stands in for one.
void RequestPool::KeepAlive(Instant now) {
  // The ping may have taken another connection than the request that timed out.
  if (transport_.IsIdle() && std::exchange(is_suspect_, false)) transport_.Reconnect();
  if (now < std::max(next_ping_, served_at_ + keepalive_.read_idle)) return;
  next_ping_ = Instant::max();
  ping_.timeout = keepalive_.ping_timeout;
  transport_.Start(ping_, [this](const Response& response) {
    NoteReply(response);
    next_ping_ = Clock::now() + std::chrono::seconds(1);
    if (response.ok()) return;
    if (!response.timed_out) {
      Log(Severity::kWarning, "A ping failed on the connection for writes", {{"error", response.Describe()}});
      is_suspect_ |= response.status != Response::kThrottled;  // A balancer may have a better server.
      return;
    }
    Log(Severity::kWarning, "The connection for writes is silent; making a new one");
    is_suspect_ = false;
    transport_.Reconnect();
  });
}

void RequestPool::Advance(const std::function<bool()>& may_send) {
  const Instant now = Clock::now();
  while (!delayed_.empty() && delayed_.begin()->first <= now) {
    std::shared_ptr<Job> job = std::move(delayed_.extract(delayed_.begin()).mapped());
    At(job->priority).waiting.push_front(job);
  }
  KeepAlive(now);
  if (urgent_in_a_row_ >= kMostUrgentInARow && NextStart(RequestPriority::kStatus) <= now)
    StartNext(RequestPriority::kStatus, now);
  for (const RequestPriority priority : kRequestPriorities) {
    MarkSlow(priority, now);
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
