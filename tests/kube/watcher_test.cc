#include "kube/watcher.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "kube/support/test_server.h"

namespace stowage {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string PodJson(std::string_view name, int version, std::string_view uid = "u") {
  return fmt::format(R"({{"metadata": {{"namespace": "ns", "name": "{}", "uid": "{}", "resourceVersion": "{}"}},)"
                     R"( "spec": {{"containers": [{{"name": "c"}}]}}}})",
                     name, uid, version);
}

Response Page(int version, const std::vector<std::string>& items, std::string_view next = "") {
  return {200, fmt::format(
                   R"({{"kind": "PodList", "metadata": {{"resourceVersion": "{}", "continue": "{}"}}, "items": [{}]}})",
                   version, next, Join(items, ","))};
}

std::string WatchEvent(std::string_view type, std::string_view object) {
  return fmt::format("{{\"type\": \"{}\", \"object\": {}}}\n", type, object);
}

struct Followed {
  std::vector<std::string> batches;  // As in "+a -b listed".
  std::vector<Request> requests;
};

// Runs a watcher until it has used up the replies, or has delivered `most_batches`.
Followed Follow(const std::vector<Response>& replies, WatchSpec spec = {.kind = &BuiltInKind("Pod")},
                size_t most_batches = 100) {
  std::stop_source stop;
  size_t next = 0;
  TestServer server([&](const Request&) {
    if (next < replies.size()) return replies[next++];
    stop.request_stop();
    return Response{500};
  });
  Followed followed;
  const auto describe = [&](const ChangeBatch& batch) {
    std::vector<std::string> words;
    words.reserve(batch.changes.size() + 1);
    for (const Change& change : batch.changes)
      words.push_back((change.removed ? "-" : "+") + change.object.meta().name);
    if (batch.completes_first_list) words.emplace_back("listed");
    followed.batches.push_back(Join(words, " "));
    if (followed.batches.size() == most_batches) stop.request_stop();
  };
  Watcher(server.api(), Schema(), std::move(spec), describe, stop.get_token()).Run();
  followed.requests = server.requests();
  return followed;
}

TEST(Watcher, ListsEveryPageAndThenWatchesFromTheListsVersion) {
  const Followed followed = Follow(
      {Page(7, {PodJson("a", 1)}, "x/y"), Page(7, {PodJson("b", 2)}), {200, WatchEvent("DELETED", PodJson("a", 8))}});
  EXPECT_THAT(followed.batches, ElementsAre("+a +b listed", "-a"));
  EXPECT_THAT(followed.requests[1].path, HasSubstr("continue=x%2Fy"));
  EXPECT_THAT(followed.requests[2].path, HasSubstr("resourceVersion=7&"));
  EXPECT_THAT(followed.requests[3].path, HasSubstr("resourceVersion=8&"));
}

TEST(Watcher, ResumesFromABookmarkAndForgetsAnEventThatWasCutShort) {
  const std::string added = WatchEvent("ADDED", PodJson("a", 21));
  const Followed followed =
      Follow({Page(7, {}),
              {200, WatchEvent("BOOKMARK", R"({"metadata": {"resourceVersion": "20"}})") + added.substr(0, 40)},
              {200, added}});
  EXPECT_THAT(followed.batches, ElementsAre("listed", "+a"));
  EXPECT_THAT(followed.requests[2].path, HasSubstr("resourceVersion=20&"));
}

TEST(Watcher, AfterAnExpiredVersionDeliversWhatItMissedInOneBatch) {
  for (const Response& expiry : {Response{410}, Response{200, WatchEvent("ERROR", R"({"code": 410})")}}) {
    const Followed followed =
        Follow({Page(7, {PodJson("same", 1), PodJson("changed", 2), PodJson("gone", 3), PodJson("remade", 4)}), expiry,
                Page(30, {PodJson("same", 1), PodJson("changed", 12)}, "more"),
                Page(30, {PodJson("new", 13), PodJson("remade", 14, "other")})});
    EXPECT_EQ(followed.batches.back(), "+changed +new -remade +remade -gone");
  }
}

TEST(Watcher, AListThatBreaksOffRemovesNothingAndLosesNothing) {
  const Followed followed = Follow({Page(7, {PodJson("a", 1), PodJson("b", 2)}),
                                    {410},
                                    Page(9, {PodJson("a", 8)}, "more"),
                                    {410},
                                    Page(9, {PodJson("a", 8), PodJson("b", 2)})});
  EXPECT_THAT(followed.batches, ElementsAre("+a +b listed", "+a"));
  EXPECT_THAT(followed.requests[4].path, testing::Not(HasSubstr("limit=")));
}

TEST(Watcher, GoesOnWithoutAKindOnlyWhereItMay) {
  EXPECT_THAT(Follow({{404}, Page(1, {})}, {.kind = &BuiltInKind("NodeMetric")}, 1).batches, ElementsAre("listed"));
  EXPECT_THAT(Follow({{404}, {404}}, {.kind = &BuiltInKind("NodeMetric")}).batches, ElementsAre());
  EXPECT_THAT(Follow({{404}, Page(1, {})}, {.kind = &BuiltInKind("CSINode")}, 1).requests.at(1).path,
              HasSubstr("csinodes"));
  EXPECT_THAT(Follow({Page(1, {PodJson("a", 1)}), {404}, {404}}).batches, ElementsAre("+a listed"));
  EXPECT_THAT(Follow({{403}}, {.kind = &BuiltInKind("VolumeAttachment"), .optional = true}, 1).batches,
              ElementsAre("listed"));
  EXPECT_THAT(Follow({{403}}).batches, ElementsAre());
  EXPECT_THAT(Follow({{200, "<html>"}}).batches, ElementsAre());
}

TEST(Watcher, GoesOnWithoutAnOptionalKindWhateverItsListsFailWith) {
  const WatchSpec spec{.kind = &BuiltInKind("VolumeAttachment"), .optional = true};
  EXPECT_THAT(Follow({{404}, {200, "<html>"}, {400}, Page(1, {})}, spec, 1).batches, ElementsAre("listed"));
}

TEST(Watcher, HearsOfAListInOnePieceBeforeItHasAnObjectButOnlyIfItGetsFurther) {
  const Response cut_short{200, R"({"kind": "PodList", "items": [)"};
  const std::vector<Response> replies = {{410}, cut_short, {410}, cut_short, {500}};
  std::stop_source stop;
  std::optional<Watcher> watcher;
  std::vector<Instant> heard;  // Before each reply.
  TestServer server([&](const Request&) {
    heard.push_back(watcher->heard_at());
    if (heard.size() == replies.size()) stop.request_stop();
    return replies.at(heard.size() - 1);
  });
  const Schema schema;
  watcher.emplace(
      server.api(), schema, WatchSpec{.kind = &BuiltInKind("Pod")}, [](const ChangeBatch&) {}, stop.get_token());
  watcher->Run();
  EXPECT_GT(heard.at(2), heard.at(1));
  EXPECT_EQ(heard.at(4), heard.at(2));
}

TEST(Watcher, DeliversPodsWithAFieldThatCannotBeRead) {
  const auto odd = [](std::string_view name, std::string_view node) {
    return fmt::format(R"({{"metadata": {{"name": "{}", "uid": "u"}}, "spec": {{"priority": "x", "nodeName": "{}"}}}})",
                       name, node);
  };
  EXPECT_THAT(Follow({Page(1, {odd("bound", "n"), odd("pending", "")})}).batches,
              ElementsAre("+bound +pending listed"));
}

TEST(Watcher, FollowsAnOlderVersionWhereTheServerLacksTheNewer) {
  KindInfo newer = BuiltInKind("Pod");
  newer.api_version = "v2";
  newer.older = &BuiltInKind("Pod");
  const Followed followed = Follow({Response{404}, Page(1, {PodJson("a", 1)})}, {.kind = &newer});
  EXPECT_THAT(followed.batches, ElementsAre("+a listed"));
  EXPECT_THAT(followed.requests.at(2).path, HasSubstr("/api/v1/pods?watch=true"));
}

TEST(Watcher, AFailedPollLeavesNoOldFigures) {
  const WatchSpec spec{.kind = &BuiltInKind("Pod"), .optional = true, .poll_interval = Duration(1)};
  EXPECT_THAT(Follow({Page(1, {PodJson("a", 1)}), {503}}, spec).batches, ElementsAre("+a listed", "-a"));
}

TEST(Watcher, PollsAKindThatCannotBeWatched) {
  const Followed followed =
      Follow({Page(1, {PodJson("a", 1)}), Page(2, {})}, {.kind = &BuiltInKind("Pod"), .poll_interval = Duration(1)});
  EXPECT_THAT(followed.batches, ElementsAre("+a listed", "-a"));
}

}  // namespace
}  // namespace stowage
