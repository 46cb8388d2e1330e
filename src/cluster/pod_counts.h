#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "base/value_key.h"
#include "cluster/class_table.h"
#include "cluster/domain_counts.h"
#include "cluster/selector_index.h"
#include "model/object_store.h"

namespace stowage {

struct PodQuery {
  std::vector<PodSelector> all_of;
  bool skips_terminating = false;
  std::string controller_kind;  // If these are given, only that controller's pods count.
  std::string controller_name;

  static PodQuery Of(PodSelector selector);
  bool operator==(const PodQuery&) const = default;
};

uint64_t HashOf(const PodQuery& query);

// Counts of placed pods by domain: those that a selector matches, those that hold an affinity term, and those that
// hold a host port. A count is made when it is first asked for, and kept up to date from then on.
// The cluster replaces the whole object only to collect garbage: see Cluster::counts_epoch.
class PodCounts {
 public:
  // Terms that differ only in the values of a NotIn, as mismatchLabelKeys makes them, are held as one.
  struct ExistingPodTerm {
    AffinityTerm term;  // That NotIn has no values here.
    DomainCounts holders;
    FlatMap<std::string, std::unique_ptr<DomainCounts>> excepting;  // The holders whose NotIn lists each value.

    // The holders whose term selects a pod with these labels, given that `term` does.
    NetCounts HoldersSelecting(const Labels& labels) const;
    // A selector that shows why they do.
    Selector SelectorFor(const Labels& labels) const;
  };
  struct UsedPort {
    HostPort port;
    DomainCounts holders;
  };

  PodCounts(const NodeTable& nodes, const ClassTable& classes, const ObjectStore& objects);

  // Pods on nodes that `counted` does not take are left out.
  const DomainCounts& Matching(PodQuery query, const Topology& topology, const NodeQuery& counted = {});
  NetCounts NetMatching(PodSelector selector, const Topology& topology);
  bool Selects(const PodQuery& query, const PodClass& pod) const;

  // The affinity terms of placed pods that select `pod`. The answer holds until existing_pod_terms() grows,
  // or a namespace changes.
  std::vector<const ExistingPodTerm*> TermsSelecting(const PodClass& pod) const;
  size_t existing_pod_terms() const { return term_counts_; }

  // The holders of this port number, by protocol and address.
  std::span<UsedPort* const> HoldersOfPort(int32_t port) const;

  size_t queries() const { return queries_.size(); }

  // `delta` is 1 or -1, and each undoes the other.
  void Add(const PodClass& pod, NodeId node, int32_t delta);
  // Call it once the store has the new labels.
  void OnNamespaceChange(std::string_view ns);

 private:
  struct QueryCounts {
    PodQuery query;
    std::vector<ClassId> classes;
    std::vector<std::unique_ptr<DomainCounts>> counts;
  };
  // The counts that a class's pods are in.
  struct ClassCounters {
    bool linked = false;
    std::vector<DomainCounts*> counts;
  };

  QueryCounts& CountsOf(PodQuery query);
  ClassCounters& Link(const PodClass& pod);
  ExistingPodTerm& EntryOf(const AffinityTerm& term);
  void Hold(const AffinityTerm& term, ClassCounters& counters);
  UsedPort& Hold(const HostPort& port);
  const NodeSet* SetOf(const NodeQuery& query);
  // The same selector with a list of the namespaces that it may match, where their labels narrow them down.
  PodSelector ListNamespaces(PodSelector selector);

  const NodeTable& nodes_;
  DomainCounts::Context context_;
  const ClassTable& classes_;
  const ObjectStore& objects_;
  IdVector<ClassId, ClassCounters> counters_;

  FlatMap<ValueKey<PodQuery>, std::unique_ptr<QueryCounts>> queries_;
  SelectorIndex<QueryCounts*> query_index_;
  std::vector<QueryCounts*> by_namespace_labels_;  // The queries that read them.
  FlatMap<std::string, std::vector<ClassId>> linked_in_namespace_;
  // Those namespaces by label. One stays listed under a label that it has lost.
  FlatMap<uint64_t, std::vector<std::string>> namespaces_by_label_;
  std::vector<std::string> unfiled_namespaces_;
  FlatMap<NodeQuery, std::unique_ptr<NodeSet>> node_sets_;

  FlatMap<ValueKey<AffinityTerm>, std::unique_ptr<ExistingPodTerm>> terms_;
  SelectorIndex<const ExistingPodTerm*> term_index_;
  size_t term_counts_ = 0;

  std::deque<UsedPort> ports_;
  FlatMap<int32_t, std::vector<UsedPort*>> ports_by_number_;
};

}  // namespace stowage
