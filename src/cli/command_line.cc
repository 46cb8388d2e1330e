#include "cli/command_line.h"

#include <cstdio>
#include <filesystem>
#include <list>
#include <new>

#include "base/text.h"
#include "cli/inputs.h"
#include "cli/parser.h"
#include "cli/terminal.h"

namespace stowage {
namespace {

Registry& GivenRegistry() {
  static Registry registry;
  return registry;
}

std::string& GivenCommandLine() {
  static std::string line;
  return line;
}

std::string QuotedForShell(const std::string& argument) {
  const bool is_plain =
      !argument.empty() && argument.find_first_of(" \t\n'\"\\$`!&|;<>()*?[]{}#~") == std::string::npos;
  return is_plain ? argument : "'" + Join(Split(argument, "'"), R"('\'')") + "'";
}

std::vector<std::string> ArgumentsOf(std::span<char*> argv) {
  if (argv.empty()) return {};
  std::vector<std::string> arguments(argv.begin() + 1, argv.end());
  const bool is_renamed = std::filesystem::path(argv[0]).filename() == "kube-scheduler";
  const bool says_run = !arguments.empty() && arguments[0] == "run";
  if (!is_renamed && !says_run) return arguments;
  if (!says_run) arguments.insert(arguments.begin(), "run");
  // kube-scheduler's --version prints it, unless its value is false or a version to report.
  for (const std::string& each : arguments) {
    if (each == "--version" || each == "--version=true" || each == "--version=raw") return {"--version"};
  }
  std::erase_if(arguments, [](const std::string& each) {
    const bool is_idle = each.starts_with("--version=");
    if (is_idle) PrintWarnings({each + " has no effect; --kubernetes-version says whose answers to give"});
    return is_idle;
  });
  return arguments;
}

Result<ExitStatus> ParseAndRun(std::span<const std::string> arguments) try {
  GivenCommandLine() = "stowage";
  for (const std::string& argument : arguments) GivenCommandLine() += " " + QuotedForShell(argument);
  // Never destroyed: freeing a large cluster piece by piece takes as long as scheduling it.
  static auto& kept = *new std::list<Commands>();
  const Commands& commands = kept.emplace_back(AllCommands());
  STOWAGE_ASSIGN(Command* const command, ParseCommandLine(commands, arguments));
  STOWAGE_ASSIGN(const ExitStatus status, command ? command->Run() : ExitStatus::kAnswered);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) return Fail("the output could not be written");
  return status;
} catch (const std::bad_alloc&) {
  return Fail("out of memory; allow the process more, or give it less input");
}

}  // namespace

const Registry& ProgramRegistry() { return GivenRegistry(); }

const std::string& ProgramCommandLine() { return GivenCommandLine(); }

int RunCommandLine(std::span<char*> argv, Registry registry) {
  constexpr int kBadInput = 2;
  constexpr int kUnreachable = 3;
  GivenRegistry() = std::move(registry);
  const Result<ExitStatus> status = ParseAndRun(ArgumentsOf(argv));
  if (status) return static_cast<int>(*status);
  PrintError(status.error().message);
  return status.error().kind == Error::Kind::kUnreachable ? kUnreachable : kBadInput;
}

}  // namespace stowage
