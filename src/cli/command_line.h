#pragma once

#include <span>

namespace stowage {

// Runs the command that `arguments` name, and returns the exit status. They do not include the program's name.
int RunCommandLine(std::span<char*> arguments);

}  // namespace stowage
