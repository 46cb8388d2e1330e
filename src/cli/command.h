#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/result.h"

namespace stowage {

// Errors give 2 or 3, by their kind.
enum class ExitStatus { kAnswered = 0, kConditionMet = 1 };

struct Flag {
  // A bool takes no value, or "=true" or "=false". A vector takes the flag any number of times.
  using Target =
      std::variant<bool*, std::optional<bool>*, std::string*, std::vector<std::string>*, std::optional<int64_t>*>;

  std::string names;  // "-f,--filename". With no dash it is positional.
  Target target;
  std::string value_name;  // "PATH" and "FILE" complete as files in a shell.
  std::string help;
  std::vector<std::string> choices;
  bool required = false;
  bool checks_own_choice = false;  // The choices are only for help and completion.
};

inline bool TakesValue(const Flag& flag) {
  return !std::holds_alternative<bool*>(flag.target) && !std::holds_alternative<std::optional<bool>*>(flag.target);
}

// Turns flags into calls. The logic lives in the folders below.
class Command {
 public:
  struct Usage {
    std::string name;
    std::string summary;
    std::vector<std::string> examples;
    std::vector<Flag> flags;  // Bound to the command's own members.
  };

  virtual ~Command() = default;
  virtual Usage Describe() = 0;
  [[nodiscard]] virtual Result<ExitStatus> Run() = 0;

  std::string_view task;  // The heading that --help lists it under.
};

using Commands = std::vector<std::unique_ptr<Command>>;

Commands AllCommands();

}  // namespace stowage
