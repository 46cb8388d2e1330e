#include <gmock/gmock.h>
#include <malloc.h>

#include "live/test_daemon.h"

namespace stowage {
namespace {

using namespace std::chrono_literals;

#ifdef STOWAGE_SANITIZED
constexpr bool kMeasuresMemory = false;  // Sanitizers replace the allocator, and are too slow for the full size.
#else
constexpr bool kMeasuresMemory = true;
#endif
constexpr int kChurnScale = kMeasuresMemory ? 1 : 100;

size_t HeapBytes() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

class Churn : public testing::Test, public TestDaemon {
 protected:
  Churn() {
    for (int i = 0; i < 10; ++i) Set(MakeNode(fmt::format("n{}", i), 10));
    StartScheduling();
  }

  // Each 50 pods are a new workload.
  static Pod Numbered(Pod pod, int number) {
    pod.meta.name = pod.meta.uid = fmt::format("a-pod-with-a-long-name-{}", number);
    pod.meta.labels = {{"app", std::to_string(number / 50)}};
    return pod;
  }

  const Pod small = MakePod("small", 1);
  const Pod huge = MakePod("huge", 11);
};

TEST_F(Churn, MemoryIsFlatOver200000Pods) {
  constexpr int kPods = 200'000 / kChurnScale;
  constexpr int kWave = 50;
  const Cluster& cluster = runner.context().cluster;
  size_t binds = 0;
  size_t peaks[4] = {};  // Of each quarter. Caches fill and are swept, so single readings would differ.
  for (int first = 0; first < kPods; first += kWave) {
    std::vector<Pod> wave;
    wave.reserve(kWave);
    for (int i = first; i < first + kWave; ++i) wave.push_back(Numbered(i % 10 == 0 ? huge : small, i));
    for (const Pod& pod : wave) runner.Apply({pod});
    Wait(1s);
    binds += writer.AnswerAll(RequestPriority::kUrgent).size();
    for (const Pod& pod : wave) {
      const std::optional<NodeId> node = cluster.NodeOf(cluster.FindPod(pod.meta.Key()).value());
      if (node) runner.Apply({BoundTo(pod, cluster.nodes().NameOf(*node))});
    }
    for (const Pod& pod : wave) runner.Apply({pod, true});
    writer.AnswerAll(RequestPriority::kStatus);
    writer.AnswerAll(RequestPriority::kEvents);
    size_t& peak = peaks[4 * first / kPods];
    peak = std::max(peak, HeapBytes());
  }
  EXPECT_EQ(binds, kPods / 10 * 9);
  if (!kMeasuresMemory) GTEST_SKIP() << "the churn has run, but a sanitizer's allocator hides the memory in use";
  RecordProperty("peak_bytes_by_quarter", testing::PrintToString(peaks));
  EXPECT_LE(peaks[3], peaks[1] + 100'000) << "a leak of one byte for each pod would show";
}

// The API server takes no events or statuses at all, as if it could not keep up.
TEST_F(Churn, WithAHundredThousandPendingPodsMemoryStaysFlatAndOthersKeepFlowing) {
  constexpr int kPending = 100'000 / kChurnScale;
  for (int i = 0; i < kPending; ++i) runner.Apply({Numbered(huge, i)});
  std::vector<size_t> bytes;
  for (int round = 0; round < 5; ++round) {
    // A new node changes every pod's message, which is the worst case for events.
    Set(MakeNode(fmt::format("added{}", round), 10));
    for (now += 10s; runner.Turn(now) <= now;) continue;
    Set(Numbered(small, kPending + round));
    EXPECT_THAT(writer.AnswerAll(RequestPriority::kUrgent), testing::ElementsAre(testing::HasSubstr("/binding")));
    bytes.push_back(HeapBytes());
  }
  if (!kMeasuresMemory) GTEST_SKIP() << "the churn has run, but a sanitizer's allocator hides the memory in use";
  RecordProperty("bytes_by_round", testing::PrintToString(bytes));
  EXPECT_LE(bytes.back(), bytes[1] + bytes[1] / 100);
}

}  // namespace
}  // namespace stowage
