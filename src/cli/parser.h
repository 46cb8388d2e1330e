#pragma once

#include <span>

#include "cli/command.h"

namespace stowage {

// Sets the flags of the command that `arguments` names, and returns it. Null after printing help or the version.
[[nodiscard]] Result<Command*> ParseCommandLine(const Commands& commands, std::span<const std::string> arguments);

}  // namespace stowage
