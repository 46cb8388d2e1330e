#include "framework/profile.h"

#include <algorithm>

namespace stowage {

FrameworkFactory FrameworksFrom(Registry registry, const Cluster& cluster, const Features& features) {
  return [registry = std::move(registry), &cluster,
          features](const ProfileConfig& config) -> Result<std::unique_ptr<Framework>> {
    STOWAGE_ASSIGN(ProfilePlugins plugins, MakeProfilePlugins(registry, config, cluster, features));
    return std::make_unique<Framework>(cluster, std::move(plugins));
  };
}

Result<Profiles> Profiles::Make(const SchedulerConfig& config, const FrameworkFactory& make_framework,
                                const RecorderFactory& make_recorder) {
  Profiles made;
  for (const ProfileConfig& each : config.profiles) {
    const std::string& name = each.scheduler_name;
    if (made.Handles(name))
      return Fail("{}: duplicate profile name \"{}\"; give each profile its own", each.where, name);
    STOWAGE_ASSIGN(std::unique_ptr<Framework> framework, make_framework(each));
    made.profiles_.push_back(
        {name, std::move(framework), make_recorder ? make_recorder(name) : std::make_unique<EventRecorder>()});

    const auto sort_of = [](const Profile& profile) { return profile.framework->plugins().queue_sort.name; };
    if (sort_of(made.profiles_.back()) != sort_of(made.profiles_.front())) {
      return Fail("{}: sorts its queue with {}, but all profiles share one queue; use {}", each.where,
                  sort_of(made.profiles_.back()), sort_of(made.profiles_.front()));
    }
  }
  if (made.profiles_.empty()) return Fail("the config has no profile");
  return made;
}

const Profile* Profiles::Find(std::string_view scheduler_name) const {
  const auto found = std::ranges::find(profiles_, scheduler_name, &Profile::name);
  return found == profiles_.end() ? nullptr : &*found;
}

}  // namespace stowage
