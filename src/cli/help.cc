#include "cli/help.h"

#include "base/text.h"

namespace stowage {
namespace {

void PrintFlagHelp(const Flag& flag, Output& out) {
  constexpr size_t kHelpColumn = 36;
  const std::string value = flag.choices.empty() ? flag.value_name : Join(flag.choices, "|");
  std::string start = fmt::format("  {} {}", flag.names, value);
  if (start.size() + 2 > kHelpColumn) out.Line(std::exchange(start, ""));
  out.Line(fmt::format("{:{}}{}{}", start, kHelpColumn, flag.required ? "Required. " : "", flag.help), Tone::kPlain,
           kHelpColumn);
}

}  // namespace

void PrintCommandList(const Commands& commands, Output& out) {
  constexpr size_t kSummaryColumn = 14;
  out.Line(
      "A scheduler and rebalancer for Kubernetes. It reads the cluster of your kubeconfig, or a dump given with -f.");
  out.Line("Only run, apply and rebalance --apply ever change a cluster.");
  out.Line();
  out.Line("Usage: stowage COMMAND [FLAGS]");
  std::string_view task;
  for (const auto& command : commands) {
    if (std::exchange(task, command->task) != command->task) {
      out.Line();
      out.Line(task, Tone::kHeading);
    }
    const Command::Usage usage = command->Describe();
    out.Line(fmt::format("{:{}}{}", "  " + usage.name, kSummaryColumn, usage.summary), Tone::kPlain, kSummaryColumn);
    out.Line(fmt::format("{:{}}$ {}", "", kSummaryColumn, usage.examples.at(0)), Tone::kFaint);
  }
  out.Line();
  out.Line("`stowage help COMMAND` lists a command's flags, and `stowage version` prints the version.");
}

void PrintCommandHelp(const Command::Usage& usage, Output& out) {
  std::string synopsis = fmt::format("Usage: stowage {} [FLAGS]", usage.name);
  for (const Flag& flag : usage.flags) {
    if (!flag.names.starts_with('-')) synopsis += flag.required ? " " + flag.names : " [" + flag.names + "]";
  }
  out.Line(usage.summary + ".");
  out.Line();
  out.Line(synopsis);
  out.Line();
  out.Line("Examples", Tone::kHeading);
  for (const std::string& example : usage.examples) out.Line("  " + example);
  out.Line();
  out.Line("Arguments and flags", Tone::kHeading);
  for (const Flag& flag : usage.flags) PrintFlagHelp(flag, out);
  PrintFlagHelp({.names = "-h,--help", .help = "Print this help"}, out);
}

}  // namespace stowage
