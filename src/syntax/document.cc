#include "syntax/document.h"

#include <algorithm>

namespace stowage {

void Document::Reset(std::string_view origin, size_t line) {
  values_.clear();
  owned_.clear();
  origin_ = origin;
  line_ = line;
  subject_.clear();
  fault_.reset();
  fault_in_object_.clear();
  malformed_ = false;
  records_lookups_ = false;
  lookups_.clear();
}

Document::Ref Document::AddCopy(Ref parent, std::string_view key, const Document& from, Ref source) {
  const Value original = from[source];
  const bool unresolvable = &from != this;
  const Ref copy = Add(parent, original.type, unresolvable ? Own(key) : key,
                       unresolvable ? Own(original.text) : original.text, original.line);
  for (Ref child = original.first_child; child != kNone; child = from[child].next) {
    AddCopy(copy, from[child].key, from, child);
  }
  return copy;
}

void Document::Detach(Ref child) {
  Value& holder = values_[values_[child].parent];
  Ref before = kNone;
  for (Ref each = holder.first_child; each != child; each = values_[each].next) before = each;
  (before == kNone ? holder.first_child : values_[before].next) = values_[child].next;
  if (holder.last_child == child) holder.last_child = before;
}

std::string_view Document::Own(std::string_view text) {
  constexpr size_t kBlockBytes = 4096;
  if (text.empty()) return {};
  if (owned_.empty() || owned_.front().capacity() - owned_.front().size() < text.size()) {
    owned_.emplace_front().reserve(std::max(kBlockBytes, text.size()));
  }
  std::string& block = owned_.front().append(text);
  return std::string_view(block).substr(block.size() - text.size());
}

void Document::SetSubject(std::string_view kind, std::string_view ns, std::string_view name) const {
  subject_.assign(kind);
  if (!name.empty()) subject_.append(" ").append(ns).append(ns.empty() ? "" : "/").append(name);
}

Result<> Document::Status() const {
  if (fault_) return Fail(*fault_);
  return {};
}

}  // namespace stowage
