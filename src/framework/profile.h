#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "framework/event_recorder.h"
#include "framework/framework.h"

namespace stowage {

// How the pods that ask for one scheduler name are scheduled.
struct Profile {
  std::string name;
  std::unique_ptr<Framework> framework;
  std::unique_ptr<EventRecorder> recorder;
};

using FrameworkFactory = std::function<Result<std::unique_ptr<Framework>>(const ProfileConfig&)>;

// Makes frameworks for `cluster` from the plugins of `registry`. The cluster must outlive them.
FrameworkFactory FrameworksFrom(Registry registry, const Cluster& cluster, const Features& features = {});

// The profiles by scheduler name.
class Profiles {
 public:
  // With no `make_recorder`, events are discarded.
  [[nodiscard]] static Result<Profiles> Make(const SchedulerConfig& config, const FrameworkFactory& make_framework,
                                             const RecorderFactory& make_recorder = {});

  bool Handles(std::string_view scheduler_name) const { return Find(scheduler_name) != nullptr; }
  const Profile* Find(std::string_view scheduler_name) const;
  const std::vector<Profile>& all() const { return profiles_; }
  // All profiles share one.
  const QueueSortPlugin& queue_sort() const { return *profiles_.front().framework->plugins().queue_sort.plugin; }

 private:
  std::vector<Profile> profiles_;
};

}  // namespace stowage
