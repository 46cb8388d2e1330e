#pragma once

#include <optional>

#include "controllers/workload_template.h"
#include "plugins/cpus/cpu_pinning.h"
#include "schedule/engine.h"

namespace stowage {

// What the command line says about pinning. Whatever it leaves out is the profile's.
struct PinningOptions {
  bool pin_cpus = false;
  std::optional<int64_t> share_base;
  std::optional<int64_t> max_share;

  // Lays these options over every profile's args. The registry must have the built-in plugins.
  [[nodiscard]] Result<> ApplyTo(Registry& registry) const;
  // How an engine with that registry shares cores: for this scheduler name, or else in its first profile that pins.
  CoreSharing SharingIn(const Engine& engine, std::string_view scheduler_name = {}) const;
  // Makes the replicas ask for pins, if `pin_cpus`. Fails if they ask for pins that their profile could never give.
  [[nodiscard]] Result<> ApplyTo(WorkloadTemplate& workload_template, Engine& engine) const;
};

}  // namespace stowage
