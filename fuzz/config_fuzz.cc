// Scheduler configs, with their plugins' args, and descheduler policies.

#include "fuzz/harness.h"
#include "rebalance/policy/policy.h"
#include "schedule/engine.h"

void Fuzz(std::string_view text) {
  using namespace stowage;
  const Result<SchedulerConfig> config = ReadSchedulerConfig(OpenMemory(text), "input");
  if (const auto engine = config ? Engine::Make({}, *config) : Fail(config.error()); !engine)
    Require(!engine.error().message.empty());
  if (const Result<Policy> policy = ReadPolicy(OpenMemory(text), "input"); !policy)
    Require(!policy.error().message.empty());
}
