// The one file that includes CLI11, which is slow to compile.

#include "cli/parser.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/text.h"
#include "cli/help.h"
#include "cli/terminal.h"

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
    option->required(flag.required);
    if (!flag.choices.empty() && !flag.checks_own_choice) option->check(CLI::IsMember(flag.choices));
  }
}

// Kubernetes' programs take an underscore for a dash in a flag's name.
std::vector<std::string> WithDashes(std::span<const std::string> given) {
  std::vector<std::string> arguments(given.begin(), given.end());
  for (std::string& each : arguments) {
    if (each == "--") break;
    if (each.starts_with("--")) std::replace(each.begin(), std::ranges::find(each, '='), '_', '-');
  }
  return arguments;
}

// As kubectl does, it takes flags before the command, and `help` and `version` for the flags of those names.
std::vector<std::string> WithCommandFirst(std::span<const std::string> given, std::span<const Command::Usage> usages) {
  const auto takes_value = [&](std::string_view name) {
    return std::ranges::any_of(usages, [&](const Command::Usage& usage) {
      return std::ranges::any_of(
          usage.flags, [&](const Flag& flag) { return TakesValue(flag) && Contains(Split(flag.names, ","), name); });
    });
  };
  std::vector<std::string> arguments(given.begin(), given.end());
  size_t at = 0;
  while (at < arguments.size() && arguments[at].starts_with('-')) at += takes_value(arguments[at]) ? 2 : 1;
  if (at >= arguments.size()) return arguments;
  if (arguments[at] == "version") return {"--version"};
  if (arguments[at] == "help" && (Contains(arguments, "version") || arguments.back() == "help")) return {"--help"};
  if (arguments[at] == "help") return {arguments[at + 1], "--help"};
  const auto command = arguments.begin() + static_cast<std::ptrdiff_t>(at);
  if (!Contains(std::span(arguments).first(at), "--version")) std::rotate(arguments.begin(), command, command + 1);
  return arguments;
}

// A message stays on one line in the log of `run`, and beside a format that was asked for in place of the table.
void ChooseWidthOfMessages(const CLI::App& root) {
  constexpr std::string_view kUnwrapped[] = {"wide", "json", "yaml", "name", "markdown"};
  for (const CLI::App* command : root.get_subcommands()) {
    const CLI::Option* output = command->get_option_no_throw("--output");
    if (output && !output->results().empty() && Contains(kUnwrapped, output->results().back())) return;
    if (command->get_name() == "run") return;
  }
  WrapMessagesAt(TerminalColumns());
}

void WarnOfRepeatedFlags(const CLI::App& app) {
  for (const CLI::Option* option : app.get_options()) {
    const std::vector<std::string>& values = option->results();
    if (option->get_multi_option_policy() != CLI::MultiOptionPolicy::TakeLast ||
        std::ranges::adjacent_find(values, std::not_equal_to()) == values.end())
      continue;
    PrintWarnings({fmt::format("{} takes one value, and was given {}; only the last, \"{}\", counts",
                               option->get_name(), values.size(), values.back())});
  }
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

std::string_view WhereNamesGo(const CLI::App& app) {
  constexpr std::pair<const char*, std::string_view> kFlags[] = {
      {"--workload", "a workload goes after --workload, and "},
      {"--nodes", "a node goes after --nodes, and "},
      {"--node", "a node goes after --node, and "}};
  for (const auto& [flag, advice] : kFlags) {
    if (app.get_option_no_throw(flag)) return advice;
  }
  return "";
}

std::string Misspelling(const CLI::App& app, const std::string& word) {
  constexpr std::pair<std::string_view, std::string_view> kOfKubectl[] = {
      {"get", "status"}, {"top", "status"}, {"describe", "explain"}, {"drain", "drill drain"}};
  for (const auto& [theirs, ours] : kOfKubectl) {
    if (word == theirs && !app.get_parent()) return fmt::format("unknown command \"{}\"; try `stowage {}`", word, ours);
  }
  std::vector<std::string> valid;
  const bool is_flag = word.starts_with('-');
  for (const CLI::App* command : app.get_subcommands({})) valid.push_back(command->get_name());
  if (is_flag) valid.clear();
  for (const CLI::Option* option : is_flag ? app.get_options() : std::vector<const CLI::Option*>()) {
    for (const std::string& name : option->get_lnames()) valid.push_back("--" + name);
  }
  if (valid.empty()) return fmt::format("unexpected argument \"{}\"; {}a file goes after -f", word, WhereNamesGo(app));
  const std::vector<std::string_view> names(valid.begin(), valid.end());
  const std::string name = word.substr(0, word.find('='));
  return fmt::format("unknown {} \"{}\"{}", is_flag ? "flag" : "command", word,
                     Suggest(name, names, "; --help lists them"));
}

}  // namespace

Result<Command*> ParseCommandLine(const Commands& commands, std::span<const std::string> arguments) {
  CLI::App root("", "stowage");
  root.set_version_flag("--version", "stowage " STOWAGE_VERSION);
  root.require_subcommand(0, 1)->allow_extras();
  std::vector<Command::Usage> usages;
  for (const auto& command : commands) AddCommand(root, usages.emplace_back(command->Describe()));

  bool asks_for_help = false;
  try {
    root.parse(ReversedArguments(WithCommandFirst(WithDashes(arguments), usages)));
  } catch (const CLI::CallForHelp&) {
    asks_for_help = true;
  } catch (const CLI::Success& request) {
    root.exit(request);
    return nullptr;
  } catch (const CLI::RequiredError& error) {
    const auto usage = std::ranges::find(usages, root.get_subcommands().at(0)->get_name(), &Command::Usage::name);
    ChooseWidthOfMessages(root);
    return Fail("{}; see --help, or try `{}`", error.what(), usage->examples.at(0));
  } catch (const CLI::Error& error) {
    ChooseWidthOfMessages(root);
    return Fail("{}; see --help", error.what());
  }
  const CLI::App* chosen = root.get_subcommands().empty() ? &root : root.get_subcommands()[0];
  const auto usage = std::ranges::find(usages, chosen->get_name(), &Command::Usage::name);
  const std::vector<std::string> extra = root.remaining(true);
  const bool lacks_command = usage == usages.end() && (extra.empty() || extra[0].starts_with('-'));
  if (asks_for_help && (usage != usages.end() || lacks_command)) {
    Output out = StandardOutput(Format::kTable, {.columns = TerminalColumns()});
    lacks_command ? PrintCommandList(commands, out) : PrintCommandHelp(*usage, out);
    return nullptr;
  }
  if (lacks_command) {
    Output out(Format::kTable, false, [](std::string_view text) { fmt::print(stderr, "{}", text); },
               {.columns = Layout::kMostColumns});
    PrintCommandList(commands, out);
    return Fail("name a command");
  }
  ChooseWidthOfMessages(root);
  if (!extra.empty()) return Fail("{}", Misspelling(*chosen, extra[0]));
  WarnOfRepeatedFlags(*chosen);
  return commands[usage - usages.begin()].get();
}

}  // namespace stowage
