#include <gmock/gmock.h>

#include "live/extenders/protocol.h"
#include "support/test_cluster.h"

namespace stowage::extender {
namespace {

using testing::HasSubstr;

// "a b:why! c:" where a passes, b is refused for good, and c is dropped with no reason.
std::string FilterOutcome(std::string_view reply, bool caches_nodes = true) {
  const Result<Filtered> filtered = ReadFilterReply({.caches_nodes = caches_nodes}, reply, {{"a"}, {"b"}});
  if (!filtered) return "error: " + filtered.error().message;
  std::string text;
  for (const Item& node : filtered->passed) text += node.id + " ";
  for (const Refusal& each : filtered->refused)
    text += each.node + ":" + each.reason + (each.is_unresolvable ? "! " : " ");
  return text;
}

TEST(ExtenderReplies, OnlyTheReturnedListDecides) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"{}", "a: b: "},
      {R"({"nodenames": ["b", "b"], "error": ""})", "b a: "},
      {R"({"NodeNames": ["a"], "FailedNodes": {"a": "no", "b": "no", "z": "no"}})", "a b:no "},
      {R"({"FailedAndUnresolvableNodes": {"b": "never"}, "FailedNodes": {"b": "no"}})", "a: b:never! "},
      {R"({"NodeNames": null, "Nodes": {"items": [{"metadata": {"name": "b"}}]}})", "b a: "},
  };
  for (const auto& [reply, expected] : cases) EXPECT_EQ(FilterOutcome(reply), expected) << reply;
  EXPECT_EQ(FilterOutcome(R"({"NodeNames": ["a"]})", false), "a: b: ");
}

TEST(ExtenderReplies, AFaultyOneIsAnErrorThatSaysWhy) {
  const std::pair<std::string, std::string_view> cases[] = {
      {"", "not valid JSON"},
      {"<html>", "not valid JSON"},
      {R"({"NodeNames": ["a")", "not valid JSON"},
      {"[]", "error: its reply"},
      {R"({"NodeNames": "a"})", "NodeNames"},
      {R"({"NodeNames": ["z"]})", "\"z\", which it was not offered"},
      {R"({"NodeNames": ["a"], "Error": "warming up"})", "error: warming up"},
      {std::string(1000, '['), "error: "},
  };
  for (const auto& [reply, error] : cases) EXPECT_THAT(FilterOutcome(reply), HasSubstr(error)) << reply;
  EXPECT_LT(FilterOutcome(R"({"Error": ")" + std::string(100'000, 'x') + "\"}").size(), 600U);
  EXPECT_FALSE(ReadBindReply("[]"));
  EXPECT_FALSE(ReadPreemptReply(R"({"NodeNameToMetaVictims": {"a": {"Pods": 3}}})"));
  EXPECT_FALSE(ReadPrioritizeReply({.weight = 1}, R"([{"Host": "a", "Score": "high"}])"));
}

TEST(ExtenderReplies, WholeNodesMayHoldMoreValuesThanAnyOneObject) {
  std::string sizes = "0";
  for (int i = 0; i < 1'100'000; ++i) sizes += ",0";
  EXPECT_EQ(FilterOutcome(
                R"({"Nodes": {"items": [{"metadata": {"name": "a"}, "status": {"images": [)" + sizes + "]}}]}}", false),
            "a b: ");
}

TEST(ExtenderReplies, ScoresAreTakenAsGivenAndNeverOverflow) {
  const Scores scores = test::Unwrap(ReadPrioritizeReply(
      {.weight = 3},
      R"([{"Host": "a", "Score": 100}, {"Host": "a", "Score": -2}, {"host": "b", "score": 9223372036854775807}])"));
  EXPECT_EQ(scores.at("a"), 2940);
  EXPECT_EQ(scores.at("b"), INT64_MAX);
}

}  // namespace
}  // namespace stowage::extender
