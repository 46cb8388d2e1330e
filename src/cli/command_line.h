#pragma once

#include <span>

#include "plugins/default_registry.h"

namespace stowage {

// Runs the command that `argv` names after the program's own name, with these plugins, and returns the exit status.
// A program called kube-scheduler needs no command, and means `run`.
int RunCommandLine(std::span<char*> argv, Registry registry = DefaultRegistry());

}  // namespace stowage
