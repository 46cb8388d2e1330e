#include "live/event_queue.h"

#include <gmock/gmock.h>

#include "live/test_daemon.h"

namespace stowage {
namespace {

using namespace std::chrono_literals;

class Events : public testing::Test {
 protected:
  static Pod Named(const std::string& name) { return {.meta = {.ns = "ns", .name = name, .uid = name}}; }

  std::vector<std::string> Drain(Duration after = {}) {
    now += after;
    std::vector<std::string> written;
    for (queue.Pump(now); !writer.In(RequestPriority::kEvents).empty(); queue.Pump(now))
      written.push_back(writer.Answer(RequestPriority::kEvents));
    return written;
  }

  HeldWriter writer;
  Metrics metrics;
  EventQueue queue{writer, metrics, "host"};
  std::unique_ptr<EventRecorder> recorder = queue.RecorderFor("mine");
  Instant now = Clock::now();
};

TEST_F(Events, RepeatsBecomeOneSeriesThatIsUpdatedRarely) {
  recorder->FailedScheduling(Named("a"), "full");
  EXPECT_THAT(Drain(), testing::ElementsAre(testing::ContainsRegex("^POST .*\"reportingInstance\":\"mine-host\"")));
  recorder->FailedScheduling(Named("a"), "full");
  EXPECT_THAT(Drain(), testing::ElementsAre(testing::ContainsRegex("^PATCH .*\"count\":2,")));
  for (int i = 0; i < 50; ++i) recorder->FailedScheduling(Named("a"), "full");
  EXPECT_THAT(Drain(), testing::IsEmpty());
  EXPECT_THAT(Drain(3min), testing::ElementsAre(testing::ContainsRegex("^PATCH .*\"count\":52,")));
}

TEST_F(Events, AFloodOfWarningsIsBoundedAndDoesNotDelayABindsEvent) {
  for (size_t i = 0; i < EventQueue::kMostWarnings + 500; ++i)
    recorder->FailedScheduling(Named(std::to_string(i)), "full");
  recorder->Scheduled(Named("lucky"), "n");
  const std::vector<std::string> written = Drain();
  ASSERT_EQ(written.size(), EventQueue::kMostWarnings + 1);
  EXPECT_THAT(written[1], testing::HasSubstr("lucky"));
  EXPECT_THAT(metrics.Text(), testing::HasSubstr(R"(stowage_events_dropped_total{reason="FailedScheduling"} 500)"));
  recorder->FailedScheduling(Named("newcomer"), "full");
  EXPECT_EQ(Drain().size(), 1);
}

TEST_F(Events, ABacklogStopsYieldingBeforeAnyIsDropped) {
  for (size_t i = 0; i < EventQueue::kOverdueNormalEvents + 3; ++i) recorder->Scheduled(Named("a"), "n");
  queue.Pump(now);
  EXPECT_EQ(writer.In(RequestPriority::kOverdueEvents).size(), 3);
}

TEST_F(Events, AnEventOutlivesAnOutageButNotARefusal) {
  recorder->Scheduled(Named("a"), "n");
  queue.Pump(now);
  const std::string first = writer.Answer(RequestPriority::kEvents, {0});
  EXPECT_THAT(Drain(), testing::IsEmpty());
  queue.Pump(now += 1s);
  EXPECT_EQ(writer.Answer(RequestPriority::kEvents, {403}), first);
  EXPECT_THAT(Drain(1min), testing::IsEmpty());
}

TEST_F(Events, ALongNoteIsCutBetweenCharacters) {
  recorder->FailedScheduling(Named("a"), std::string(1023, 'x') + "\u00e9 and more");
  EXPECT_THAT(Drain(), testing::ElementsAre(testing::HasSubstr(std::string(1023, 'x') + "\",")));
}

}  // namespace
}  // namespace stowage
