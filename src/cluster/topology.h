#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/flat_map.h"
#include "base/node_mask.h"

namespace stowage {

enum class Domain : uint32_t {};

// The nodes grouped by their value for one label. Each value is a domain.
class Topology {
 public:
  // `value_of` gives null for a node without the label.
  Topology(const NodeMask& nodes, const std::function<const std::string*(NodeId)>& value_of);
  // One domain for each node, with no values.
  explicit Topology(const NodeMask& nodes);

  const NodeMask& labelled() const { return labelled_; }
  const FlatMap<std::string, Domain>& values() const { return values_; }
  std::optional<Domain> Find(std::string_view value) const;
  // The node must be labelled.
  Domain DomainOf(NodeId node) const { return domain_of_[node]; }
  size_t size() const { return domains_.size(); }
  // The domains that hold at least one of `nodes`.
  size_t CountDomainsIn(const NodeMask& nodes) const;

  void AddNodesOf(Domain domain, NodeMask& nodes) const;
  void RemoveNodesOf(Domain domain, NodeMask& nodes) const;

 private:
  static constexpr uint32_t kNoMask = UINT32_MAX;

  // A small domain is a chain of nodes; a large one has a mask too.
  struct Members {
    NodeId first{};
    uint32_t size = 0;
    uint32_t mask = kNoMask;
  };

  void Join(NodeId node, Domain domain);
  template <class Visit>
  void ForEachMember(const Members& members, Visit visit) const;

  NodeMask labelled_;
  FlatMap<std::string, Domain> values_;
  IdVector<NodeId, Domain> domain_of_;
  IdVector<NodeId, NodeId> next_member_;
  IdVector<Domain, Members> domains_;
  std::vector<NodeMask> masks_;
};

}  // namespace stowage
