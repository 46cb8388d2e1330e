#pragma once

#include "cli/command.h"
#include "report/output.h"

namespace stowage {

// Every command under its task, each with its first example.
void PrintCommandList(const Commands& commands, Output& out);
void PrintCommandHelp(const Command::Usage& usage, Output& out);

}  // namespace stowage
