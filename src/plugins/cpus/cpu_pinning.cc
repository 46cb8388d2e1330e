#include "plugins/cpus/cpu_pinning.h"

#include "base/text.h"
#include "plugins/cpus/core_demand.h"
#include "plugins/cpus/pin_record.h"

namespace stowage {

CoreSharing CpuPinning::SharingOf(Field args, const Overrides& overrides) {
  const CoreSharing defaults;
  const int64_t base = args["shareBase"].Int(1, CoreSharing::kMostBase).value_or(defaults.base);
  const int64_t max_shared = args["maxShare"].Int(CoreSharing::kUnlimited).value_or(defaults.max_shared);
  return {overrides.share_base.value_or(base), overrides.max_share.value_or(max_shared)};
}

CpuPinning::CpuPinning(const PluginContext& context, const Overrides& overrides)
    : sharing_(SharingOf(context.args, overrides)),
      reader_(context.cluster),
      cores_(context.cluster),
      verdicts_(context.cluster) {}

std::optional<CoreRequest> CpuPinning::RequestOf(const PodClass& pod) const {
  return AsksForPin(pod) ? CoreRequest::Of(PinnedMillicores(pod), sharing_.base) : std::nullopt;
}

const NodeCores& CpuPinning::CoresOf(NodeId node) {
  return cores_.Get(node, 0, [&] { return reader_.Of(node, sharing_); });
}

std::optional<std::string> CpuPinning::FaultIn(const PodClass& pod, const CoreSharing& sharing) {
  if (!AsksForPin(pod)) return std::nullopt;
  if (const std::string* asked = pod.annotations.Find(kPinCpusAnnotation); asked && *asked != "true") {
    return fmt::format(R"(annotation {} is "{}"; write "true" or "false")", kPinCpusAnnotation, *asked);
  }
  if (CoreRequest::Of(PinnedMillicores(pod), sharing.base)) return std::nullopt;
  if (PinnedMillicores(pod) <= 0) return "pod asks for pinned CPUs but requests none; set resources.requests.cpu";
  return fmt::format("cpu {} is finer than one piece, which is 1/{} of a core; round it, or use a share base of 1000",
                     FormatAmount(kCpu, PinnedMillicores(pod)), sharing.base);
}

CpuPinning::Verdict CpuPinning::Judge(const CoreRequest& request, int64_t memory, NodeId node) {
  const uint64_t generation = MixHash(MixHash(request.whole, request.part), memory);
  return verdicts_.Get(node, generation, [&] {
    const NodeCores& cores = CoresOf(node);
    if (cores.Fits(request, memory)) return Verdict::kFits;
    if (stowage::CountReplicas(cores.Pool(), request) > 0) return Verdict::kStraddles;
    return stowage::CountReplicas({cores.cores}, request) > 0 ? Verdict::kTooManyShared : Verdict::kTooFewCores;
  });
}

void CpuPinning::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  constexpr std::array<std::string_view, 4> kReasons = {"", "node(s) didn't have enough free cores to pin",
                                                        "node(s) had too many shared cores",
                                                        "node(s) had no single NUMA node with room for the pod"};
  const std::optional<CoreRequest> request = RequestOf(pod);
  if (!request) return;
  for (const NodeId node : feasible.nodes()) {
    const Verdict verdict = Judge(*request, RequestedMemory(pod), node);
    if (verdict != Verdict::kFits) feasible.Reject(node, {kReasons.at(Index(verdict)), ResolvableBy::kPodRemoval});
  }
}

PlacementScope CpuPinning::PlacementScopeOf(const PodClass& pod) {
  return AsksForPin(pod) ? PlacementScope::kOwnNodeCountable : PlacementScope::kNone;
}

std::string CpuPinning::ExplainRejection(const PodClass& pod, NodeId node) {
  const std::optional<CoreRequest> request = RequestOf(pod);
  if (!request) return {};
  const Verdict verdict = Judge(*request, RequestedMemory(pod), node);
  if (verdict == Verdict::kTooManyShared) return fmt::format("max share is {}, and is used up", sharing_.max_shared);
  const NodeCores& cores = CoresOf(node);
  const auto as_cpus = [&](int64_t pieces) { return FormatAmount(kCpu, pieces * 1000 / sharing_.base); };
  const std::string asked = FormatAmount(kCpu, PinnedMillicores(pod));
  if (verdict == Verdict::kTooFewCores) {
    return fmt::format("asks to pin {} CPUs; {} are unpinned, with {}", asked, as_cpus(cores.FreePieces()),
                       Counted(cores.RoomyCores(), "whole core"));
  }
  std::vector<std::string> zones;
  for (const NumaZone& zone : cores.zones) {
    zones.push_back(as_cpus(cores.FreePieces(zone.id)) + " CPUs");
    if (zone.free_memory) zones.back() += " and " + FormatRoughly(kMemory, *zone.free_memory);
  }
  return fmt::format("asks to pin {} CPUs in one NUMA node; they have {} free", asked, Join(zones, ", "));
}

void CpuPinning::Reserve(const PodClass& pod, NodeId node, Allocation& allocation) {
  const std::optional<CoreRequest> request = RequestOf(pod);
  if (!request) return;
  const NodeCores& cores = CoresOf(node);
  std::optional<PinnedCores> pin = cores.Choose(*request, RequestedMemory(pod));
  if (!pin) return;  // The profile has turned the filter off.
  for (Label& each : RecordPin(*pin, RequestedMemory(pod), cores)) allocation.annotations.push_back(std::move(each));
  allocation.Set(CpuAllocation(std::move(*pin)));
}

ReplicaLimit CpuPinning::CountReplicas(const PodClass& pod, NodeId node, int64_t most) {
  const std::optional<CoreRequest> request = RequestOf(pod);
  return {request ? CoresOf(node).Count(*request, RequestedMemory(pod), most) : most, "No more cores to pin"};
}

}  // namespace stowage
