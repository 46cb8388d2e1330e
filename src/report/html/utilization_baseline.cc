#include "report/html/utilization_baseline.h"

#include <algorithm>

#include "plugins/devices/gpus/gpu_reader.h"
#include "report/parts.h"

namespace stowage {
namespace {

double PercentOf(double part, double whole) { return whole > 0 ? 100 * part / whole : 0; }

Page::Figure ShareFigure(std::string label, const ResourceUse& before, const ResourceUse& after) {
  const auto show = [](const ResourceUse& use) { return FormatShare(use.RequestedPercent().value_or(0)); };
  return {std::move(label), DescribeChange(show(before), show(after))};
}

}  // namespace

std::string DescribeChange(std::string_view before, std::string_view after) {
  return before == after ? std::string(after) : fmt::format("{} → {}", before, after);
}

std::string TitleOfResource(std::string_view resource) {
  return std::string(resource == kCpu      ? "CPU"
                     : resource == kMemory ? "Memory"
                     : resource == kPods   ? "Pod slots"
                                           : resource);
}

UtilizationBaseline::UtilizationBaseline(const Cluster& cluster)
    : requested_(cluster.nodes().capacity()),
      gpus_(cluster.nodes().capacity()),
      pools_(dra::UseOfPools(cluster)),
      total_(UseOfNodes(cluster, cluster.nodes().all())) {
  for (const NodeId node : cluster.nodes().all()) {
    for (size_t i = 0; i < kShown.size(); ++i)
      requested_[node].at(i) = cluster.resources()[kShown.at(i)].Requested(node);
    gpus_[node] = GpusOf(cluster, node);
  }
}

Page::Load UtilizationBaseline::Requests(const Cluster& now) const {
  Page::Load load{.title = "Nodes", .about = "What pods request, as a share of what each node can give."};
  for (const ResourceId resource : kShown) load.resources.push_back(TitleOfResource(now.resources()[resource].name()));
  for (const NodeId node : now.nodes().all()) {
    Page::Load::Row& row = load.rows.emplace_back(Page::Load::Row{.node = now.nodes().NameOf(node)});
    row.state = !now.nodes()[node].ready ? "not ready" : now.nodes()[node].cordoned ? "cordoned" : "";
    for (size_t i = 0; i < kShown.size(); ++i) {
      const ResourceColumn& column = now.resources()[kShown.at(i)];
      const auto whole = static_cast<double>(column.Allocatable(node));
      row.before.push_back(PercentOf(static_cast<double>(requested_[node].at(i)), whole));
      row.after.push_back(PercentOf(static_cast<double>(column.Requested(node)), whole));
    }
  }
  return load;
}

void UtilizationBaseline::AddFigures(const Cluster& now, const NodeMask& staying, Page& page) const {
  const NodeUse after = UseOfNodes(now, staying);
  page.figures.push_back(ShareFigure("CPU requested", total_.cpu, after.cpu));
  page.figures.push_back(ShareFigure("Memory requested", total_.memory, after.memory));
  if (total_.gpus.allocatable > 0) page.figures.push_back(ShareFigure("GPUs given out", total_.gpus, after.gpus));
}

void UtilizationBaseline::AddDevices(const Cluster& now, const NodeMask& staying, Page& page) const {
  Page::Listing listing{"Devices",
                        "The devices in each pool of ResourceSlices, and how many of them claims hold.",
                        {"Driver", "Pool", "Nodes", "Devices", "Allocated", "State"}};
  std::vector<std::vector<std::string>> unchanged;
  ResourceUse before;
  ResourceUse after;
  for (const auto& [name, use] : dra::UseOfPools(now)) {
    const size_t earlier = pools_.contains(name) ? pools_.at(name).in_use : 0;
    const std::optional<NodeId> node = now.nodes().Find(use.nodes);
    const bool is_removed = node && !staying.Has(*node);
    (earlier == use.in_use ? unchanged : listing.rows)
        .push_back({name.first, name.second, use.nodes, std::to_string(use.devices),
                    DescribeChange(std::to_string(earlier), std::to_string(use.in_use)),
                    is_removed ? "removed" : use.fault});
    before.allocatable += static_cast<double>(use.devices);
    before.requested += static_cast<double>(earlier);
    if (is_removed) continue;
    after.allocatable += static_cast<double>(use.devices);
    after.requested += static_cast<double>(use.in_use);
  }
  if (before.allocatable == 0) return;
  listing.rows.insert(listing.rows.end(), unchanged.begin(), unchanged.end());
  page.figures.push_back(ShareFigure("Devices allocated", before, after));
  page.listings.push_back(std::move(listing));
}

void UtilizationBaseline::AddGpus(const Cluster& now, const NodeMask& staying, Page& page) const {
  AddDevices(now, staying, page);
  for (const NodeId node : now.nodes().all()) {
    const std::vector<Gpu> gpus = GpusOf(now, node);
    if (gpus.empty()) continue;
    Page::GpuNode& row = page.gpus.emplace_back(Page::GpuNode{.node = now.nodes().NameOf(node)});
    for (size_t i = 0; i < gpus.size(); ++i) {
      row.gpus.push_back({gpus[i].index, gpus_[node].at(i).used, gpus[i].used, gpus[i].healthy});
    }
  }
  std::ranges::stable_partition(page.gpus, [](const Page::GpuNode& row) {
    return std::ranges::any_of(row.gpus, [](const Page::GpuNode::Use& gpu) { return gpu.before != gpu.after; });
  });
}

}  // namespace stowage
