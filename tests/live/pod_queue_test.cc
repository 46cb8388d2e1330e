#include "live/scheduling/pod_queue.h"

#include <gmock/gmock.h>

namespace stowage {
namespace {

using namespace std::chrono_literals;

constexpr Instant kQueueStart{1h};

TEST(PodQueue, GoesBySortKeyAndThenByArrival) {
  PodQueue queue(1s, 10s);
  const int64_t ranks[] = {0, 5, 0, -3, 5};
  for (size_t i = 0; i < std::size(ranks); ++i) queue.Activate(IdAt<PodId>(i), ranks[i], kQueueStart);
  std::vector<size_t> order;
  while (queue.Count(PodQueue::State::kActive) > 0) order.push_back(Index(queue.Pop(kQueueStart).at(0)));
  EXPECT_THAT(order, testing::ElementsAre(1, 4, 0, 2, 3));
}

TEST(PodQueue, BackoffDoublesUpToItsLimit) {
  PodQueue queue(1s, 10s);
  Instant now = kQueueStart;
  queue.Activate(PodId{}, 0, now);
  for (const Duration expected : {1s, 2s, 4s, 8s, 10s, 10s}) {
    queue.BackOff(queue.Pop(now).at(0), now);
    EXPECT_EQ(queue.Advance(now), now + expected);
    queue.Advance(now += expected);
  }
}

TEST(PodQueue, AnUnschedulablePodWakesForItsOwnEventsOrAfterTheLongestWait) {
  PodQueue queue(1s, 10s);
  for (const EventMask events : {1U, 2U, 3U}) {
    queue.Activate(IdAt<PodId>(events), 0, kQueueStart);
    queue.AddUnschedulable(queue.Pop(kQueueStart).at(0), events, events == 3);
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

TEST(PodQueue, OneActiveMemberBringsItsWholeGroupButForTheGatedAndThoseInFlight) {
  using testing::ElementsAre;
  PodQueue queue(1s, 10s);
  for (size_t i = 0; i < 4; ++i) queue.Activate(IdAt<PodId>(i), 0, kQueueStart, "job");
  queue.Activate(PodId{9}, 0, kQueueStart);
  EXPECT_THAT(queue.Pop(kQueueStart), ElementsAre(PodId{0}, PodId{1}, PodId{2}, PodId{3}));
  queue.AddUnschedulable(PodId{0}, 1);
  queue.BackOff(PodId{1}, kQueueStart);
  queue.Gate(PodId{2});
  queue.Activate(PodId{4}, 5, kQueueStart, "job");
  EXPECT_THAT(queue.Pop(kQueueStart), ElementsAre(PodId{4}, PodId{0}, PodId{1}));
  EXPECT_THAT(queue.Pop(kQueueStart), ElementsAre(PodId{9}));

  queue.Remove(PodId{0});
  queue.Activate(PodId{0}, 0, kQueueStart);
  queue.BackOff(PodId{1}, kQueueStart);
  EXPECT_THAT(queue.Pop(kQueueStart), ElementsAre(PodId{0})) << "a new pod with the same id is no member";
}

}  // namespace

}  // namespace stowage
