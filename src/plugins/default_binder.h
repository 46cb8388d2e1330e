#pragma once

#include "framework/registry.h"

namespace stowage {

// Lets configs name it. Binding is the live scheduler's work, and no other binder can be plugged in.
class DefaultBinder final : public Plugin {
 public:
  static constexpr std::string_view kName = "DefaultBinder";

  explicit DefaultBinder(const PluginContext& /*context*/) {}
};

}  // namespace stowage
