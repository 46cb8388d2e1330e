// The one file that includes CLI11, which is slow to compile.

#include "cli/parser.h"

#include <CLI/CLI.hpp>

#include "base/text.h"

namespace stowage {
namespace {

CLI::Option* Bind(CLI::App& app, const Flag& flag, bool* target) {
  return app.add_flag(flag.names, *target, flag.help);
}

CLI::Option* Bind(CLI::App& app, const Flag& flag, std::optional<bool>* target) {
  return app.add_flag_function(flag.names, [target](int64_t count) { *target = count > 0; }, flag.help)->take_last();
}

CLI::Option* Bind(CLI::App& app, const Flag& flag, std::string* target) {
  return app.add_option(flag.names, *target, flag.help)->take_last();
}

CLI::Option* Bind(CLI::App& app, const Flag& flag, std::vector<std::string>* target) {
  return app.add_option(flag.names, *target, flag.help)->allow_extra_args(!flag.names.starts_with('-'));
}

CLI::Option* Bind(CLI::App& app, const Flag& flag, std::optional<int64_t>* target) {
  const auto parse = [target, names = flag.names](const std::string& text) {
    *target = ParseInteger(text);
    if (!*target) throw CLI::ValidationError(names, fmt::format("\"{}\" is not a whole number", text));
  };
  return app.add_option_function<std::string>(flag.names, parse, flag.help)->take_last();
}

void AddCommand(CLI::App& root, const Command::Usage& usage) {
  CLI::App& app = *root.add_subcommand(usage.name, usage.summary);
  for (const Flag& flag : usage.flags) {
    CLI::Option* option = std::visit([&](auto* target) { return Bind(app, flag, target); }, flag.target);
    option->required(flag.required)->option_text(flag.choices.empty() ? flag.value_name : Join(flag.choices, "|"));
    if (!flag.choices.empty() && !flag.checks_own_choice) option->check(CLI::IsMember(flag.choices));
  }
  if (!usage.examples.empty()) app.footer("Examples:\n  " + Join(usage.examples, "\n  "));
}

// Go's flags take "-v=2" and "-o=json", where CLI11 would keep the "=", and "--name=" for an empty value, where it
// would take the next argument.
std::vector<std::string> ReversedArguments(std::span<const std::string> arguments) {
  std::vector<std::string> split;
  for (const std::string& argument : arguments) {
    std::string& each = split.emplace_back(argument);
    if (each.size() > 3 && each[0] == '-' && each[1] != '-' && each[2] == '=') each.erase(2, 1);
    if (!each.starts_with("--") || each.find('=') != each.size() - 1) continue;
    each.pop_back();
    split.emplace_back();
  }
  return {split.rbegin(), split.rend()};
}

std::string Misspelling(const CLI::App& app, const std::string& word) {
  std::vector<std::string> valid;
  const bool is_flag = word.starts_with('-');
  for (const CLI::App* command : app.get_subcommands({})) valid.push_back(command->get_name());
  if (is_flag) valid.clear();
  for (const CLI::Option* option : is_flag ? app.get_options() : std::vector<const CLI::Option*>()) {
    for (const std::string& name : option->get_lnames()) valid.push_back("--" + name);
  }
  if (valid.empty()) return fmt::format("unexpected argument \"{}\"; a file goes after -f", word);
  const std::vector<std::string_view> names(valid.begin(), valid.end());
  const std::string name = word.substr(0, word.find('='));
  if (Contains(names, name)) return fmt::format("the flag {} must come after the command", name);
  return fmt::format("unknown {} \"{}\"{}", is_flag ? "flag" : "command", word,
                     Suggest(name, names, "; --help lists them"));
}

}  // namespace

Result<Command*> ParseCommandLine(const Commands& commands, std::span<const std::string> arguments) {
  CLI::App root("A scheduler and rebalancer for Kubernetes.", "stowage");
  root.set_version_flag("--version", "stowage " STOWAGE_VERSION);
  root.require_subcommand(0, 1)->allow_extras()->get_formatter()->column_width(34);
  root.get_formatter()->label("SUBCOMMAND", "COMMAND");
  for (const auto& command : commands) AddCommand(root, command->Describe());

  try {
    root.parse(ReversedArguments(arguments));
  } catch (const CLI::Success& request) {
    root.exit(request);
    return nullptr;
  } catch (const CLI::Error& error) {
    return Fail("{}; see --help", error.what());
  }
  const CLI::App* chosen = root.get_subcommands().empty() ? &root : root.get_subcommands()[0];
  if (const auto extra = root.remaining(true); !extra.empty()) return Fail("{}", Misspelling(*chosen, extra[0]));
  for (const auto& command : commands) {
    if (command->Describe().name == chosen->get_name()) return command.get();
  }
  std::fputs(root.help().c_str(), stderr);
  return Fail("name a command");
}

}  // namespace stowage
