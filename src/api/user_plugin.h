#pragma once

#include <stowage/stowage.h>

#include "framework/registry.h"

namespace stowage {

// Lets a plugin of the public API, which judges one node at a time, take its place in a registry.
PluginRegistration UserPluginRegistration(const std::string& name, v1::PluginFactory make);

}  // namespace stowage
