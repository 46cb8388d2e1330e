#include "plugins/cpus/cpu_topology_reader.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "plugins/cpus/core_choice.h"
#include "plugins/cpus/core_demand.h"
#include "plugins/cpus/cpu_set.h"
#include "plugins/cpus/pin_record.h"

namespace stowage {
namespace {

constexpr int64_t kMostOversell = 100;
constexpr std::string_view kTopologyKind = "NodeResourceTopology";

// {"0": 100, "1": 40}, in order of core.
PinnedCores DecodePieces(Field object, int64_t base) {
  PinnedCores pin;
  for (const Field member : object.Members()) {
    const int64_t core = ParseInteger(member.key()).value_or(-1);
    if (core < 0 || core >= kMostCores) member.Reject("is not a core; use a number from 0 to {}", kMostCores - 1);
    pin.push_back({static_cast<int32_t>(core), member.Int(0, kMostOversell * base).value_or(0)});
  }
  std::ranges::sort(pin, {}, &CorePieces::core);
  const auto twice = std::ranges::adjacent_find(pin, {}, &CorePieces::core);
  if (twice != pin.end()) object.Reject("lists core {} twice; keep one", twice->core);
  return pin;
}

PinnedCores DecodeWholeCores(Field cpu_set, int64_t base) {
  const std::optional<std::vector<int32_t>> cores = ParseCpuSet(cpu_set.Text());
  if (!cores) cpu_set.Reject(R"("{}" is not a list of CPUs; write one like "0-3,8")", cpu_set.Text());
  PinnedCores pin;
  for (const int32_t core : cores.value_or(std::vector<int32_t>())) pin.push_back({core, base});
  return pin;
}

void AppendCores(int64_t count, int32_t zone, NodeCores& node) {
  for (; count > 0 && node.cores.size() < kMostCores; --count) {
    const auto id = static_cast<int32_t>(node.cores.size());
    node.cores.push_back({.id = id, .physical = id, .zone = zone, .free = node.sharing.base});
  }
}

// The zones that are NUMA nodes, by the number that ends their names.
std::map<int32_t, const NodeTopology::Zone*> NumaZonesOf(const NodeTopology& topology) {
  std::map<int32_t, const NodeTopology::Zone*> zones;
  for (const NodeTopology::Zone& zone : topology.zones) {
    if (!zone.type.empty() && zone.type != "Node") continue;
    const std::optional<int64_t> number = ParseInteger(std::string_view(zone.name).substr(zone.name.rfind('-') + 1));
    zones.emplace(static_cast<int32_t>(number.value_or(std::ssize(zones))), &zone);
  }
  return zones;
}

// Koordinator's list of every logical CPU, in order of id.
std::vector<Core> DecodeThreads(Field detail, int64_t base) {
  std::vector<Core> threads;
  std::map<std::pair<int32_t, int32_t>, int32_t> physical;  // Each socket may number its cores from 0.
  for (const Field cpu : detail.Items()) {
    const int32_t id = cpu["id"].Int32(0, kMostCores - 1).value_or(0);
    const std::pair place(cpu["socket"].Int32().value_or(0), cpu["core"].Int32().value_or(id));
    threads.push_back({.id = id,
                       .physical = physical.try_emplace(place, id).first->second,
                       .zone = cpu["node"].Int32(0).value_or(0),
                       .free = base});
  }
  std::ranges::sort(threads, {}, &Core::id);
  const auto twice = std::ranges::adjacent_find(threads, {}, &Core::id);
  if (twice != threads.end()) detail.Reject("lists CPU {} twice; keep one", twice->id);
  return threads;
}

// A kubelet reports the cores that it has given to a pod only once the pod runs. A bound manifest is taken to.
bool AwaitsKubelet(const Pod& pod) {
  return pod.status.phase == Phase::kPending && (pod.node_name.empty() || !pod.meta.IsManifest());
}

}  // namespace

NumaPolicy NumaPolicyOf(const NodeTopology& topology) {
  if (topology.attributes.Value("topologyManagerPolicy") == "single-numa-node") {
    return topology.attributes.Value("topologyManagerScope") == "pod" ? NumaPolicy::kWholePod
                                                                      : NumaPolicy::kEachContainer;
  }
  for (const std::string& policy : topology.policies) {
    if (policy == "SingleNUMANodePodLevel") return NumaPolicy::kWholePod;
    if (policy.starts_with("SingleNUMANode") || policy == "single-numa-node") return NumaPolicy::kEachContainer;
  }
  return NumaPolicy::kNone;
}

PluginInputs CpuTopologyReader::Inputs() {
  return {.watches = {{.kind = &kNodeTopologyKind, .optional = true}},
          .annotations = {{kPinCpusAnnotation},
                          {kCpuPiecesAnnotation},
                          {kCpuTopologyAnnotation},
                          {kPodCpuAllocsAnnotation},
                          {kCpuManagerPolicyAnnotation},
                          {kNodeReservationAnnotation},
                          {kSystemQosAnnotation},
                          {.key = kCpusAnnotation, .records_allocation = true},
                          {.key = kResourceStatusAnnotation, .records_allocation = true}}};
}

NodeCores CpuTopologyReader::Of(NodeId node, CoreSharing sharing) {
  const ObjectMeta& meta = cluster_.nodes()[node].meta;
  const auto* topology = cluster_.objects().Find<NodeTopology>(meta.name);
  found_ = {.sharing = sharing};
  spoiled_ = false;
  ReadPieces(meta);
  if (topology) ReadTopology(*topology);
  from_allocatable_ = found_.cores.empty() && !meta.annotations.Has(kCpuPiecesAnnotation);
  if (from_allocatable_) AppendCores(cluster_.resources()[ResourceId::kCpu].Allocatable(node) / 1000, 0, found_);
  ReadReservedByKoordinator("Node", meta);
  if (topology) ReadReservedByKoordinator(kTopologyKind, topology->meta);
  if (topology) ReadHeldByKubelet(*topology);
  ChargePods(node);
  if (spoiled_) found_ = {.sharing = sharing};
  return std::move(found_);
}

int64_t CpuTopologyReader::IdlePieces(NodeId node, CoreSharing sharing) {
  const int64_t unclaimed = Of(node, sharing).FreePieces();
  const __int128_t thousandths = from_allocatable_
                                     ? __int128_t{cluster_.resources()[ResourceId::kCpu].Free(node)} * sharing.base
                                     : __int128_t{unclaimed} * 1000 - __int128_t{unpinned_millicores_} * sharing.base;
  return static_cast<int64_t>(std::clamp<__int128_t>(thousandths / 1000, 0, INT64_MAX));
}

void CpuTopologyReader::ReadPieces(const ObjectMeta& node) {
  const int64_t base = found_.sharing.base;
  ReadJson("Node", node, kCpuPiecesAnnotation, [&](Field cores) {
    for (const auto& [id, pieces] : DecodePieces(cores, base)) {
      found_.cores.push_back({.id = id, .physical = id, .shared = pieces % base != 0, .free = pieces});
    }
  });
}

void CpuTopologyReader::ReadTopology(const NodeTopology& topology) {
  const auto zones = NumaZonesOf(topology);
  NodeCores layout{.sharing = found_.sharing};
  ReadJson(kTopologyKind, topology.meta, kCpuTopologyAnnotation,
           [&](Field root) { layout.cores = DecodeThreads(root["detail"], layout.sharing.base); });
  if (layout.cores.empty()) {
    for (const auto& [id, zone] : zones) {
      AppendCores(std::max(zone->capacity.Amount(kCpu), zone->allocatable.Amount(kCpu)) / 1000, id, layout);
    }
  }
  if (found_.cores.empty()) found_.cores = layout.cores;
  std::set<int32_t> zone_ids;
  for (Core& core : found_.cores) {
    const auto thread = std::ranges::lower_bound(layout.cores, core.id, {}, &Core::id);
    if (thread != layout.cores.end() && thread->id == core.id) {
      core.physical = thread->physical;
      core.zone = thread->zone;
    }
    zone_ids.insert(core.zone);
  }
  if (zone_ids.size() < 2) return;
  found_.policy = NumaPolicyOf(topology);
  for (const int32_t id : zone_ids) {
    NumaZone& zone = found_.zones.emplace_back(NumaZone{.id = id});
    const auto* listed = FindOrNull(zones, id);
    if (listed && (*listed)->available.Has(kMemory)) zone.free_memory = (*listed)->available.Amount(kMemory);
  }
}

void CpuTopologyReader::ReadReservedByKoordinator(std::string_view kind, const ObjectMeta& holder) {
  const int64_t base = found_.sharing.base;
  const auto withhold = [&](Field cpus) {
    TakePieces(found_.cores, DecodeWholeCores(cpus, kMostOversell * base), base);
  };
  ReadJson(kind, holder, kNodeReservationAnnotation, [&](Field reservation) { withhold(reservation["reservedCPUs"]); });
  ReadJson(kind, holder, kSystemQosAnnotation, [&](Field system) {
    if (system["cpusetExclusive"].Bool(true)) withhold(system["cpuset"]);
  });
}

void CpuTopologyReader::ReadHeldByKubelet(const NodeTopology& topology) {
  const int64_t base = found_.sharing.base;
  ReadJson(kTopologyKind, topology.meta, kCpuManagerPolicyAnnotation, [&](Field policy) {
    TakePieces(found_.cores, DecodeWholeCores(policy["reservedCPUs"], kMostOversell * base), base);
  });
  ReadJson(kTopologyKind, topology.meta, kPodCpuAllocsAnnotation, [&](Field pods) {
    for (const Field pod : pods.Items()) TakePieces(found_.cores, DecodeWholeCores(pod["cpuset"], base), base);
  });
  // A zone says how many of its CPUs are gone, but not which. The kubelet reserves and gives the lowest first.
  for (const auto& [id, zone] : NumaZonesOf(topology)) {
    if (zone->available.Has(kCpu)) found_.TakeWholes(id, found_.RoomyCores(id) - zone->available.Amount(kCpu) / 1000);
  }
}

void CpuTopologyReader::ChargePods(NodeId node) {
  std::vector<PodId> awaiting;
  unpinned_millicores_ = 0;
  for (const PodId id : cluster_.PodsOn(node)) {
    const PodClass& pod = cluster_.ClassOf(id);
    if (const auto* allocation = PartOf<CpuAllocation>(cluster_.AllocationOf(id))) {
      found_.Take(allocation->cores, RequestedMemory(pod));
    } else if (const PinnedCores pin = PinOf(id); !pin.empty()) {
      found_.Take(pin, RequestedMemory(pod));
    } else if (AlignedCores(*pod.spec, found_.policy).empty()) {
      unpinned_millicores_ += std::min(pod.resources.Of(ResourceId::kCpu).requested, INT64_MAX - unpinned_millicores_);
    } else if (AwaitsKubelet(cluster_.pod(id))) {
      awaiting.push_back(id);
    }
  }
  std::ranges::sort(awaiting, {}, [&](PodId id) { return std::pair(cluster_.pod(id).meta.created, id); });
  for (const PodId id : awaiting) found_.TakeAligned(AlignedCores(*cluster_.pod(id).spec, found_.policy));
}

PinnedCores CpuTopologyReader::PinOf(PodId pod) {
  const ObjectMeta& meta = cluster_.pod(pod).meta;
  const int64_t base = found_.sharing.base;
  PinnedCores pin;
  ReadJson("Pod", meta, kCpusAnnotation, [&](Field record) {
    const int64_t recorded_base = record["shareBase"].Required().Int(1, CoreSharing::kMostBase).value_or(base);
    pin = DecodePieces(record["cores"].Required(), recorded_base);
    for (CorePieces& each : pin) each.pieces = (each.pieces * base + recorded_base - 1) / recorded_base;
  });
  if (!pin.empty()) return pin;
  ReadJson("Pod", meta, kResourceStatusAnnotation,
           [&](Field status) { pin = DecodeWholeCores(status["cpuset"], base); });
  return pin;
}

void CpuTopologyReader::ReadJson(std::string_view kind, const ObjectMeta& holder, std::string_view key,
                                 const std::function<void(Field)>& read) {
  const std::string_view text = holder.annotations.Value(key);
  if (text.empty()) return;
  const std::string origin = fmt::format("{} {}: annotation {}", kind, holder.Key(), key);
  const Result<> status = parser_.Parse(text, origin).and_then([&](const Document* document) {
    read(Field(*document));
    return document->Status();
  });
  if (status) return;
  spoiled_ = true;
  warnings_.Add(status.error().message + ". Nothing is pinned on its node until that is mended");
}

}  // namespace stowage
