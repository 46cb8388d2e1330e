#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "syntax/byte_source.h"

// What redirecting, joining and pasting leave around the data in a file.
namespace stowage {

// Tells the data from what kubectl and helm print among it: notices, errors, and the logs of `cluster-info dump`.
class NoiseTracker {
 public:
  // Takes the lines in order, and gives the data on each: the line without a byte order mark, or nothing for noise.
  // An error from kubectl is an error.
  [[nodiscard]] Result<std::optional<std::string_view>> DataOn(std::string_view line);
  // Fails if the text ended within a log.
  [[nodiscard]] Result<> Finish() const;

 private:
  Result<bool> IsNoise(std::string_view line);

  bool in_log_ = false;
  bool in_notice_ = false;
};

// The text from its first line of data on. A fault there, or in a line above, that no parser would name is an error.
[[nodiscard]] Result<std::string_view> FindStartOfData(std::string_view head);

// The same lines, with the noise blanked and no byte order marks. `text` must outlive it.
std::unique_ptr<ByteSource> WithoutNoise(ByteSource& text);

}  // namespace stowage
