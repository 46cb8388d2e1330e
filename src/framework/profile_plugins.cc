#include "framework/profile_plugins.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace stowage {
namespace {

using Entries = std::vector<PluginEntry>;

// Configs written for older releases still turn these off, and upstream lets them.
constexpr std::string_view kRetired[] = {"SelectorSpread", "EBSLimits", "GCEPDLimits", "AzureDiskLimits",
                                         "CinderLimits"};

// The plugins and extension points that not every version has. A plugin here that the registry lacks needs none of its
// own: the engine does its work.
constexpr std::pair<std::string_view, bool Features::*> kLaterNames[] = {
    {"NodeDeclaredFeatures", &Features::config_has_node_declared_features},
    {"GangScheduling", &Features::config_has_gang_scheduling},
    {"TopologyPlacementGenerator", &Features::config_has_placements},
    {"PodGroupPodsCount", &Features::config_has_placements},
    {"placementGenerate", &Features::config_has_placements},
    {"placementScore", &Features::config_has_placements},
    {"podGroupPostFilter", &Features::config_has_pod_group_post_filter},
    {"DeferredPodScheduling", &Features::config_has_deferred_pod_scheduling}};

// Null for a name that is not among them.
bool Features::* FeatureOfLaterName(std::string_view name) {
  for (const auto& [later, feature] : kLaterNames) {
    if (later == name) return feature;
  }
  return nullptr;
}

const PluginEntry* FindEntry(const Entries& entries, std::string_view name) {
  const auto found = std::ranges::find(entries, name, &PluginEntry::name);
  return found == entries.end() ? nullptr : &*found;
}

bool Disables(const PluginLists& lists, std::string_view name) {
  return FindEntry(lists.disabled, "*") || FindEntry(lists.disabled, name);
}

class PluginEnabler {
 public:
  PluginEnabler(const Registry& registry, const ProfileConfig& config, const Cluster& cluster, const Features& features)
      : registry_(registry), config_(config), cluster_(cluster), features_(features) {}

  Result<ProfilePlugins> Make() {
    STOWAGE_TRY(CheckNames());
    MergeMultiPoint();
    STOWAGE_TRY(MakePlugins());
    std::vector<EnabledPlugin<QueueSortPlugin>> queue_sorts;
    STOWAGE_TRY(EnableAt(ExtensionPoint::kPreEnqueue, plugins_.pre_enqueues));
    STOWAGE_TRY(EnableAt(ExtensionPoint::kQueueSort, queue_sorts));
    STOWAGE_TRY(EnableAt(ExtensionPoint::kPreFilter, plugins_.pre_filters));
    STOWAGE_TRY(EnableAt(ExtensionPoint::kFilter, plugins_.filters));
    STOWAGE_TRY(EnableAt(ExtensionPoint::kPostFilter, plugins_.deallocators));
    STOWAGE_TRY(EnableAt(ExtensionPoint::kPostFilter, plugins_.post_filters));
    STOWAGE_TRY(EnableAt(ExtensionPoint::kScore, plugins_.scorers));
    for (const EnabledPlugin<ScorePlugin>& scorer : plugins_.scorers) {
      if (FilterPlugin* check = scorer.plugin->FailureCheck())
        plugins_.filters.push_back({scorer.name, scorer.base, check, scorer.weight, scorer.traits});
    }
    STOWAGE_TRY(EnableAt(ExtensionPoint::kReserve, plugins_.reservers));
    STOWAGE_TRY(EnableAt(ExtensionPoint::kPreBind, plugins_.pre_binds));
    if (queue_sorts.size() > 1)
      std::erase_if(queue_sorts, [&](const auto& each) { return FindRegistration(each.name)->yields_queue_sort; });
    if (queue_sorts.size() != 1) {
      return Fail("{}: has {} queueSort plugins; enable exactly one, such as PrioritySort", config_.where,
                  queue_sorts.size());
    }
    plugins_.queue_sort = queue_sorts[0];
    STOWAGE_TRY(CheckWeights());
    return std::move(plugins_);
  }

 private:
  const PluginRegistration* FindRegistration(std::string_view name) const {
    const auto found = std::ranges::find(registry_, name, &PluginRegistration::name);
    return found == registry_.end() ? nullptr : &*found;
  }

  Result<> CheckName(const PluginEntry& entry) const {
    if (FindRegistration(entry.name) || FeatureOfLaterName(entry.name)) return {};
    std::vector<std::string_view> names;
    for (const PluginRegistration& type : registry_) names.emplace_back(type.name);
    if (Contains(kRetired, entry.name)) {
      return Fail("{}: {} has left Kubernetes; remove it, as {} does its work", entry.where, entry.name,
                  entry.name == kRetired[0] ? "PodTopologySpread" : "NodeVolumeLimits");
    }
    return Fail(
        "{}: unknown plugin \"{}\"{}", entry.where, entry.name,
        Suggest(entry.name, names, "; Stowage cannot run out-of-tree Go plugins, and has " + Join(names, ", ")));
  }

  // Only a version that the user named is sure to be the one that the config was written for.
  Result<> CheckVersionHas(std::string_view name, const std::string& where) const {
    bool Features::* const feature = FeatureOfLaterName(name);
    if (!feature || features_.*feature || features_.version_source != VersionSource::kUser) return {};
    return Fail("{}: Kubernetes {} has no {}; remove it, or name a later version", where, features_.version.ToString(),
                name);
  }

  Result<> CheckNames() const {
    for (size_t point = 0; point < config_.points.size(); ++point) {
      const PluginLists& lists = config_.points.at(point);
      for (const PluginEntry& entry : lists.enabled) {
        STOWAGE_TRY(CheckName(entry));
        STOWAGE_TRY(CheckVersionHas(kExtensionPointNames.at(point), entry.where));
        STOWAGE_TRY(CheckVersionHas(entry.name, entry.where));
        if (FindEntry(lists.enabled, entry.name) != &entry)
          return Fail("{}: {} is enabled twice; keep one", entry.where, entry.name);
      }
      for (const PluginEntry& entry : lists.disabled) {
        if (entry.name != "*" && !Contains(kRetired, entry.name)) STOWAGE_TRY(CheckName(entry));
      }
    }
    for (const PluginArgs& args : config_.args) STOWAGE_TRY(CheckName(args.plugin));
    return {};
  }

  // A default that is enabled again keeps its place and takes the new weight. Other additions go last.
  void MergeMultiPoint() {
    const PluginLists& custom = config_.At(ExtensionPoint::kMultiPoint);
    for (const PluginRegistration& type : registry_) {
      if (!type.on_by_default || Disables(custom, type.name)) continue;
      const PluginEntry* again = FindEntry(custom.enabled, type.name);
      multi_point_.push_back(again ? *again : PluginEntry{.name = type.name, .weight = type.default_weight});
    }
    for (const PluginEntry& entry : custom.enabled) {
      if (!FindEntry(multi_point_, entry.name)) multi_point_.push_back(entry);
    }
  }

  bool RunsAt(ExtensionPoint point, std::string_view name) const {
    const PluginLists& lists = config_.At(point);
    return FindEntry(lists.enabled, name) || (FindEntry(multi_point_, name) && !Disables(lists, name));
  }

  // Every plugin is made, enabled or not, so that all args are checked.
  Result<> MakePlugins() {
    std::vector<std::string> delegated;
    for (const PluginRegistration& type : registry_) {
      if (!RunsAt(ExtensionPoint::kFilter, type.name)) continue;
      delegated.insert(delegated.end(), type.judged_resources.begin(), type.judged_resources.end());
    }
    for (const PluginRegistration& type : registry_) {
      const Document no_args;
      const Field args = config_.ArgsOf(type.name, no_args);
      args["apiVersion"].OneOf({"kubescheduler.config.k8s.io/v1"});
      args["kind"].OneOf({type.name + "Args"});
      plugins_.members.push_back(
          {std::make_unique<std::string>(type.name),
           type.make({cluster_, features_, args, delegated, config_.resources_left_to_extenders})});
      args.RejectUnknownKeys();
      STOWAGE_TRY(args.Status());
    }
    return {};
  }

  // As upstream orders them: those named both here and in multiPoint, then multiPoint's, then those named only here.
  Entries OrderAt(ExtensionPoint point) const {
    const PluginLists& lists = config_.At(point);
    if (FindEntry(lists.disabled, "*")) return lists.enabled;
    const auto inherited = [&](const PluginEntry& entry) {
      return FindEntry(multi_point_, entry.name) && !Disables(lists, entry.name);
    };
    Entries order;
    std::ranges::copy_if(lists.enabled, std::back_inserter(order), inherited);
    std::ranges::copy_if(multi_point_, std::back_inserter(order), [&](const PluginEntry& entry) {
      return inherited(entry) && !FindEntry(lists.enabled, entry.name);
    });
    std::ranges::remove_copy_if(lists.enabled, std::back_inserter(order), inherited);
    return order;
  }

  template <class Interface>
  Result<> EnableAt(ExtensionPoint point, std::vector<EnabledPlugin<Interface>>& plugins) {
    for (const PluginEntry& entry : OrderAt(point)) {
      const PluginRegistration* registration = FindRegistration(entry.name);
      if (!registration) continue;
      const ProfilePlugins::Member& member = plugins_.members[registration - registry_.data()];
      if (auto* extension = dynamic_cast<Interface*>(member.plugin.get())) {
        plugins.push_back({*member.name, member.plugin.get(), extension, std::max(entry.weight, 1),
                           cluster_.fast_paths().caches ? member.plugin->ConcernedTraits() : PodTraits::kAnyPod});
      } else if (FindEntry(config_.At(point).enabled, entry.name) && !IsIgnoredAt(point, member)) {
        return Fail("{}: {} does not run at {}; enable it under multiPoint", entry.where, entry.name,
                    kExtensionPointNames.at(static_cast<size_t>(point)));
      }
    }
    return {};
  }

  // Upstream splits a filter's work over more extension points than we do, and a config may name them all.
  bool IsIgnoredAt(ExtensionPoint point, const ProfilePlugins::Member& member) const {
    if (point == ExtensionPoint::kPostFilter &&
        (dynamic_cast<PostFilterPlugin*>(member.plugin.get()) || dynamic_cast<DeallocatePlugin*>(member.plugin.get())))
      return true;
    return Contains(FindRegistration(*member.name)->ignored_points, point) || point == ExtensionPoint::kPreBind ||
           (point == ExtensionPoint::kPreFilter && dynamic_cast<FilterPlugin*>(member.plugin.get()));
  }

  Result<> CheckWeights() const {
    constexpr int64_t kMostWeight = INT32_MAX / kMaxScore;
    int64_t total = 0;
    for (const EnabledPlugin<ScorePlugin>& enabled : plugins_.scorers) total += enabled.weight;
    if (total <= kMostWeight) return {};
    return Fail("{}: the score weights add up to {}; scale them down to at most {}", config_.where, total, kMostWeight);
  }

  const Registry& registry_;
  const ProfileConfig& config_;
  const Cluster& cluster_;
  const Features& features_;
  Entries multi_point_;
  ProfilePlugins plugins_;
};

}  // namespace

Result<ProfilePlugins> MakeProfilePlugins(const Registry& registry, const ProfileConfig& config, const Cluster& cluster,
                                          const Features& features) {
  return PluginEnabler(registry, config, cluster, features).Make();
}

}  // namespace stowage
