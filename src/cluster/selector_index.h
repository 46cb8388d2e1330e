#pragma once

#include <vector>

#include "base/flat_map.h"
#include "model/selector.h"

namespace stowage {

inline uint64_t HashLabel(std::string_view key, std::string_view value) {
  return MixHash(HashText(key), HashText(value));
}

// Of a selector's In requirements, the one with the fewest entries in `by_label`. Null if it has none.
template <class T>
const Requirement* RarestRequirement(const Selector& selector, const FlatMap<uint64_t, std::vector<T>>& by_label) {
  const Requirement* rarest = nullptr;
  size_t fewest = SIZE_MAX;
  for (const Requirement& requirement : selector.requirements) {
    if (requirement.op != Requirement::Operator::kIn) continue;
    size_t entries = 0;
    for (const std::string& value : requirement.values) {
      if (const auto* listed = FindOrNull(by_label, HashLabel(requirement.key, value))) entries += listed->size();
    }
    if (entries < fewest) {
      fewest = entries;
      rarest = &requirement;
    }
  }
  return rarest;
}

// Finds the selectors that may match a set of labels without testing them all. Each is filed under one label it needs.
template <class T>
class SelectorIndex {
 public:
  void Add(const Selector& selector, T item) {
    if (selector.selects_nothing) return;
    const Requirement* anchor = RarestRequirement(selector, by_label_);
    if (!anchor) return unanchored_.push_back(item);
    for (const std::string& value : anchor->values) {
      std::vector<T>& items = by_label_[HashLabel(anchor->key, value)];
      if (items.empty() || items.back() != item) items.push_back(item);
    }
  }

  // Visits each candidate once. The caller must still test its selector.
  template <class Visit>
  void ForEachCandidate(const Labels& labels, Visit visit) const {
    for (const T& item : unanchored_) visit(item);
    if (by_label_.empty()) return;
    for (const Label& label : labels) {
      if (const auto* items = FindOrNull(by_label_, HashLabel(label.key, label.value))) {
        for (const T& item : *items) visit(item);
      }
    }
  }

 private:
  FlatMap<uint64_t, std::vector<T>> by_label_;
  std::vector<T> unanchored_;
};

}  // namespace stowage
