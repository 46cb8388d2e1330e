#include <cstdio>
#include <new>

#include "cli/parser.h"
#include "cli/terminal.h"

namespace stowage {
namespace {

Result<ExitStatus> RunCommandLine(std::span<char*> arguments) try {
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
}  // namespace stowage

int main(int argc, char** argv) {
  constexpr int kBadInput = 2;
  constexpr int kUnreachable = 3;
  const auto status = stowage::RunCommandLine(std::span(argv, argc).subspan(1));
  if (status) return static_cast<int>(*status);
  stowage::PrintError(status.error().message);
  return status.error().kind == stowage::Error::Kind::kUnreachable ? kUnreachable : kBadInput;
}
