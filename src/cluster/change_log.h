#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/ids.h"

namespace stowage {

// Which nodes changed, in order, so that a cache can redo just those. Old entries are forgotten.
class ChangeLog {
 public:
  uint64_t position() const { return forgotten_ + entries_.size(); }
  // The position just after the node's last change. No two states of a node share one.
  uint64_t RevisionOf(NodeId node) const { return Index(node) < revisions_.size() ? revisions_[node] : 0; }

  // Nothing if the log no longer reaches back that far.
  std::optional<std::span<const NodeId>> Since(uint64_t earlier) const {
    if (earlier < forgotten_) return std::nullopt;
    return std::span(entries_).subspan(earlier - forgotten_);
  }

  // Visits each node that has changed since `earlier` once, however long ago that was.
  template <class Visit>
  void ForEachSince(uint64_t earlier, Visit visit) const {
    if (const auto changed = Since(earlier)) {
      for (const NodeId node : *changed) {
        if (revisions_[node] == ++earlier) visit(node);
      }
      return;
    }
    for (size_t i = 0; i < revisions_.size(); ++i) {
      if (revisions_[IdAt<NodeId>(i)] > earlier) visit(IdAt<NodeId>(i));
    }
  }

  void Record(NodeId node) {
    if (entries_.size() == 2 * kKept) {
      entries_.erase(entries_.begin(), entries_.begin() + kKept);
      forgotten_ += kKept;
    }
    entries_.push_back(node);
    if (Index(node) >= revisions_.size()) revisions_.resize(Index(node) + 1);
    revisions_[node] = position();
  }

 private:
  static constexpr size_t kKept = 16384;

  std::vector<NodeId> entries_;
  uint64_t forgotten_ = 0;
  IdVector<NodeId, uint64_t> revisions_;
};

}  // namespace stowage
