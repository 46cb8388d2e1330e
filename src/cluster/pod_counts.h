#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "cluster/class_table.h"
#include "cluster/domain_counts.h"
#include "cluster/selector_index.h"
#include "model/object_store.h"

namespace stowage {

struct PodQuery {
  std::vector<PodSelector> all_of;
  bool skips_terminating = false;

  uint64_t hash() const;
  bool operator==(const PodQuery&) const = default;
};

// Counts of placed pods by domain: those that a selector matches, those that hold an affinity term, and those that
// hold a host port. A count is made when it is first asked for, and kept up to date from then on.
// The cluster replaces the whole object when its topologies change: see Cluster::counts_epoch.
class PodCounts {
 public:
  struct ExistingPodTerm {
    AffinityTerm term;
    DomainCounts holders;
  };
  struct HeldPort {
    HostPort port;
    DomainCounts holders;
  };

  PodCounts(const NodeTable& nodes, const ClassTable& classes, const ObjectStore& objects);

  // Pods on nodes outside `counted` are left out; null leaves out none.
  const DomainCounts& Matching(const PodQuery& query, const Topology& topology, const NodeMask* counted = nullptr);
  bool Selects(const PodQuery& query, const PodClass& pod) const;

  // The affinity terms of placed pods that select `pod`. The answer holds until existing_pod_terms() grows.
  std::vector<const ExistingPodTerm*> TermsSelecting(const PodClass& pod) const;
  size_t existing_pod_terms() const { return terms_.size(); }

  // The holders of this port number, by protocol and address.
  std::span<HeldPort* const> HoldersOfPort(int32_t port) const;

  size_t queries() const { return tallies_.size(); }

  // `delta` is 1 or -1, and each undoes the other.
  void Add(const PodClass& pod, NodeId node, int32_t delta);

 private:
  struct Tally {
    PodQuery query;
    std::vector<ClassId> classes;
    std::vector<std::unique_ptr<DomainCounts>> counts;
  };
  // The counts that a class's pods are in.
  struct Feed {
    bool linked = false;
    std::vector<DomainCounts*> counts;
  };

  Tally& TallyFor(const PodQuery& query);
  Feed& Link(const PodClass& pod);
  ExistingPodTerm& Hold(const AffinityTerm& term);
  HeldPort& Hold(const HostPort& port);
  const NodeMask* Intern(const NodeMask* mask);

  const NodeTable& nodes_;
  const ClassTable& classes_;
  const ObjectStore& objects_;
  IdVector<ClassId, Feed> feeds_;

  FlatMap<PodQuery, std::unique_ptr<Tally>> tallies_;
  SelectorIndex<Tally*> tally_index_;
  FlatMap<NodeMask, std::unique_ptr<const NodeMask>> masks_;

  FlatMap<Shared<AffinityTerm>, std::unique_ptr<ExistingPodTerm>> terms_;
  SelectorIndex<const ExistingPodTerm*> term_index_;

  std::deque<HeldPort> ports_;
  FlatMap<int32_t, std::vector<HeldPort*>> ports_by_number_;
};

}  // namespace stowage
