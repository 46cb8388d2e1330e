#include "plugins/devices/groups/scorers.h"

#include "devices/vectors.h"

namespace stowage::test {
namespace {

std::optional<DeviceScorer> ScorerNamed(Field name) {
  constexpr DeviceScorer kScorers[] = {DeviceScorer::kLeftover, DeviceScorer::kEnum, DeviceScorer::kAlways};
  const std::optional<size_t> position = name.OneOf({"leftover", "enum", "always"});
  return position ? std::optional(kScorers[*position]) : std::nullopt;
}

void CheckScore(Field input, Field expected) {
  const DeviceScore got =
      ScoreDevice(*ScorerNamed(input["scorer"]), *input["allocatable"].Int(),
                  {*input["usedByPod"].Int(), *input["usedByNode"].Int()},
                  DecodeEach(input["requested"], [](Field each) { return *each.Int(); }), input["init"].Bool());
  EXPECT_EQ(got.found, expected["found"].Bool());
  EXPECT_NEAR(got.score, *expected["score"].Number(), 1e-9);
  EXPECT_EQ(got.by_container, expected["usedByContainer"].Int());
  EXPECT_EQ(got.use.by_pod, expected["usedByPod"].Int());
  EXPECT_EQ(got.use.on_node, expected["usedByNode"].Int());
}

TEST(DeviceScorers, AnswerAsKubeDeviceDoes) {
  const int lines = ForEachVector("device-scorers.jsonl", [](Field input, Field expected) {
    if (input["op"].Text() == "score") return CheckScore(input, expected);
    EXPECT_EQ(ScorerFor(input["resource"].Text(), *input["scorerType"].Int()), ScorerNamed(expected["scorer"]));
  });
  EXPECT_EQ(lines, 200);
}

TEST(DeviceScorers, SumsThatOverflowDoNotFit) {
  const int64_t requests[] = {INT64_MAX, INT64_MAX, 2};
  EXPECT_FALSE(ScoreDevice(DeviceScorer::kLeftover, INT64_MAX, {}, requests).found);
}

}  // namespace
}  // namespace stowage::test
