#include "report/wrap.h"

#include <algorithm>

#include "base/text.h"

namespace stowage {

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

}  // namespace stowage
