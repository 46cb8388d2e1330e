#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

#include "live/test_daemon.h"

namespace stowage::test {
namespace {

// A watch that the chart forgets would fail only in a cluster, and an optional one in silence.
TEST(Chart, LetsTheSchedulerWatchEveryKindThatKubeSchedulersRoleLacks) {
  std::stringstream rbac;
  rbac << std::ifstream("deploy/helm/stowage/templates/rbac.yaml").rdbuf();
  const TestDaemon daemon;
  size_t checked = 0;
  for (const WatchSpec& spec : daemon.runner.Kinds()) {
    const bool is_built_in = std::ranges::count(BuiltInKinds(), spec.kind->kind, &KindInfo::kind) > 0;
    if (is_built_in && !spec.optional) continue;
    EXPECT_THAT(rbac.str(), testing::ContainsRegex(fmt::format("resources: \\[.*\\b{}\\b", spec.kind->plural)));
    ++checked;
  }
  EXPECT_GT(checked, 0U);
}

}  // namespace
}  // namespace stowage::test
