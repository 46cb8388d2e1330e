#include "report/status_report.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/text.h"
#include "report/parts.h"
#include "report/table.h"

namespace stowage {
namespace {

struct RiskSection {
  std::vector<Risk> Risks::* risks;
  std::string_view key;
  std::string_view title;
  std::string_view noun;
  size_t most_shown;
};

constexpr std::array<RiskSection, 5> kRiskSections = {
    {{&Risks::pending, "pending", "Pending", "workload", 10},
     {&Risks::preempted, "preempted", "Would be preempted", "workload", 4},
     {&Risks::concentrated, "concentrated", "In one zone or on one node", "workload", 4},
     {&Risks::budgets, "budgets", "Budgets that allow nothing", "budget", 3},
     {&Risks::quotas, "quotas", "Quotas nearly spent", "quota", 3}}};

// By driver.
std::map<std::string_view, dra::PoolUse> SumDevices(const dra::PoolUses& pools) {
  std::map<std::string_view, dra::PoolUse> drivers;
  for (const auto& [name, use] : pools) {
    drivers[name.first].devices += use.devices;
    drivers[name.first].in_use += use.in_use;
  }
  return drivers;
}

// "57%", or "57% (31%)" with the measured use.
std::string DescribeUse(const ResourceUse& use) {
  if (!use.RequestedPercent()) return "";
  const std::string requested = FormatShare(*use.RequestedPercent());
  return use.MeasuredPercent() ? fmt::format("{} ({})", requested, FormatShare(*use.MeasuredPercent())) : requested;
}

// With a measure, █ is in use and ▒ is only requested.
std::string UseWithBar(const ResourceUse& use) {
  constexpr int64_t kCells = 8;
  if (!use.RequestedPercent()) return "";
  const int64_t requested = std::lround(std::min(100.0, *use.RequestedPercent()) * kCells / 100);
  const int64_t solid =
      use.MeasuredPercent() ? std::lround(std::min(100.0, *use.MeasuredPercent()) * kCells / 100) : requested;
  std::string bar;
  for (int64_t i = 0; i < kCells; ++i) bar += i < solid ? "█" : i < requested ? "▒" : "·";
  return bar + " " + DescribeUse(use);
}

std::string DescribeRoom(const FreeRoom& room) {
  std::vector<std::string> parts;
  if (room.cpu > 0) {
    const int64_t millis = room.cpu < 1000 ? room.cpu : room.cpu / 100 * 100;  // Rounded down, so that it does fit.
    parts.push_back(fmt::format("{} cpu", static_cast<double>(millis) / 1000));
  }
  if (room.memory > 0) parts.push_back(FormatRoughly(kMemory, room.memory));
  if (room.gpus > 0) parts.push_back(fmt::format("{:g} GPU", std::round(room.gpus * 10) / 10));
  return Join(parts, ", ");
}

std::string ZoneTitle(std::string_view zone) { return std::string(zone.empty() ? "(no zone)" : zone); }

bool NeedsToleration(const NodeTotals& group) { return group.largest_pod && !group.largest_pod->taints.empty(); }

std::vector<std::string> GroupCells(std::string title, const NodeTotals& group,
                                    std::string (*use)(const ResourceUse&)) {
  return {
      std::move(title),
      group.unavailable > 0 ? fmt::format("{} ({} out)", group.nodes, group.unavailable) : std::to_string(group.nodes),
      use(group.use.cpu),
      use(group.use.memory),
      DescribeUse(group.use.gpus),
      group.priced == 0 ? "" : FormatCost(group.hourly_cost) + (group.priced < group.nodes ? "+" : ""),
      group.largest_pod ? DescribeRoom(group.largest_pod->room) + (NeedsToleration(group) ? " *" : "") : "none",
      DescribeRoom(group.stranded)};
}

bool HasZones(const NodeOverview& groups) {
  return std::ranges::any_of(groups.zones, [](const NodeTotals& each) { return !each.zone.empty(); });
}

// What the marks in the table of pools mean, for those that it has.
std::string KeyToPools(const NodeOverview& groups) {
  const NodeTotals& all = groups.cluster;
  std::string key = all.use.cpu.MeasuredPercent() ? "Shares are requested, with the measured use in brackets."
                                                  : "Shares are requested; no use is measured.";
  key += " Stranded room is free, but in pieces too small for the pool's pods.";
  if (std::ranges::any_of(groups.zones_of_pools, NeedsToleration))
    key += " A * marks room on a tainted node, which only a pod that tolerates it can use.";
  if (all.unavailable > 0) key += " A node that is out is cordoned, not ready, under pressure or being removed.";
  if (all.priced > 0 && all.priced < all.nodes) key += " A + stands for nodes with no price.";
  return key;
}

void PrintNodeOverview(const NodeOverview& groups, Output& out) {
  constexpr size_t kMostGroups = 12;
  if (groups.pools.empty()) return out.Line("There are no nodes.", Tone::kBad);
  Table table({HasZones(groups) ? "POOL, ZONE" : "POOL", "NODES", "CPU", "MEMORY", "GPU", "AN HOUR",
               "LARGEST POD THAT FITS", "STRANDED"});
  size_t hidden = 0;
  const auto largest = [&](std::vector<NodeTotals> some) {
    std::ranges::stable_sort(some, std::greater(), &NodeTotals::nodes);
    const size_t shown = out.lists_all() ? some.size() : std::min(kMostGroups, some.size());
    hidden += some.size() - shown;
    some.resize(shown);
    return some;
  };
  for (const NodeTotals& pool : largest(groups.pools)) {
    table.Add(GroupCells(PoolTitle(pool.pool), pool, UseWithBar));
    for (const NodeTotals& part : groups.zones_of_pools) {
      if (out.lists_all() && HasZones(groups) && part.pool == pool.pool)
        table.Add(GroupCells("  " + ZoneTitle(part.zone), part, UseWithBar));
    }
  }
  if (HasZones(groups)) {
    table.Add({});
    for (const NodeTotals& zone : largest(groups.zones)) table.Add(GroupCells(ZoneTitle(zone.zone), zone, UseWithBar));
  }
  table.Print(out);
  if (hidden > 0) out.Line(fmt::format("… and {} smaller pools and zones, which --all lists", hidden), Tone::kFaint);
  out.Line(KeyToPools(groups), Tone::kFaint);
}

size_t CountPods(const std::vector<Risk>& risks) {
  size_t pods = 0;
  for (const Risk& risk : risks) pods += risk.pods;
  return pods;
}

std::string StatusHeadline(const ClusterStatus& status) {
  const size_t stuck = CountPods(status.risks.pending);
  const size_t preempted = CountPods(status.risks.preempted);
  std::string pods = stuck == 0 ? "no pod" : Counted(stuck, "pod");
  if (!status.ns.empty()) pods += " of namespace " + status.ns;
  if (!status.selector.empty()) pods += " with " + status.selector;
  return fmt::format("{} in {}; {} {} stuck{}", Counted(status.nodes.cluster.nodes, "node"),
                     Counted(status.nodes.pools.size(), "pool"), pods, stuck > 1 ? "are" : "is",
                     preempted > 0 ? fmt::format(", and {} would be preempted", preempted) : "");
}

std::string RemarksOnRisks(const Risks& risks) {
  std::string text;
  if (risks.pods_that_would_fit > 0)
    text += fmt::format(" {} would fit now.", Counted(risks.pods_that_would_fit, "Pending pod"));
  if (risks.single_replicas > 0)
    text += fmt::format(" {} {} one replica.", Counted(risks.single_replicas, "workload"),
                        risks.single_replicas == 1 ? "has" : "have");
  return text;
}

std::string_view ScopeOfPools(const ClusterStatus& status) {
  return status.ns.empty() && status.selector.empty() ? "" : "The pools and zones count every pod of the cluster.";
}

void PrintStatus(const ClusterStatus& status, Output& out) {
  PrintNodeOverview(status.nodes, out);
  for (const auto& [driver, use] : SumDevices(status.devices))
    out.Line(fmt::format("Devices of {}: {} of {} allocated.", driver, use.in_use, use.devices));
  for (const RiskSection& section : kRiskSections) {
    const std::vector<Risk>& risks = status.risks.*section.risks;
    if (risks.empty()) continue;
    out.Line();
    out.Line(section.title, section.risks == &Risks::pending ? Tone::kBad : Tone::kHeading);
    Table table({"NAME", "PODS", "WHY", "TO GO DEEPER"});
    for (const Risk& risk : risks) table.Add({risk.name, std::to_string(risk.pods), risk.reason, risk.command});
    table.KeepWhole(3).PrintSome(section.most_shown, section.noun, out, "  ");
  }
  out.Line();
  out.Line(StatusHeadline(status) + "." + RemarksOnRisks(status.risks),
           status.risks.pending.empty() && status.risks.preempted.empty() ? Tone::kGood : Tone::kHeading);
  if (!ScopeOfPools(status).empty()) out.Line(ScopeOfPools(status), Tone::kFaint);
  const auto has_any = [&](const RiskSection& section) { return !(status.risks.*section.risks).empty(); };
  if (status.is_of_files && std::ranges::any_of(kRiskSections, has_any))
    out.Line("To go deeper into these files, give the commands above the same -f.", Tone::kFaint);
}

// CPU is in cores, memory in bytes and GPUs in cards.
void WriteRoom(const FreeRoom& room, JsonWriter& json) {
  json.Member("cpu", static_cast<double>(room.cpu) / 1000).Member("memory", room.memory).Member("gpus", room.gpus);
}

void WriteUse(std::string_view key, const ResourceUse& use, double unit, JsonWriter& json) {
  if (!use.RequestedPercent()) return;
  const auto rounded = [](double percent) { return std::round(percent * 10) / 10; };
  json.BeginObject(key).Member("allocatable", use.allocatable / unit).Member("requested", use.requested / unit);
  json.Member("requestedPercent", rounded(*use.RequestedPercent()));
  if (use.MeasuredPercent())
    json.Member("measured", use.measured / unit).Member("measuredPercent", rounded(*use.MeasuredPercent()));
  json.EndObject();
}

void WriteNodeTotals(const NodeTotals& group, JsonWriter& json) {
  json.Member("nodes", group.nodes).Member("unavailableNodes", group.unavailable);
  WriteUse("cpu", group.use.cpu, 1000, json);
  WriteUse("memory", group.use.memory, 1, json);
  WriteUse("gpus", group.use.gpus, 1, json);
  if (group.priced > 0)
    json.Member("hourlyCost", group.hourly_cost).Member("unpricedNodes", group.nodes - group.priced);
  if (group.largest_pod) {
    WriteRoom(group.largest_pod->room, json.BeginObject("largestPod").Member("node", group.largest_pod->node));
    if (NeedsToleration(group)) json.ArrayMember("taints", group.largest_pod->taints);
    json.EndObject();
  }
  WriteRoom(group.stranded, json.BeginObject("stranded"));
  json.EndObject();
}

void WriteStatus(const ClusterStatus& status, Output& out) {
  JsonWriter& json = out.json().BeginObject();
  if (!status.ns.empty()) json.Member("namespace", status.ns);
  if (!status.selector.empty()) json.Member("selector", status.selector);
  WriteNodeTotals(status.nodes.cluster, json.BeginObject("cluster"));
  json.EndObject().BeginArray("pools");
  const auto write_zone = [&](const NodeTotals& zone) {
    WriteNodeTotals(zone, json.BeginObject().Member("zone", zone.zone));
    json.EndObject();
  };
  auto part = status.nodes.zones_of_pools.begin();
  for (const NodeTotals& pool : status.nodes.pools) {
    WriteNodeTotals(pool, json.BeginObject().Member("pool", pool.pool));
    json.BeginArray("zones");
    for (; part != status.nodes.zones_of_pools.end() && part->pool == pool.pool; ++part) write_zone(*part);
    json.EndArray().EndObject();
  }
  json.EndArray().BeginArray("zones");
  std::ranges::for_each(status.nodes.zones, write_zone);
  json.EndArray().BeginArray("devices");
  for (const auto& [driver, use] : SumDevices(status.devices))
    json.BeginObject()
        .Member("driver", driver)
        .Member("devices", use.devices)
        .Member("allocated", use.in_use)
        .EndObject();
  json.EndArray();
  for (const RiskSection& section : kRiskSections) {
    json.BeginArray(section.key);
    for (const Risk& risk : status.risks.*section.risks) {
      json.BeginObject().Member("kind", risk.kind).Member("name", risk.name).Member("pods", risk.pods);
      json.Member("reason", risk.reason).Member("command", risk.command).EndObject();
    }
    json.EndArray();
  }
  json.Member("podsThatWouldFit", status.risks.pods_that_would_fit);
  json.Member("singleReplicaWorkloads", status.risks.single_replicas).EndObject();
}

Page::Listing GroupListing(std::string title, std::string about, std::string heading) {
  return {
      .title = std::move(title),
      .about = std::move(about),
      .columns = {std::move(heading), "Nodes", "CPU", "Memory", "GPU", "An hour", "Largest pod that fits", "Stranded"},
      .urgent = true};
}

}  // namespace

void ReportStatus(const ClusterStatus& status, Output& out) {
  (out.format() == Format::kTable ? PrintStatus : WriteStatus)(status, out);
}

Page StatusPage(const ClusterStatus& status, Page nodes) {
  Page page = std::move(nodes);
  page.kind = "Cluster status";
  page.headline = StatusHeadline(status);
  page.context = "The cluster was not changed." + RemarksOnRisks(status.risks);
  if (!ScopeOfPools(status).empty()) page.context += fmt::format(" {}", ScopeOfPools(status));
  Page::Listing pools = GroupListing("Pools", KeyToPools(status.nodes), "Pool");
  for (const NodeTotals& pool : status.nodes.pools)
    pools.rows.push_back(GroupCells(PoolTitle(pool.pool), pool, DescribeUse));
  page.listings.push_back(std::move(pools));
  Page::Listing zones = GroupListing("Zones", "The same for the nodes of each zone.", "Zone");
  for (const NodeTotals& zone : status.nodes.zones)
    zones.rows.push_back(GroupCells(ZoneTitle(zone.zone), zone, DescribeUse));
  if (HasZones(status.nodes)) page.listings.push_back(std::move(zones));
  for (const RiskSection& section : kRiskSections) {
    Page::Listing listing{std::string(section.title),
                          "The gravest come first.",
                          {"Name", "Kind", "Pods", "Why", "To go deeper"},
                          {},
                          true};
    for (const Risk& risk : status.risks.*section.risks)
      listing.rows.push_back({risk.name, risk.kind, std::to_string(risk.pods), risk.reason, risk.command});
    page.listings.push_back(std::move(listing));
  }
  return page;
}

}  // namespace stowage
