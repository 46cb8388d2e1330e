#include "framework/framework.h"

#include "base/text.h"

namespace stowage {
namespace {

using enum EquivalenceCache::Admission;

void RunFilters(const std::vector<EnabledPlugin<FilterPlugin>>& filters, const PodClass& pod, NodeMask& nodes) {
  FeasibleNodes filtered(nodes);
  for (const EnabledPlugin<FilterPlugin>& enabled : filters) {
    if (enabled.Concerns(pod)) enabled.plugin->Filter(pod, filtered);
  }
}

// An error counts on the nodes that FindNodesThatFit would show to its filter.
void FailOnFirstError(const ProfilePlugins& plugins, const NodeMask& nodes, Diagnosis& diagnosis) {
  for (const Rejection& error : diagnosis.rejections) {
    if (!error.is_error) continue;
    NodeMask reached = error.nodes;
    for (const Rejection& other : diagnosis.rejections) {
      const auto filter = std::ranges::find(plugins.filters, other.plugin, &EnabledPlugin<FilterPlugin>::name);
      const bool runs_first = &other < &error || (filter != plugins.filters.end() && filter->base->IsNodeLocal());
      if (runs_first && other.plugin != error.plugin) reached -= other.nodes;
    }
    if (reached.None()) continue;
    diagnosis.pre_filter_message = fmt::format("running \"{}\" filter plugin: {}", error.plugin, error.reason);
    diagnosis.is_error = true;
    diagnosis.rejections = {{error.plugin, error.reason, ResolvableBy::kNothing, nodes, true}};
    diagnosis.pre_filter_rejections = 1;
    return diagnosis.feasible.Reset(nodes.capacity());
  }
}

}  // namespace

Framework::Framework(const Cluster& cluster, ProfilePlugins plugins)
    : cluster_(cluster),
      plugins_(std::move(plugins)),
      cache_(cluster),
      score_runner_(plugins_.scorers, cluster.fast_paths()),
      classes_that_matter_(cluster) {
  const auto note_if_local = [&](Plugin* plugin) {
    if (!plugin->IsNodeLocal() || Contains(local_plugins_, plugin)) return;
    STOWAGE_ASSERT(plugin->ConcernedTraits() == PodTraits::kAnyPod ||
                   plugin->ConcernedTraits() == PodTraits::kExtendedResources);
    local_plugins_.push_back(plugin);
  };
  for (const EnabledPlugin<FilterPlugin>& enabled : plugins_.filters) {
    note_if_local(enabled.base);
    (enabled.base->IsNodeLocal() ? local_filters_ : other_filters_).push_back(enabled);
  }
  for (const EnabledPlugin<ScorePlugin>& enabled : plugins_.scorers) {
    note_if_local(enabled.base);
    fills_nodes_in_order_ = fills_nodes_in_order_ || enabled.plugin->FillsNodesInOrder();
  }
}

bool Framework::RunsFilter(std::string_view name) const {
  return std::ranges::count(plugins_.filters, name, &EnabledPlugin<FilterPlugin>::name) > 0;
}

bool Framework::SpreadsPods() const {
  return std::ranges::any_of(plugins_.scorers, [](const auto& enabled) { return enabled.plugin->SpreadsPods(); });
}

std::optional<Rejection> Framework::PreEnqueue(const PodClass& pod) {
  for (const EnabledPlugin<PreEnqueuePlugin>& enabled : plugins_.pre_enqueues) {
    if (!enabled.Concerns(pod)) continue;
    if (std::optional<std::string> reason = enabled.plugin->PreEnqueue(pod))
      return Rejection{enabled.name, std::move(*reason)};
  }
  return std::nullopt;
}

EquivalenceCache::Entry* Framework::FindCached(const PodClass& pod, EquivalenceCache::Admission admission) {
  EquivalenceCache::Entry* entry = cache_.Find(pod.resources, admission);
  if (!entry) return nullptr;
  uint64_t revision = cluster_.resources().generation();
  for (Plugin* plugin : local_plugins_) revision += plugin->Revision();
  cache_.Refresh(*entry, revision);
  return entry;
}

void Framework::FindNodesThatFit(const PodClass& pod, NodeMask& nodes) {
  FeasibleNodes filtered(nodes);
  for (const EnabledPlugin<PreFilterPlugin>& enabled : plugins_.pre_filters) {
    if (enabled.Concerns(pod) && enabled.plugin->PreFilter(pod, filtered)) return nodes.Reset(nodes.capacity());
  }
  const bool is_quick = filters_were_quick_ && scores_were_quick_ && pod.resources.AreOnlyCpuAndMemory();
  if (EquivalenceCache::Entry* cached = FindCached(pod, is_quick ? kIfInARow : kIfLately)) {
    stale_ = nodes;
    stale_ -= cached->evaluated;
    if (stale_.Any()) {
      cached->evaluated |= stale_;
      cached->passed -= stale_;
      RunFilters(local_filters_, pod, stale_);
      cached->passed |= stale_;
    }
    nodes &= cached->passed;
  } else {
    RunFilters(local_filters_, pod, nodes);
    filters_were_quick_ = cluster_.nodes().all().IsSubsetOf(nodes);
  }
  if (nodes.Any()) RunFilters(other_filters_, pod, nodes);
}

bool Framework::Fits(const PodClass& pod, NodeId node) {
  single_.Reset(cluster_.nodes().capacity());
  single_.Add(node);
  FindNodesThatFit(pod, single_);
  return single_.Has(node);
}

void Framework::KeepTopScored(const PodClass& pod, NodeMask& nodes) {
  if (nodes.HasSeveral()) scores_were_quick_ = score_runner_.KeepTopScored(pod, nodes, FindCached(pod, kNever));
}

NodeScores Framework::Score(const PodClass& pod, const NodeMask& nodes) {
  scores_were_quick_ = false;
  return score_runner_.Score(pod, nodes, FindCached(pod, kNever));
}

std::vector<PodResources::Amount> Framework::CountedResources(const PodClass& pod) const {
  std::vector<PodResources::Amount> all;
  for (const EnabledPlugin<FilterPlugin>& enabled : plugins_.filters) {
    for (const PodResources::Amount& amount : enabled.plugin->CountedResources(pod)) all.push_back(amount);
  }
  return all;
}

bool Framework::RequiresOtherPods(const PodClass& pod) const {
  return std::ranges::any_of(plugins_.filters, [&](const EnabledPlugin<FilterPlugin>& enabled) {
    return enabled.plugin->RequiresOtherPods(pod);
  });
}

PlacementScope Framework::PlacementScopeOf(const PodClass& pod, std::string_view except) const {
  PlacementScope widest = PlacementScope::kNone;
  for (const EnabledPlugin<PreFilterPlugin>& enabled : plugins_.pre_filters) {
    if (enabled.plugin->CountsPlacedPods(pod)) return PlacementScope::kAnyNode;
  }
  for (const EnabledPlugin<FilterPlugin>& enabled : plugins_.filters) {
    if (enabled.name != except) widest = std::max(widest, enabled.plugin->PlacementScopeOf(pod));
  }
  return widest;
}

AllocationPtr Framework::Reserve(const PodClass& pod, NodeId node) {
  Allocation allocation;
  for (const EnabledPlugin<ReservePlugin>& enabled : plugins_.reservers) {
    if (enabled.Concerns(pod)) enabled.plugin->Reserve(pod, node, allocation);
  }
  return allocation.empty() ? nullptr : std::make_shared<const Allocation>(std::move(allocation));
}

std::vector<PreBindWork> Framework::PreBind(PodId pod) {
  static const Allocation kNothing;
  const AllocationPtr& allocation = cluster_.AllocationOf(pod);
  std::vector<PreBindWork> all;
  for (const EnabledPlugin<PreBindPlugin>& enabled : plugins_.pre_binds) {
    if (auto work = enabled.plugin->PreBind(pod, *cluster_.NodeOf(pod), allocation ? *allocation : kNothing))
      all.push_back(std::move(*work));
  }
  return all;
}

const std::vector<size_t>& Framework::NominatedClassesThatMatter(const PodClass& pod) {
  const NominatedPods& nominated = cluster_.nominated();
  const auto minds = [&](const EnabledPlugin<FilterPlugin>& enabled) {
    return enabled.plugin->PlacementScopeOf(pod) != PlacementScope::kNone;
  };
  if (std::ranges::none_of(plugins_.filters, minds)) return repelling_ = nominated.Repelling(pod, cluster_.objects());
  return classes_that_matter_.Get(pod.serial, nominated.generation() + cluster_.objects().revision(), [&] {
    std::vector<size_t> positions = nominated.Repelling(pod, cluster_.objects());
    for (const EnabledPlugin<FilterPlugin>& enabled : plugins_.filters) {
      if (!minds(enabled)) continue;
      if (const std::optional<std::vector<PodSelector>> counted = enabled.plugin->CountedPods(pod)) {
        for (const PodSelector& selector : *counted) nominated.AddSelected(selector, cluster_.objects(), positions);
        continue;
      }
      for (size_t i = 0; i < nominated.classes().size(); ++i) {
        if (enabled.plugin->DependsOn(pod, *nominated.classes()[i].pod_class)) positions.push_back(i);
      }
    }
    return positions;
  });
}

Diagnosis Framework::Diagnose(const PodClass& pod, const NodeMask& nodes) {
  Diagnosis diagnosis{.node_count = cluster_.nodes().size(), .feasible = nodes};
  for (const EnabledPlugin<PreFilterPlugin>& enabled : plugins_.pre_filters) {
    FeasibleNodes filtered(diagnosis.feasible, enabled.name, diagnosis.rejections);
    diagnosis.pre_filter_message = enabled.plugin->PreFilter(pod, filtered);
    if (!diagnosis.pre_filter_message) continue;
    diagnosis.rejections = {{enabled.name, *diagnosis.pre_filter_message, ResolvableBy::kNothing, nodes}};
    diagnosis.feasible.Reset(nodes.capacity());
    break;
  }
  diagnosis.pre_filter_rejections = diagnosis.rejections.size();
  diagnosis.counts_pre_filter_rejections = cluster_.features().counts_nodes_ruled_out_by_name;
  for (const EnabledPlugin<FilterPlugin>& enabled : plugins_.filters) {
    stale_ = nodes;
    FeasibleNodes filtered(stale_, enabled.name, diagnosis.rejections);
    enabled.plugin->Filter(pod, filtered);
    diagnosis.feasible &= stale_;
  }
  if (!diagnosis.pre_filter_message) FailOnFirstError(plugins_, nodes, diagnosis);
  return diagnosis;
}

std::vector<std::string> Framework::TakeWarnings() {
  std::vector<std::string> warnings;
  for (const ProfilePlugins::Member& member : plugins_.members) {
    for (std::string& warning : member.plugin->TakeWarnings()) warnings.push_back(std::move(warning));
  }
  return warnings;
}

}  // namespace stowage
