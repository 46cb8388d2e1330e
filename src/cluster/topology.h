#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/flat_map.h"
#include "base/id_pool.h"
#include "base/node_mask.h"

namespace stowage {

enum class Domain : uint32_t {};

// The nodes grouped by their value for one label. Each value is a domain, which lasts while it has a node.
class Topology {
 public:
  explicit Topology(size_t capacity) : labelled_(capacity) {}

  const NodeMask& labelled() const { return labelled_; }
  const FlatMap<std::string, Domain>& values() const { return values_; }
  std::optional<Domain> Find(std::string_view value) const;
  Domain DomainOf(NodeId node) const {
    STOWAGE_ASSERT(labelled_.Has(node));
    return links_[node].domain;
  }
  size_t size() const { return size_; }

  // The domains that hold at least one of `nodes`.
  size_t CountDomainsIn(const NodeMask& nodes) const;
  void AddNodesOf(Domain domain, NodeMask& nodes) const { SetNodesOf(domain, true, nodes); }
  // Adds or removes all the nodes of this node's domain.
  void SetNodesInDomainOf(NodeId node, bool are_members, NodeMask& nodes) const;
  // The first of a domain's nodes, in order of joining, that passes `test`.
  template <class Test>
  std::optional<NodeId> FindNode(Domain domain, Test test) const {
    NodeId node = domains_[domain].first;
    for (uint32_t left = domains_[domain].size; left > 0; --left, node = links_[node].next) {
      if (test(node)) return node;
    }
    return std::nullopt;
  }
  template <class Visit>
  void ForEachNode(Domain domain, Visit visit) const {
    FindNode(domain, [&](NodeId node) {
      visit(node);
      return false;
    });
  }

  // With a null `value`, the node is a domain of its own. It must leave with the value that it joined with.
  void Join(NodeId node, const std::string* value);
  void Leave(NodeId node, const std::string* value);
  void Grow(size_t capacity);
  void ReserveValues(size_t values) { values_.reserve(values); }

 private:
  // A domain's nodes form a ring. A large domain has a mask too.
  struct Members {
    NodeId first{};
    uint32_t size = 0;
    std::unique_ptr<NodeMask> mask;
  };
  struct Link {
    Domain domain{};
    NodeId previous{};
    NodeId next{};
  };

  bool HasOnlySingleNodes() const { return size_ == labelled_count_; }
  void SetNodesOf(Domain domain, bool are_members, NodeMask& nodes) const;

  NodeMask labelled_;
  size_t labelled_count_ = 0;
  FlatMap<std::string, Domain> values_;
  IdVector<NodeId, Link> links_;
  IdVector<Domain, Members> domains_;
  IdPool<Domain> ids_;
  size_t size_ = 0;
};

}  // namespace stowage
