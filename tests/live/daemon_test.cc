#include "live/daemon.h"

#include <gmock/gmock.h>

#include "kube/support/test_server.h"
#include "live/scheduling/scheduling_task.h"

namespace stowage {
namespace {

using namespace std::chrono_literals;

// A cluster of one node and one pending pod, in which nothing ever changes. It exercises the daemon's threads.
class WholeDaemon : public testing::Test {
 protected:
  Response Serve(const Request& request) {
    if (request.path.find("/leases") != std::string::npos) {
      if (request.method != "GET") lease = request.body;
      return {lease_is_down ? 500 : lease.empty() ? 404 : 200, lease};
    }
    if (request.method == "POST") {
      on_post(request);
      return {request.path.ends_with("/binding") ? bind_status : 201};
    }
    if (request.path.find("watch=") != std::string::npos) return {200};
    std::string_view items;
    if (request.path.starts_with("/api/v1/pods?")) {
      items = R"({"metadata": {"namespace": "ns", "name": "a", "uid": "u"}, "spec": {"containers": [{"name": "c"}]}})";
    } else if (request.path.starts_with("/api/v1/nodes?")) {
      items = R"({"metadata": {"name": "n", "uid": "u"}, "status": {"allocatable": {"pods": 1}}})";
    }
    return {200, fmt::format(R"({{"kind": "List", "metadata": {{"resourceVersion": "1"}}, "items": [{}]}})", items)};
  }

  Result<> RunDaemon() {
    DaemonOptions options{.rest_config = server.api().rest_config, .config = PresetConfig("default").value()};
    options.config.leader_election = {.lease_duration = 3s, .renew_deadline = 2s, .retry_period = 200ms};
    const std::unique_ptr<Daemon> daemon = Daemon::Make(options, {}).value();
    daemon->Add(std::make_unique<SchedulingTask>(daemon->context(), options.config));
    return daemon->Run(stop.get_token());
  }

  std::vector<std::string> Writes() const {
    std::vector<std::string> writes;
    for (const Request& request : server.requests()) {
      if (request.method != "GET") writes.push_back(request.path + request.body);
    }
    return writes;
  }

  std::string lease;
  bool lease_is_down = false;
  int bind_status = 201;
  std::function<void(const Request&)> on_post;
  std::stop_source stop;
  TestServer server{[this](const Request& request) { return Serve(request); }};
};

TEST_F(WholeDaemon, AStopInMidBindStillWritesTheEventAndThenReleasesTheLease) {
  on_post = [&](const Request&) { stop.request_stop(); };
  ASSERT_TRUE(RunDaemon());
  EXPECT_THAT(Writes(), testing::Contains(testing::HasSubstr("Successfully assigned ns/a to n")));
  EXPECT_THAT(Writes().back(), testing::HasSubstr(R"("holderIdentity":"")"));
}

TEST_F(WholeDaemon, AStopWithABindInDoubtLeavesTheLeaseToExpire) {
  bind_status = 504;
  on_post = [&](const Request&) { stop.request_stop(); };
  ASSERT_TRUE(RunDaemon());
  EXPECT_THAT(Writes(), testing::Each(testing::Not(testing::HasSubstr(R"("holderIdentity":"")"))));
}

TEST_F(WholeDaemon, EndsWithAnErrorWhenItCannotRenewItsLease) {
  on_post = [&](const Request&) { lease_is_down = true; };
  const Result<> outcome = RunDaemon();
  ASSERT_FALSE(outcome);
  EXPECT_THAT(outcome.error().message, testing::HasSubstr("lost the lease"));
}

}  // namespace
}  // namespace stowage
