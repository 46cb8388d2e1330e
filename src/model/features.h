#pragma once

#include <string_view>

#include "base/result.h"

namespace stowage {

// The feature gates that change an answer, with the defaults of Kubernetes 1.34. One value goes from the flags to the
// decoders and the plugins. Code tests a feature, never a version.
struct Features {
  bool in_place_pod_vertical_scaling = true;
  bool match_label_keys_in_pod_topology_spread = true;
  bool pod_level_resources = true;
  // Not a gate. Conditions would make a pod several times larger, so they are kept only for a policy that reads them.
  bool keeps_pod_conditions = false;

  // Reads "Name=true,Other=false", as --feature-gates takes it.
  [[nodiscard]] Result<> SetGates(std::string_view gates);
};

}  // namespace stowage
