#include "cel/pattern.h"

#include <re2/re2.h>

namespace stowage::cel {

Result<Pattern> Pattern::Compile(std::string_view text) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(1 << 20);
  Pattern pattern;
  pattern.compiled_ = std::make_shared<const RE2>(re2::StringPiece(text.data(), text.size()), options);
  if (!pattern.compiled_->ok()) return Fail("error parsing regexp: {:.200}", pattern.compiled_->error());
  return pattern;
}

size_t Pattern::size() const { return static_cast<size_t>(compiled_->ProgramSize()); }

bool Pattern::OccursIn(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

std::optional<std::string_view> Pattern::FindIn(std::string_view text) const {
  re2::StringPiece match;
  if (!compiled_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, &match, 1)) return std::nullopt;
  return std::string_view(match.data(), match.size());
}

}  // namespace stowage::cel
