#include "formats/syntax/noise.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace stowage {

bool IsKubectlNotice(std::string_view line) {
  const bool is_log_line = line.size() > 6 && Contains(std::string_view("IWE"), line[0]) && line[5] == ' ' &&
                           std::ranges::all_of(line.substr(1, 4), [](unsigned char c) { return std::isdigit(c); });
  return is_log_line || line.starts_with("Warning: ") || line.starts_with("WARNING: ") ||
         line.starts_with("warning: ") || line.starts_with("No resources found") || line.starts_with("Pulled: ") ||
         line.starts_with("Digest: ");
}

std::string_view BlankNotices(std::string& head) {
  if (head.starts_with(kByteOrderMark)) head.erase(0, kByteOrderMark.size());
  size_t start = 0;
  for (size_t end = 0; (end = head.find('\n', start)) != std::string::npos; start = end + 1) {
    const std::string_view line = Trim(std::string_view(head).substr(start, end - start));
    if (IsKubectlNotice(line)) {
      head.replace(start, end - start, end - start, ' ');
    } else if (!line.empty() && !line.starts_with('#')) {
      break;
    }
  }
  return Trim(std::string_view(head).substr(start));
}

std::string_view ProblemAtStart(std::string_view data) {
  if (data.starts_with("Error from server") || data.starts_with("error: "))
    return "an error from kubectl, so it is not the whole cluster";
  if (data.starts_with("```")) return "a Markdown code fence; remove the fence lines";
  if (data.starts_with("//")) return "a // comment; remove it, or begin it with #";
  if (data.substr(0, data.find('\n')).find(":\xc2\xa0") != std::string_view::npos) {
    return "a no-break space after a colon; replace those with plain spaces";
  }
  return {};
}

}  // namespace stowage
