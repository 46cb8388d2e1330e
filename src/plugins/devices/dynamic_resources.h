#pragma once

#include "framework/registry.h"

namespace stowage {

// Lets configs name it. The scheduler skips every pod with resource claims, whether this is enabled or not.
class DynamicResources final : public Plugin {
 public:
  static constexpr std::string_view kName = "DynamicResources";

  explicit DynamicResources(const PluginContext& context) { context.args["filterTimeout"].AsDuration(); }
};

}  // namespace stowage
