#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "decode/scheduler_config.h"
#include "framework/plugin.h"

namespace stowage {

struct PluginContext {
  const Cluster& cluster;
  const Features& features;
  // Its pluginConfig args, which may be absent. Report faults through the Field; a key that is not read is one too.
  Field args;
  // Resources that one of the profile's filters judges in place of NodeResourcesFit.
  std::vector<std::string> delegated_resources;
  // Those that extenders mark ignoredByScheduler. If there are any, they replace NodeResourcesFit's ignoredResources.
  std::vector<std::string> resources_left_to_extenders;
};

struct PluginRegistration {
  std::string name;
  std::function<std::unique_ptr<Plugin>(const PluginContext&)> make;
  bool on_by_default = true;
  int32_t default_weight = 1;
  std::vector<std::string> judged_resources;   // It takes these over from NodeResourcesFit.
  std::vector<ExtensionPoint> ignored_points;  // A config may enable it at these, though it has no work there.
  bool yields_queue_sort = false;              // It sorts the queue only where no other plugin does.
  PluginInputs inputs;
};

// The plugins that a config may name. Those that are on by default run in this order.
using Registry = std::vector<PluginRegistration>;

// What the engine and all these plugins read.
Schema SchemaOf(const Registry& registry, const Features& features = {});

// For a plugin with a kName, a constructor from PluginContext, and perhaps a static Inputs().
template <class T>
PluginRegistration RegistrationOf(PluginRegistration traits = {}) {
  traits.name = T::kName;
  if constexpr (requires { T::Inputs(); }) traits.inputs = T::Inputs();
  traits.make = [](const PluginContext& context) -> std::unique_ptr<Plugin> { return std::make_unique<T>(context); };
  return traits;
}

}  // namespace stowage
