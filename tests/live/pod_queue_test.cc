#include "live/scheduling/pod_queue.h"

#include <gmock/gmock.h>

namespace stowage {
namespace {

using namespace std::chrono_literals;

constexpr Instant kQueueStart{1h};

TEST(PodQueue, GoesByRankAndThenByArrival) {
  PodQueue queue(1s, 10s);
  const int64_t ranks[] = {0, 5, 0, -3, 5};
  for (size_t i = 0; i < std::size(ranks); ++i) queue.Activate(IdAt<PodId>(i), ranks[i], kQueueStart);
  std::vector<size_t> order;
  while (const std::optional<PodId> pod = queue.Pop(kQueueStart)) order.push_back(Index(*pod));
  EXPECT_THAT(order, testing::ElementsAre(1, 4, 0, 2, 3));
}

TEST(PodQueue, BackoffDoublesUpToItsLimit) {
  PodQueue queue(1s, 10s);
  Instant now = kQueueStart;
  queue.Activate(PodId{}, 0, now);
  for (const Duration expected : {1s, 2s, 4s, 8s, 10s, 10s}) {
    queue.BackOff(queue.Pop(now).value(), now);
    EXPECT_EQ(queue.Advance(now), now + expected);
    queue.Advance(now += expected);
  }
}

TEST(PodQueue, AParkedPodWakesForItsOwnCausesOrAfterTheLongestParking) {
  PodQueue queue(1s, 10s);
  for (const unsigned wakers : {1U, 2U, 3U}) {
    queue.Activate(IdAt<PodId>(wakers), 0, kQueueStart);
    queue.AddUnschedulable(queue.Pop(kQueueStart).value(), wakers, wakers == 3);
  }
  queue.Wake(2);
  EXPECT_EQ(queue.StateOf(PodId{1}), PodQueue::State::kUnschedulable);
  EXPECT_EQ(queue.StateOf(PodId{2}), PodQueue::State::kBackoff);
  EXPECT_EQ(queue.StateOf(PodId{3}), PodQueue::State::kActive);
  queue.Remove(PodId{2});
  queue.Advance(kQueueStart + PodQueue::kLongestUnschedulable);
  EXPECT_EQ(queue.Count(PodQueue::State::kActive), 2);
  EXPECT_EQ(queue.Count(PodQueue::State::kBackoff), 0);
}

}  // namespace
}  // namespace stowage
