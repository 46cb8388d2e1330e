#include "deploy/pinning.h"

#include "plugins/cpus/core_demand.h"

namespace stowage {

Result<CoreSharing> PinningOptions::ApplyTo(Engine& engine) const {
  if (share_base && (*share_base < 1 || *share_base > CoreSharing::kMostBase)) {
    return Fail("--share-base is {}; give the pieces of one core, from 1 to {}", *share_base, CoreSharing::kMostBase);
  }
  if (max_share && *max_share < CoreSharing::kUnlimited) {
    return Fail("--max-share is {}; give a number of cores, or -1 for no limit", *max_share);
  }
  const auto laid_over = [&](CoreSharing args) {
    return CoreSharing{share_base.value_or(args.base), max_share.value_or(args.max_shared)};
  };
  std::optional<CoreSharing> first;
  for (const Profile& profile : engine.profiles().all()) {
    auto* plugin = profile.framework->FindFilter<CpuPinning>();
    if (!plugin) continue;
    plugin->SetSharing(laid_over(plugin->sharing()));
    if (!first) first = plugin->sharing();
  }
  return first.value_or(laid_over({}));
}

Result<> PinningOptions::ApplyTo(WorkloadTemplate& workload_template, Engine& engine) const {
  Pod& pod = workload_template.workload.pod_template;
  if (pin_cpus) pod.meta.annotations = pod.meta.annotations.With(kPinCpusAnnotation, "true");
  const Profile* profile = engine.profiles().Find(pod.spec->scheduler_name);
  auto* plugin = profile ? profile->framework->FindFilter<CpuPinning>() : nullptr;
  if (pin_cpus && profile && !plugin) {
    return Fail("--pin-cpus: profile {} does not run the {} plugin; enable it under multiPoint", profile->name,
                CpuPinning::kName);
  }
  const std::optional<std::string> fault = plugin ? plugin->FaultIn(engine.cluster().ClassFor(pod)) : std::nullopt;
  if (fault) return Fail("{}: {}", workload_template.Title(), *fault);
  return {};
}

}  // namespace stowage
