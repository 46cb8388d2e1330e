#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"

namespace stowage {

// kube-scheduler's flags that can have no effect here. They are accepted, so that its command line works as it is.
class IdleFlags {
 public:
  IdleFlags();

  std::vector<Flag> Flags();
  // Logs those that ask for something other than what happens anyway.
  void Warn() const;

 private:
  struct Given {
    std::optional<bool> is_on;
    std::vector<std::string> values;
  };

  std::vector<Given> given_;
};

}  // namespace stowage
