#pragma once

#include <span>
#include <string_view>

namespace stowage {

// The gates of Kubernetes 1.31 to 1.37 that Features has no field for. Installers give every component the same gates,
// so kube-scheduler accepts them all, and refuses only a name that is none of them.
std::span<const std::string_view> OtherGates();

// Whether it is one of the few among them that change kube-scheduler's answers.
bool IsUnfollowedGate(std::string_view name);

}  // namespace stowage
