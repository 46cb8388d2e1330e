#include "kube/request_pool.h"

#include <gmock/gmock.h>

#include "kube/support/test_server.h"

namespace stowage {
namespace {

using namespace std::chrono_literals;

void RunUntil(RequestPool& pool, const std::function<bool()>& done) {
  for (pool.Advance(); !done(); pool.Advance()) pool.WaitUntil(Clock::now() + 1s);
}

TEST(RequestPool, UrgentRequestsGetTheRateLimitFirstAndEventsHaveTheirOwn) {
  TestServer server([](const Request&) { return Response{200}; });
  RequestPool pool(server.api(), {.qps = 0.001, .burst = 2});
  std::vector<std::string> answered;
  const std::pair<RequestPriority, std::string> sent[] = {{RequestPriority::kStatus, "/status"},
                                                          {RequestPriority::kEvents, "/event"},
                                                          {RequestPriority::kUrgent, "/1"},
                                                          {RequestPriority::kUrgent, "/2"},
                                                          {RequestPriority::kUrgent, "/3"}};
  for (const auto& each : sent)
    pool.Send(each.first, {.path = each.second}, [&](const Response&) { answered.push_back(each.second); });
  RunUntil(pool, [&] { return answered.size() >= 3; });
  EXPECT_THAT(answered, testing::UnorderedElementsAre("/1", "/2", "/event"));
  EXPECT_EQ(server.requests().size(), 3);
}

TEST(RequestPool, EventsShrinkToATrickleWhileBindsAreInFlight) {
  TestServer server([](const Request&) { return Response{200}; });
  RequestPool pool(server.api(), {.qps = -1});
  const auto fill = [&](RequestPriority priority) {
    while (pool.HasRoom(priority)) pool.Send(priority, {.path = "/"}, [](const Response&) {});
    return pool.Outstanding(priority);
  };
  EXPECT_EQ(fill(RequestPriority::kUrgent), 64);
  pool.Advance();
  EXPECT_EQ(fill(RequestPriority::kEvents), 1);
  RunUntil(pool, [&] { return pool.Outstanding(RequestPriority::kUrgent) == 0; });
  EXPECT_EQ(fill(RequestPriority::kEvents), 16);
}

TEST(RequestPool, WaitsOutA429UnlessTheCallerWantsToHearOfIt) {
  int calls = 0;
  TestServer server([&](const Request&) { return ++calls <= 2 ? Response{429, "", 1s} : Response{201}; });
  RequestPool pool(server.api(), {});
  std::vector<int> statuses;
  const Instant started = Clock::now();
  for (const bool waits : {false, true}) {
    pool.Send(RequestPriority::kUrgent, {.path = "/", .waits_when_throttled = waits},
              [&](const Response& r) { statuses.push_back(r.status); });
    RunUntil(pool, [&] { return pool.Outstanding(RequestPriority::kUrgent) == 0; });
  }
  EXPECT_THAT(statuses, testing::ElementsAre(429, 201));
  EXPECT_GE(Clock::now() - started, 1s);
}

TEST(RequestPool, SendsNothingWhileItMayNot) {
  TestServer server([](const Request&) { return Response{200}; });
  RequestPool pool(server.api(), {});
  pool.Send(RequestPriority::kUrgent, {.path = "/"}, [](const Response&) {});
  for (int i = 0; i < 20; ++i) {
    pool.Advance([] { return false; });
    SleepFor(1ms, {});
  }
  EXPECT_THAT(server.requests(), testing::IsEmpty());
}

TEST(RequestPool, IsServedOnlyWhileAWriteOrAReadOfStorageSucceeds) {
  for (const int read_status : {200, 404, 500}) {
    TestServer server([&](const Request& request) {
      return Response{request.method == "POST" ? 404 : request.path.starts_with("/api/v1/nodes?") ? read_status : 200};
    });
    int replies = 0;
    server.api().keepalive.read_idle = {};
    server.api().on_reply = [&](const Request&, const Response&) { ++replies; };
    RequestPool pool(server.api(), {});
    const Instant before = pool.served_at();
    pool.Send(RequestPriority::kUrgent, {"POST", "/binding", "{}"}, [](const Response&) {});
    RunUntil(pool, [&] { return replies >= 2; });
    EXPECT_EQ(pool.served_at() > before, read_status == 200) << read_status;
  }
}

TEST(Response, OnlyTheServersOwn404SaysThatAnObjectIsMissing) {
  const auto says = [](std::string body) { return Response{404, std::move(body)}.SaysObjectIsMissing(); };
  EXPECT_TRUE(says(R"({"reason": "NotFound", "details": {"name": "a", "kind": "pods"}})"));
  EXPECT_FALSE(says(R"({"reason": "NotFound", "details": {}})"));
  EXPECT_FALSE(
      says(R"({"reason": "NotFound", "details": {"name": "a"}, "message": "admission webhook w denied the request"})"));
  EXPECT_FALSE(says("default backend - 404"));
}

TEST(RetryDelay, OnlyRepliesThatAskForItAreRetried) {
  const struct {
    Response response;
    int attempts;
    bool retried;
  } cases[] = {{{401}, 1, true},         {{401}, 2, false},
               {{429}, 9, true},         {{429}, 10, false},
               {{503, "", 2s}, 1, true}, {{503}, 1, false},
               {{409}, 1, false},        {{429, R"(admission webhook \"w\" denied the request)"}, 1, false},
               {{0}, 1, false}};
  for (const auto& c : cases) {
    EXPECT_EQ(RetryDelay({}, c.response, c.attempts).has_value(), c.retried) << c.response.status << " " << c.attempts;
  }
}

TEST(RateLimit, AllowsABurstAndThenTheRate) {
  const Instant start = Instant() + 1h;
  RateLimit limit(10, 3);
  int taken = 0;
  for (; limit.NextAllowed() <= start; ++taken) limit.Take(start);
  EXPECT_EQ(taken, 3);
  EXPECT_EQ(limit.NextAllowed(), start + 100ms);
}

}  // namespace
}  // namespace stowage
