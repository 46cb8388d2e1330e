#pragma once

#include <string>
#include <string_view>

// What redirecting, joining and pasting leave around the data in a file.
namespace stowage {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// What kubectl and helm write to stderr, which `2>&1` puts above the data.
bool IsKubectlNotice(std::string_view line);

// Blanks the notices at the top of `head`, keeping line numbers, and returns the text where the data starts.
std::string_view BlankNotices(std::string& head);

// A fault at the top of the data that the parsers would not name. Empty if there is none.
std::string_view ProblemAtStart(std::string_view data);

}  // namespace stowage
