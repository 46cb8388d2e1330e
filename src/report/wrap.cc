#include "report/wrap.h"

#include <algorithm>

#include "base/text.h"

namespace stowage {
namespace {

// The strongest break comes first. One near the start would leave a stub, and is passed over.
size_t EndOfLastClause(std::string_view text) {
  const size_t earliest = text.size() / 4;
  for (const std::string_view mark : {". ", "; ", " (", ": ", ", "}) {
    const size_t at = text.rfind(mark);
    if (at != std::string_view::npos && at > earliest) return at + mark.find(' ');
  }
  // What follows a long path is then kept whole.
  const size_t slash = text.rfind('/');
  const size_t at = slash == std::string_view::npos ? slash : text.find(' ', slash);
  return at > text.size() / 2 ? at : std::string_view::npos;
}

}  // namespace

size_t PrintedWidth(std::string_view text) {
  return std::ranges::count_if(Printable(text), [](unsigned char byte) { return (byte & 0xc0U) != 0x80U; });
}

std::vector<std::string> WrapWords(std::string_view text, size_t width, size_t indent) {
  std::vector<std::string> lines(1);
  size_t used = 0;
  bool has_word = false;
  while (!text.empty()) {
    const size_t spaces = std::min(text.find_first_not_of(' '), text.size());
    std::string_view piece = text.substr(0, text.find(' ', spaces));
    text.remove_prefix(piece.size());
    if (has_word && used + PrintedWidth(piece) > width) {
      piece.remove_prefix(spaces);
      lines.emplace_back(indent, ' ');
      used = indent;
    }
    lines.back() += piece;
    used += PrintedWidth(piece);
    has_word = true;
  }
  return lines;
}

std::vector<std::string> WrapClauses(std::string_view text, size_t width, size_t indent) {
  std::vector<std::string> lines;
  for (std::string margin; !text.empty(); margin.assign(indent, ' ')) {
    const size_t room = width - margin.size();
    // To wrap all the rest for each line would take quadratic time. A column takes at most four bytes.
    const std::string_view enough = text.substr(0, room < text.size() / 4 ? text.find(' ', 4 * room + 1) : text.size());
    std::string_view line = text.substr(0, WrapWords(enough, room)[0].size());
    if (line.size() < text.size()) line = line.substr(0, EndOfLastClause(text.substr(0, line.size() + 1)));
    lines.push_back(margin + std::string(line));
    text.remove_prefix(line.size());
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  }
  return lines;
}

}  // namespace stowage
