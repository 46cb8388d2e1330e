#pragma once

#include <string>

#include "cli/inputs.h"
#include "rebalance/saved/saved_plan.h"

namespace stowage {

// --save.
struct PlanFile {
  std::string path;

  Flag AsFlag() {
    return {"--save", &path, "FILE", "Also write the plan, to be reviewed and given to `stowage apply`"};
  }
  // Will not replace a file that is not a plan, which may be an input named by mistake. Call it before the work.
  [[nodiscard]] Result<> Check() const;
  // Writes the plan whole, if it is wanted, or leaves the file as it was. The inputs' engine is the one planned on.
  [[nodiscard]] Result<> Write(std::string_view command, const Plan& plan, const Policy& policy,
                               const Inputs& inputs) const;
};

}  // namespace stowage
