#include "base/text.h"
#include "cli/command.h"
#include "cli/terminal.h"

namespace stowage {
namespace {

using Usages = std::vector<Command::Usage>;

// It leaves COMPREPLY empty for a flag's value, so that the shell completes file names.
std::string BashCompletion(const Usages& usages) {
  std::vector<std::string> names;
  std::string cases;
  for (const Command::Usage& usage : usages) {
    names.push_back(usage.name);
    std::vector<std::string_view> words = {"--help"};
    for (const Flag& flag : usage.flags) {
      if (!flag.names.starts_with('-')) {
        words.insert(words.end(), flag.choices.begin(), flag.choices.end());
        continue;
      }
      for (const std::string_view name : Split(flag.names, ",")) {
        words.push_back(name);
        if (TakesValue(flag))
          cases += fmt::format("    '{} {}') words='{}' ;;\n", usage.name, name, Join(flag.choices, " "));
      }
    }
    cases += fmt::format("    '{} '*) words='{}' ;;\n", usage.name, Join(words, " "));
  }
  return fmt::format(R"sh(_stowage() {{
  local words=''
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}}" in
{}  esac
  ((COMP_CWORD > 1)) || words='{}'
  COMPREPLY=($(compgen -W "$words" -- "${{COMP_WORDS[COMP_CWORD]}}"))
}}
complete -o default -F _stowage stowage
)sh",
                     cases, Join(names, " "));
}

// Help text within single quotes, and within zsh's brackets.
std::string WithoutQuotes(std::string text) {
  std::erase_if(text, [](char c) { return c == '\'' || c == '[' || c == ']' || c == '\\' || c == '`'; });
  return text;
}

std::string ZshCompletion(const Usages& usages) {
  std::string commands;
  std::string cases;
  for (const Command::Usage& usage : usages) {
    commands += fmt::format("  '{}:{}'\n", usage.name, WithoutQuotes(usage.summary));
    cases += fmt::format("  {}) _arguments", usage.name);
    for (const Flag& flag : usage.flags) {
      const std::string values = flag.choices.empty() ? "_files" : "(" + Join(flag.choices, " ") + ")";
      if (!flag.names.starts_with('-')) {
        cases += fmt::format(" \\\n    '*:value:{}'", values);
        continue;
      }
      for (const std::string_view name : Split(flag.names, ",")) {
        cases += fmt::format(" \\\n    '*{}[{}]{}'", name, WithoutQuotes(flag.help),
                             TakesValue(flag) ? ":value:" + values : "");
      }
    }
    cases += " ;;\n";
  }
  return fmt::format(
      "#compdef stowage\nlocal -a commands=(\n{})\nif ((CURRENT == 2)); then _describe command commands; return; fi\n"
      "shift words; ((CURRENT--))\ncase $words[1] in\n{}esac\n",
      commands, cases);
}

std::string FishCompletion(const Usages& usages) {
  std::string script;
  for (const Command::Usage& usage : usages) {
    script += fmt::format("complete -c stowage -f -n __fish_use_subcommand -a {} -d '{}'\n", usage.name,
                          WithoutQuotes(usage.summary));
    for (const Flag& flag : usage.flags) {
      script += fmt::format("complete -c stowage -n '__fish_seen_subcommand_from {}'", usage.name);
      for (const std::string_view name : Split(flag.names, ",")) {
        if (name.starts_with('-'))
          script +=
              name.starts_with("--") ? fmt::format(" -l {}", name.substr(2)) : fmt::format(" -s {}", name.substr(1));
      }
      if (TakesValue(flag))
        script += flag.choices.empty() ? " -r" : fmt::format(" -x -a '{}'", Join(flag.choices, " "));
      script += fmt::format(" -d '{}'\n", WithoutQuotes(flag.help));
    }
  }
  return script;
}

class CompletionCommand final : public Command {
 public:
  Usage Describe() override {
    return {"completion",
            "Print a shell's completion script",
            {"source <(stowage completion bash)"},
            {{"SHELL", &shell_, "", "The shell", {"bash", "zsh", "fish"}, true}}};
  }

  Result<ExitStatus> Run() override {
    const Commands commands = AllCommands();
    Usages usages;
    for (const auto& command : commands) usages.push_back(command->Describe());
    const auto write = shell_ == "bash" ? BashCompletion : shell_ == "zsh" ? ZshCompletion : FishCompletion;
    StandardOutput(Format::kTable).Verbatim(write(usages));
    return ExitStatus::kAnswered;
  }

 private:
  std::string shell_;
};

}  // namespace

std::unique_ptr<Command> MakeCompletionCommand() { return std::make_unique<CompletionCommand>(); }

}  // namespace stowage
