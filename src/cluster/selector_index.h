#pragma once

#include <algorithm>
#include <vector>

#include "base/flat_map.h"
#include "model/object_store.h"
#include "model/selector.h"

namespace stowage {

inline uint64_t HashLabel(std::string_view key, std::string_view value) {
  return MixHash(HashText(key), HashText(value));
}

// Of a selector's In requirements, the one with the fewest entries in `by_label`. Null if it has none.
// The entries' keys are HashLabel's, plus `scope`.
template <class List>
const Requirement* RarestRequirement(const Selector& selector, const FlatMap<uint64_t, List>& by_label,
                                     uint64_t scope = 0) {
  const Requirement* rarest = nullptr;
  size_t fewest = SIZE_MAX;
  for (const Requirement& requirement : selector.requirements) {
    if (requirement.op != Requirement::Operator::kIn) continue;
    size_t entries = 0;
    for (const std::string& value : requirement.values) {
      if (const auto* listed = FindOrNull(by_label, HashLabel(requirement.key, value) + scope))
        entries += listed->size();
    }
    if (entries < fewest) {
      fewest = entries;
      rarest = &requirement;
    }
  }
  return rarest;
}

// Finds the selectors that may match a pod without testing them all. Each is filed under one label that it needs, and
// under its namespaces, since a chart that is installed in every namespace repeats its labels.
template <class T>
class SelectorIndex {
 public:
  void Add(const PodSelector& selector, T item) {
    if (selector.labels.selects_nothing) return;
    if (selector.namespace_labels.selects_nothing) {
      for (auto ns = selector.namespaces.begin(); ns != selector.namespaces.end(); ++ns) {
        const bool is_repeated = std::find(selector.namespaces.begin(), ns, *ns) != ns;
        if (!is_repeated) File(selector.labels, HashText(*ns), item);
      }
    } else if (const Requirement* anchor = RarestRequirement(selector.namespace_labels, by_namespace_label_);
               anchor && selector.namespaces.empty()) {
      for (const std::string& value : anchor->values) Append(by_namespace_label_[HashLabel(anchor->key, value)], item);
    } else {
      spans_namespaces_ = true;
      File(selector.labels, kAnyNamespace, item);
    }
  }

  // Visits each candidate once. The caller must still test its selector.
  template <class Visit>
  void ForEachCandidate(std::string_view ns, const Labels& labels, const ObjectStore& objects, Visit visit) const {
    ForEachInNamespace(ns, labels, visit);
    if (spans_namespaces_) VisitScope(kAnyNamespace, labels, visit);
    if (by_namespace_label_.empty()) return;
    for (const Label& label : objects.NamespaceLabels(ns))
      VisitList(by_namespace_label_, HashLabel(label.key, label.value), visit);
  }
  // The same, for an index whose selectors all list their namespaces.
  template <class Visit>
  void ForEachInNamespace(std::string_view ns, const Labels& labels, Visit visit) const {
    if (!by_label_.empty()) VisitScope(HashText(ns), labels, visit);
  }

 private:
  using Lists = FlatMap<uint64_t, std::vector<T>>;
  static constexpr uint64_t kAnyNamespace = 0;

  static void Append(std::vector<T>& items, const T& item) {
    if (items.empty() || items.back() != item) items.push_back(item);
  }
  void File(const Selector& selector, uint64_t scope, const T& item) {
    const Requirement* anchor = RarestRequirement(selector, by_label_, scope);
    if (!anchor) return Append(by_label_[scope], item);
    for (const std::string& value : anchor->values) Append(by_label_[HashLabel(anchor->key, value) + scope], item);
  }

  template <class Visit>
  static void VisitList(const Lists& lists, uint64_t key, Visit& visit) {
    if (const auto* items = FindOrNull(lists, key)) {
      for (const T& item : *items) visit(item);
    }
  }
  template <class Visit>
  void VisitScope(uint64_t scope, const Labels& labels, Visit& visit) const {
    VisitList(by_label_, scope, visit);
    for (const Label& label : labels) VisitList(by_label_, HashLabel(label.key, label.value) + scope, visit);
  }

  Lists by_label_;  // A selector that needs no one label is under its namespace's hash alone.
  Lists by_namespace_label_;
  bool spans_namespaces_ = false;
};

}  // namespace stowage
