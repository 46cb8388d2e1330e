#include "deploy/pinning.h"

#include <algorithm>

#include "plugins/cpus/core_demand.h"

namespace stowage {

Result<> PinningOptions::ApplyTo(Registry& registry) const {
  if (share_base && (*share_base < 1 || *share_base > CoreSharing::kMostBase)) {
    return Fail("--share-base is {}; give the pieces of one core, from 1 to {}", *share_base, CoreSharing::kMostBase);
  }
  if (max_share && *max_share < CoreSharing::kUnlimited) {
    return Fail("--max-share is {}; give a number of cores, or -1 for no limit", *max_share);
  }

  std::ranges::find(registry, CpuPinning::kName, &PluginRegistration::name)->make =
      [overrides = CpuPinning::Overrides{share_base, max_share}](const PluginContext& context) {
        return std::make_unique<CpuPinning>(context, overrides);
      };
  return {};
}

CoreSharing PinningOptions::SharingIn(const Engine& engine, std::string_view scheduler_name) const {
  const Document no_args;
  const auto found = std::ranges::find_if(engine.config().profiles, [&](const ProfileConfig& each) {
    return (scheduler_name.empty() || each.scheduler_name == scheduler_name) &&
           engine.profiles().Find(each.scheduler_name)->framework->RunsFilter(CpuPinning::kName);
  });
  const Field args =
      found == engine.config().profiles.end() ? Field(no_args) : found->ArgsOf(CpuPinning::kName, no_args);
  return CpuPinning::SharingOf(args, {share_base, max_share});
}

Result<> PinningOptions::ApplyTo(WorkloadTemplate& workload_template, Engine& engine) const {
  Pod& pod = workload_template.workload.pod_template;
  if (pin_cpus) pod.meta.annotations = pod.meta.annotations.With(kPinCpusAnnotation, "true");
  const Profile* profile = engine.profiles().Find(pod.spec->scheduler_name);
  const bool pins = profile && profile->framework->RunsFilter(CpuPinning::kName);
  if (pin_cpus && profile && !pins) {
    return Fail("--pin-cpus: profile {} does not run the {} plugin; enable it under multiPoint", profile->name,
                CpuPinning::kName);
  }
  const std::optional<std::string> fault =
      pins ? CpuPinning::FaultIn(engine.cluster().ClassFor(pod), SharingIn(engine, profile->name)) : std::nullopt;
  if (fault) return Fail("{}: {}", workload_template.Title(), *fault);
  return {};
}

}  // namespace stowage
