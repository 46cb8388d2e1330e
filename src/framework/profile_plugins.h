#pragma once

#include <memory>
#include <string>
#include <vector>

#include "decode/scheduler_config.h"
#include "framework/registry.h"

namespace stowage {

// A plugin at one extension point.
template <class Interface>
struct EnabledPlugin {
  std::string_view name;
  Plugin* base = nullptr;
  Interface* plugin = nullptr;  // The same object.
  int32_t weight = 1;
  PodTraits traits = PodTraits::kAnyPod;  // See Plugin::ConcernedTraits.

  bool Concerns(const PodClass& pod) const { return pod.HasAny(traits); }
};

// A profile's plugins, in their order at each extension point.
struct ProfilePlugins {
  struct Member {
    std::unique_ptr<std::string> name;  // The lists below hold views of it.
    std::unique_ptr<Plugin> plugin;
  };

  std::vector<Member> members;
  std::vector<EnabledPlugin<PreEnqueuePlugin>> pre_enqueues;
  EnabledPlugin<QueueSortPlugin> queue_sort;
  std::vector<EnabledPlugin<PreFilterPlugin>> pre_filters;
  std::vector<EnabledPlugin<FilterPlugin>> filters;
  std::vector<EnabledPlugin<DeallocatePlugin>> deallocators;
  std::vector<EnabledPlugin<PostFilterPlugin>> post_filters;
  std::vector<EnabledPlugin<ScorePlugin>> scorers;
  std::vector<EnabledPlugin<ReservePlugin>> reservers;
  std::vector<EnabledPlugin<PreBindPlugin>> pre_binds;
};

// Makes the plugins that `config` asks for, by kube-scheduler's rules for defaults, multiPoint, `*`, order and weights.
[[nodiscard]] Result<ProfilePlugins> MakeProfilePlugins(const Registry& registry, const ProfileConfig& config,
                                                        const Cluster& cluster, const Features& features);

}  // namespace stowage
