#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "base/result.h"
#include "model/meta.h"

namespace stowage {

struct Program {
  std::vector<std::string> argv;  // The first is looked up on PATH.
  std::vector<Label> env;         // Laid over our own.
  bool reads_stdin = false;
  Duration time_limit{};
};

// What the program prints, if it exits with status 0. Its stderr is ours. A stop ends it.
[[nodiscard]] Result<std::string> CaptureOutput(Program program, const std::stop_token& stop = {});

}  // namespace stowage
