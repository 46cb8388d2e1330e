#include <algorithm>

#include "rebalance/plan/outcomes.h"
#include "report/html/command_pages.h"
#include "report/parts.h"
#include "report/search_report.h"

namespace stowage {
namespace {

Page::Listing PoolListing(const std::vector<PoolChange>& pools, bool is_priced) {
  Page::Listing listing{.title = "Pools",
                        .about = "Before and after. The percentages are of what pods request.",
                        .columns = {"Pool", "Nodes", "Cost an hour", "CPU", "Memory", "GPU"},
                        .urgent = true};
  for (const PoolChange& change : pools) listing.rows.push_back(PoolCells(change, is_priced));
  return listing;
}

Page::Listing NodeListing(Page::Listing listing, const std::vector<ShrinkOutcome::Row>& rows, bool is_priced) {
  listing.columns = {"Node", "Pool", "Cost an hour", "Pods that leave", "Held by"};
  for (const ShrinkOutcome::Row& row : rows)
    listing.rows.push_back(
        {row.node, row.pool, is_priced ? FormatCost(row.cost) : "", std::to_string(row.moves), row.held_by});
  return listing;
}

void AddShrink(const ShrinkOutcome& outcome, Page& page) {
  const size_t nodes = outcome.freed.size() + outcome.staying.size();
  std::vector<Page::Figure> figures = {{"Nodes",
                                        DescribeChange(std::to_string(nodes), std::to_string(outcome.staying.size())),
                                        outcome.freed.empty() ? Tone::kPlain : Tone::kGood}};
  if (outcome.is_priced) figures.push_back({"Saved an hour", FormatCost(outcome.saving), figures[0].tone});
  page.figures.insert(page.figures.begin(), figures.begin(), figures.end());
  page.listings.insert(
      page.listings.begin(),
      {PoolListing(outcome.pools, outcome.is_priced),
       NodeListing({.title = "Nodes to remove", .about = "Only DaemonSet pods are left on them.", .urgent = true},
                   outcome.freed, outcome.is_priced),
       NodeListing({.title = "Nodes that stay", .about = "What holds each."}, outcome.staying, outcome.is_priced)});
  FlatSet<std::string_view> freed;
  for (const ShrinkOutcome::Row& row : outcome.freed) freed.insert(row.node);
  for (Page::Load::Row& row : page.loads[0].rows) {
    if (!freed.contains(row.node)) continue;
    row.state = "freed";
    row.tone = Tone::kGood;
  }
}

void AddRoom(const RoomOutcome& outcome, Page& page) {
  page.figures.insert(page.figures.begin(), {{"Admitted", std::to_string(outcome.admitted.size())},
                                             {"Still pending", std::to_string(outcome.left.size()),
                                              outcome.left.empty() ? Tone::kGood : Tone::kBad}});
  Page::Listing admitted{"Admitted", "In this order, after the last move.", {"Pod", "Node", "Gets"}};
  for (const RoomOutcome::Admitted& each : outcome.admitted)
    admitted.rows.push_back({each.pod, each.node, DescribeAllocation(each.allocation.get())});
  Page::Listing left{.title = "Still pending",
                     .about = "The plan makes no room for these.",
                     .columns = {"Pod", "Why"},
                     .urgent = true};
  for (const RoomOutcome::Left& each : outcome.left) left.rows.push_back({each.pod, each.reason});
  page.listings.insert(page.listings.begin(),
                       {PoolListing(outcome.pools, false), std::move(left), std::move(admitted)});
}

}  // namespace

void AddSearchOutcomes(const Plan& plan, Page& page) {
  const auto announce = [&](const auto& outcome) {
    page.headline = HeadlineOf(outcome);
    page.context += " " + RemarksOn(outcome);
  };
  if (plan.room) {
    announce(*plan.room);
    AddRoom(*plan.room, page);
  }
  if (plan.shrink) {
    announce(*plan.shrink);
    AddShrink(*plan.shrink, page);
  }
}

}  // namespace stowage
