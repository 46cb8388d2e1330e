#include "cli/command_line.h"

#include <cstdio>
#include <new>

#include "cli/parser.h"
#include "cli/terminal.h"

namespace stowage {
namespace {

Result<ExitStatus> ParseAndRun(std::span<char*> arguments) try {
  // Never destroyed: freeing a large cluster piece by piece takes as long as scheduling it.
  static const Commands& commands = *new Commands(AllCommands());
  STOWAGE_ASSIGN(Command* const command, ParseCommandLine(commands, arguments));
  STOWAGE_ASSIGN(const ExitStatus status, command ? command->Run() : ExitStatus::kAnswered);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) return Fail("the output could not be written");
  return status;
} catch (const std::bad_alloc&) {
  return Fail("out of memory; allow the process more, or give it less input");
}

}  // namespace

int RunCommandLine(std::span<char*> arguments) {
  constexpr int kBadInput = 2;
  constexpr int kUnreachable = 3;
  const Result<ExitStatus> status = ParseAndRun(arguments);
  if (status) return static_cast<int>(*status);
  PrintError(status.error().message);
  return status.error().kind == Error::Kind::kUnreachable ? kUnreachable : kBadInput;
}

}  // namespace stowage
