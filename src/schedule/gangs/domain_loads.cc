#include "schedule/gangs/domain_loads.h"

#include <algorithm>

namespace stowage {

const DomainLoads::Column& DomainLoads::ColumnOf(const std::string& label_key, ResourceId resource) {
  const Topology& topology = cluster_.nodes().TopologyOf(label_key);
  const ResourceColumn& amounts = cluster_.resources()[resource];
  Column& column = columns_[label_key][resource];
  const auto read = [&](NodeId node) {
    if (!topology.labelled().Has(node)) return;
    const Domain domain = topology.DomainOf(node);
    if (Index(domain) >= column.domains.size()) column.domains.resize(Index(domain) + 1);
    const Load now{amounts.Allocatable(node), amounts.Requested(node)};
    const Load before = std::exchange(column.nodes[node], now);
    column.domains[domain].allocatable += now.allocatable - before.allocatable;
    column.domains[domain].requested += now.requested - before.requested;
  };
  if (column.nodes_epoch == cluster_.nodes().epoch() && cluster_.fast_paths().caches) {
    cluster_.changes().ForEachSince(column.position, read);
  } else {
    column = {.nodes_epoch = cluster_.nodes().epoch(), .nodes = IdVector<NodeId, Load>(cluster_.nodes().capacity())};
    for (const NodeId node : topology.labelled()) read(node);
  }
  column.position = cluster_.changes().position();
  return column;
}

std::vector<Domain> DomainLoads::FullestFirst(const std::string& label_key, std::span<const Request> requests) {
  // Collecting garbage gives the ids of domains and resources new meanings.
  if (std::exchange(counts_epoch_, cluster_.counts_epoch()) != cluster_.counts_epoch()) columns_.clear();
  std::vector<std::pair<double, Domain>> ranked;
  for (const auto& [value, domain] : cluster_.nodes().TopologyOf(label_key).values()) ranked.emplace_back(0, domain);
  for (const auto& [resource, amount] : requests) {
    const Column& column = ColumnOf(label_key, resource);
    for (auto& [emptiness, domain] : ranked) {
      const Load& load = column.domains[domain];
      if (load.allocatable > 0)
        emptiness -= (static_cast<double>(load.requested) + amount) / static_cast<double>(load.allocatable);
    }
  }
  std::ranges::sort(ranked);
  std::vector<Domain> domains(ranked.size());
  std::ranges::transform(ranked, domains.begin(), &std::pair<double, Domain>::second);
  return domains;
}

}  // namespace stowage
