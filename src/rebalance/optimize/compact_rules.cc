#include "rebalance/optimize/compact_rules.h"

#include <algorithm>
#include <map>

namespace stowage {
namespace {

class CompactRules {
 public:
  CompactRules(const Scheduler& scheduler, const IdVector<search::ShapeId, const PodClass*>& classes,
               search::Problem& problem)
      : cluster_(scheduler.cluster()), problem_(problem) {
    for (size_t i = 0; i < classes.size(); ++i)
      shapes_of_[classes[IdAt<search::ShapeId>(i)]->id].push_back(&problem.shapes[IdAt<search::ShapeId>(i)]);
  }

  void Add(const PodClass& pod, const Framework& framework, search::Shape& shape) {
    for (const HostPort& port : pod.spec->HostPorts()) {
      if (framework.RunsFilter("NodePorts")) AddPort(port, shape);
    }
    for (const AffinityTerm& term : pod.spec->affinity) {
      if (term.kind == AffinityTerm::Kind::kRequiredAnti && term.topology_key == kHostnameLabel &&
          framework.RunsFilter("InterPodAffinity"))
        shape.repels.push_back(MarkFor(term));
    }
    for (const SpreadConstraint& constraint : pod.spec->spread) {
      if (constraint.hard && framework.RunsFilter("PodTopologySpread")) AddSpread(pod, constraint, shape);
    }
  }

 private:
  template <class Visit>
  void ForEachSelected(const PodSelector& selector, Visit visit) const {
    for (const ClassId id : cluster_.classes().Candidates(selector)) {
      const PodClass& pod = cluster_.classes()[id];
      if (cluster_.objects().Selects(selector, pod.ns, pod.labels)) visit(pod);
    }
  }

  std::span<search::Shape* const> ShapesOf(const PodClass& pod) const {
    const auto* shapes = FindOrNull(shapes_of_, pod.id);
    return shapes ? std::span(*shapes) : std::span<search::Shape* const>();
  }

  uint32_t NextMark() const { return static_cast<uint32_t>(ports_.size() + terms_.size()); }

  // Two addresses on one port are taken to clash.
  void AddPort(const HostPort& port, search::Shape& shape) {
    const uint32_t mark = ports_.try_emplace({port.port, port.protocol}, NextMark()).first->second;
    shape.marks.push_back(mark);
    shape.repels.push_back(mark);
  }

  uint32_t MarkFor(const AffinityTerm& term) {
    const auto [entry, is_new] = terms_.try_emplace(Shared<AffinityTerm>(term), NextMark());
    const uint32_t mark = entry->second;
    if (!is_new) return mark;
    ForEachSelected(term.pods, [&](const PodClass& pod) {
      for (search::Shape* shape : ShapesOf(pod)) shape->marks.push_back(mark);
    });
    return mark;
  }

  NodeMask CountedNodes(const PodSpec& spec, const SpreadConstraint& constraint) const {
    const NodeTable& nodes = cluster_.nodes();
    NodeMask counted = constraint.honors_node_affinity ? nodes.Allowed(*spec.node_constraints) : nodes.all();
    if (constraint.honors_taints) counted -= nodes.Barred(*spec.tolerations);
    for (const SpreadConstraint& each : spec.spread) {
      if (each.hard) counted &= nodes.TopologyOf(each.topology_key).labelled();
    }
    return counted;
  }

  uint32_t TopologyFor(const std::string& key, const NodeMask& counted) {
    const auto [entry, is_new] =
        topologies_[key].try_emplace(counted, static_cast<uint32_t>(problem_.topologies.size()));
    if (!is_new) return entry->second;
    const Topology& topology = cluster_.nodes().TopologyOf(key);
    auto& domain_of = problem_.topologies.emplace_back(problem_.nodes.size(), search::Spread::kNoDomain);
    FlatMap<Domain, int8_t> numbers;
    for (const NodeId node : counted)
      domain_of[node] = numbers.try_emplace(topology.DomainOf(node), static_cast<int8_t>(numbers.size())).first->second;
    return entry->second;
  }

  void AddSpread(const PodClass& pod, const SpreadConstraint& constraint, search::Shape& shape) {
    const Selector selector = constraint.SelectorFor(pod.labels);
    const NodeMask counted = CountedNodes(*pod.spec, constraint);
    const size_t domains = cluster_.nodes().TopologyOf(constraint.topology_key).CountDomainsIn(counted);
    if (domains == 0 || selector.SelectsEverything()) return;
    if (domains > search::Spread::kMostDomains) {
      // Among so many hosts, one nearly always has no replica.
      if (constraint.topology_key == kHostnameLabel && selector.Matches(pod.labels))
        shape.most_per_node = constraint.max_skew;
      return;
    }
    search::Spread spread{.topology = TopologyFor(constraint.topology_key, counted),
                          .max_skew = constraint.max_skew,
                          .lacks_domains = std::cmp_less(domains, constraint.min_domains),
                          .fixed = std::vector<int32_t>(domains)};
    const auto [entry, is_new] = spreads_.try_emplace(fmt::format("{} {} {} {} {}", spread.topology, spread.max_skew,
                                                                  spread.lacks_domains, pod.ns, selector.ToString()),
                                                      static_cast<uint32_t>(problem_.spreads.size()));
    const uint32_t index = entry->second;
    shape.obeys.push_back(index);
    if (!is_new) return;
    ForEachSelected({selector, {pod.ns}}, [&](const PodClass& peer) {
      if (peer.terminating) return;
      for (search::Shape* each : ShapesOf(peer)) each->counts_toward.push_back(index);
      for (const PodClass::Placement& placed : peer.placed) {
        if (counted.Has(placed.node)) ++spread.fixed[problem_.topologies[spread.topology][placed.node]];
      }
    });
    problem_.spreads.push_back(std::move(spread));
  }

  const Cluster& cluster_;
  search::Problem& problem_;
  FlatMap<ClassId, std::vector<search::Shape*>> shapes_of_;
  std::map<std::pair<int32_t, std::string>, uint32_t> ports_;
  FlatMap<Shared<AffinityTerm>, uint32_t> terms_;
  FlatMap<std::string, FlatMap<NodeMask, uint32_t>> topologies_;
  FlatMap<std::string, uint32_t> spreads_;
};

}  // namespace

void AddCompactRules(const Scheduler& scheduler, const IdVector<search::ShapeId, const PodClass*>& classes,
                     search::Problem& problem) {
  CompactRules rules(scheduler, classes, problem);
  for (size_t i = 0; i < classes.size(); ++i) {
    const auto shape = IdAt<search::ShapeId>(i);
    rules.Add(*classes[shape], *scheduler.profiles().Find(classes[shape]->spec->scheduler_name)->framework,
              problem.shapes[shape]);
  }
  for (search::Shape& shape : problem.shapes) {
    std::ranges::sort(shape.marks);
    std::ranges::sort(shape.repels);
  }
}

}  // namespace stowage
