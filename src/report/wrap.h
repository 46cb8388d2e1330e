#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stowage {

// The columns that the text takes on a terminal, once its control characters are escaped.
size_t PrintedWidth(std::string_view text);

// Breaks the text at spaces into lines of at most `width`, of which all but the first begin with `indent` spaces.
// A word that is too long stays whole, since a name that is cut in two cannot be copied or searched for.
std::vector<std::string> WrapWords(std::string_view text, size_t width, size_t indent = 0);
// The same, but it breaks between sentences or clauses where it can, so that a search for a phrase still finds it.
std::vector<std::string> WrapClauses(std::string_view text, size_t width, size_t indent);

}  // namespace stowage
