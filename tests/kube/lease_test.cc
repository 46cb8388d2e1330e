#include "kube/lease.h"

#include <gmock/gmock.h>

#include <thread>

#include "kube/support/test_server.h"

namespace stowage {
namespace {

using namespace std::chrono_literals;

class LeaseTest : public testing::Test {
 protected:
  static std::string HeldBy(std::string_view holder) {
    return fmt::format(
        R"({{"metadata": {{"resourceVersion": "5", "labels": {{"team": "a"}}}}, "spec": {{"holderIdentity": "{}",)"
        R"( "leaseDurationSeconds": 1, "renewTime": "2001-01-01T00:00:00.000000Z", "leaseTransitions": 3}}}})",
        holder);
  }

  void Store(std::string text) {
    const std::scoped_lock lock(mutex);
    stored = std::move(text);
    has_changed = true;
  }

  std::mutex mutex;
  std::string stored;
  bool has_changed = false;  // Since it was last read.
  std::atomic<bool> down = false;
  TestServer server{[this](const Request& request) {
    const std::scoped_lock lock(mutex);
    if (down) return Response{500};
    if (request.method == "PUT" && has_changed) return Response{409};
    has_changed = false;
    if (request.method != "GET") stored = request.body;
    return Response{stored.empty() ? 404 : 200, stored};
  }};
  Lease lease{server.api(), {.lease_duration = 3s, .renew_deadline = 1500ms, .retry_period = 50ms}, "me"};
};

TEST_F(LeaseTest, CreatesAMissingLeaseAndReleasesIt) {
  ASSERT_TRUE(lease.Acquire({}));
  EXPECT_TRUE(lease.IsHeld());
  EXPECT_EQ(server.requests().back().method, "POST");
  lease.Release();
  EXPECT_FALSE(lease.IsHeld());
  EXPECT_THAT(server.requests().back().body, testing::HasSubstr(R"("holderIdentity":"")"));
}

TEST_F(LeaseTest, WaitsOutAnotherHolderByItsOwnClock) {
  Store(HeldBy("other"));
  const Instant started = Clock::now();
  ASSERT_TRUE(lease.Acquire({}));
  EXPECT_GE(Clock::now() - started, 1s);
  for (const char* part :
       {R"("resourceVersion":"5")", R"("team":"a")", R"("leaseTransitions":4)", R"("holderIdentity":"me")"}) {
    EXPECT_THAT(server.requests().back().body, testing::HasSubstr(part));
  }
}

TEST_F(LeaseTest, IsLostToAnotherHolderWhoseLeaseItThenLeavesAlone) {
  ASSERT_TRUE(lease.Acquire({}));
  Store(HeldBy("other"));
  lease.RenewLoop({});
  EXPECT_FALSE(lease.IsHeld());
  lease.Release();
  EXPECT_EQ(server.requests().back().method, "GET");
}

TEST_F(LeaseTest, IsRenewedByOneRequestWhileItsHolderWorks) {
  ASSERT_TRUE(lease.Acquire({}));
  int renewals = 3;
  lease.RenewLoop({}, [&] { return renewals-- > 0; });
  std::string methods;
  for (const Request& request : server.requests()) methods += request.method + " ";
  EXPECT_EQ(methods, "GET POST PUT PUT PUT ");
}

TEST_F(LeaseTest, LapsesWhenItCannotBeRenewed) {
  ASSERT_TRUE(lease.Acquire({}));
  down = true;
  const std::jthread renewer([&](const std::stop_token& stop) { lease.RenewLoop(stop); });
  std::this_thread::sleep_for(1500ms);
  EXPECT_FALSE(lease.IsHeld());
}

}  // namespace
}  // namespace stowage
