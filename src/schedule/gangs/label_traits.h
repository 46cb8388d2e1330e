#pragma once

#include <span>
#include <vector>

#include "cluster/cluster.h"

namespace stowage {

// What the filters can tell from the labels of a gang's members. Each pod of an indexed Job has labels of its own, but
// those seldom matter, and a search over so many kinds of member would be slow.
class LabelTraits {
 public:
  LabelTraits(const Cluster& cluster, std::span<const PodId> members);

  // Equal for two members of one spec if no rule tells them apart.
  uint64_t Of(const PodClass& member) const;

 private:
  const Cluster& cluster_;
  std::vector<PodSelector> selectors_;  // Of the members' own hard rules, each once.
};

}  // namespace stowage
