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
  while (queue.Count(PodQueue::State::kActive) > 0) order.push_back(Index(queue.Pop(kQueueStart)));
  EXPECT_THAT(order, testing::ElementsAre(1, 4, 0, 2, 3));
}

TEST(PodQueue, BackoffDoublesUpToItsLimit) {
  PodQueue queue(1s, 10s);
  Instant now = kQueueStart;
  queue.Activate(PodId{}, 0, now);
  for (const Duration expected : {1s, 2s, 4s, 8s, 10s, 10s}) {
    queue.BackOff(queue.Pop(now), now);
    EXPECT_EQ(queue.Advance(now), now + expected);
    queue.Advance(now += expected);
  }
}

TEST(PodQueue, AnUnschedulablePodWakesForItsOwnEventsOrAfterTheLongestWait) {
  PodQueue queue(1s, 10s);
  for (const EventMask events : {1U, 2U, 3U}) {
    queue.Activate(IdAt<PodId>(events), 0, kQueueStart);
    queue.AddUnschedulable(queue.Pop(kQueueStart), events, events == 3);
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

TEST(PodQueue, GangsGoByAgeAmongThemselvesAndAgainstOtherPods) {
  PodQueue queue(1s, 10s);
  const struct {
    int64_t sort_key;
    QueueAge age;
  } pods[] = {{0, {Time(30s), true}}, {0, {Time(20s), false}}, {0, {Time(10s), true}}, {1, {Time(40s), true}}};
  for (size_t i = 0; i < std::size(pods); ++i)
    queue.Activate(IdAt<PodId>(i), pods[i].sort_key, kQueueStart, pods[i].age);
  std::vector<size_t> order;
  while (queue.Count(PodQueue::State::kActive) > 0) order.push_back(Index(queue.Pop(kQueueStart)));
  EXPECT_THAT(order, testing::ElementsAre(3, 2, 1, 0));
}

TEST(PodQueue, GangsBackOffOnlyWhileTryingThemTakesMuchTime) {
  PodQueue queue(1s, 10s);
  queue.Activate(PodId{}, 0, kQueueStart, {.in_gang = true});
  for (const auto& [spent, state] : {std::pair(10ms, PodQueue::State::kActive), {1000ms, PodQueue::State::kBackoff}}) {
    queue.AddUnschedulable(queue.Pop(kQueueStart), 1);
    queue.ChargeGangs(spent, kQueueStart);
    queue.Wake(1);
    queue.Advance(kQueueStart);
    EXPECT_EQ(queue.StateOf(PodId{}), state);
  }
}

}  // namespace

}  // namespace stowage
