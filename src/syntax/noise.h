#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "syntax/byte_source.h"

// What redirecting, joining and pasting leave around the data in a file.
namespace stowage {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// Tells the data from what kubectl and helm print among it: notices, errors, and the logs of `cluster-info dump`.
class NoiseTracker {
 public:
  // Takes the lines in order, and says whether this one is noise. An error from kubectl is an error.
  [[nodiscard]] Result<bool> IsNoise(std::string_view line);
  // Fails if the text ended within a log.
  [[nodiscard]] Result<> Finish() const;

 private:
  bool in_log_ = false;
  bool in_notice_ = false;
};

// The text from its first line of data on. A fault there, or in a line above, that no parser would name is an error.
[[nodiscard]] Result<std::string_view> FindStartOfData(std::string_view head);

// The same lines, with the noise blanked and no byte order marks. `text` must outlive it.
std::unique_ptr<ByteSource> WithoutNoise(ByteSource& text);

}  // namespace stowage
