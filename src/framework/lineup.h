#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/scheduler_config.h"
#include "framework/registry.h"

namespace stowage {

template <class Stage>
struct Seat {
  std::string_view name;
  Plugin* plugin = nullptr;
  Stage* stage = nullptr;
  int32_t weight = 1;
};

// A profile's plugins, in their order at each stage.
struct Lineup {
  struct Member {
    std::unique_ptr<std::string> name;  // Seats hold views of it.
    std::unique_ptr<Plugin> plugin;
  };

  std::vector<Member> members;
  std::vector<Seat<Gate>> gates;
  Seat<QueueSort> queue_sort;
  std::vector<Seat<PreFilter>> pre_filters;
  std::vector<Seat<Filter>> filters;
  std::vector<Seat<PostFilter>> post_filters;
  std::vector<Seat<Scorer>> scorers;
  std::vector<Seat<Reserver>> reservers;
};

// Makes the plugins that `config` asks for, by kube-scheduler's rules for defaults, multiPoint, `*`, order and weights.
[[nodiscard]] Result<Lineup> MakeLineup(const Registry& registry, const ProfileConfig& config, const Cluster& cluster);

}  // namespace stowage
