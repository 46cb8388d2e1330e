#include <algorithm>
#include <set>

#include "base/text.h"
#include "cli/search_flags.h"
#include "model/node_pool.h"
#include "rehearsal/drill.h"

namespace stowage {
namespace {

class ShrinkCommand final : public Command {
 public:
  Usage Describe() override {
    return {
        "shrink",
        "Find the nodes that can go, and the moves that empty them, for the largest saving",
        {"stowage shrink --prices prices.csv",
         "stowage shrink --prices prices.csv --headroom 10 --survive topology.kubernetes.io/zone",
         "stowage shrink --predicted --save plan.yaml"},
        search_.FlagsAfter(
            {PricesFlag(prices_),
             {"--headroom", &headroom_, "PERCENT", "How much of the CPU and of the memory must stay free"},
             {"--min-nodes", &min_nodes_, "[POOL=]N", "The fewest nodes that a pool, or each, must keep. Repeatable"},
             {"-l,--selector", &selector_, "SELECTOR", "The nodes that may go. Default: all"},
             {"--survive", &survive_, "node|LABEL", "Do no worse than now in `drill outage --each` of this"}},
            "the nodes to remove")};
  }

  Result<ExitStatus> Run() override {
    STOWAGE_ASSIGN(ShrinkArgs args, ReadArgs());
    STOWAGE_TRY(search_.Prepare(args));
    STOWAGE_ASSIGN(Engine* const engine, search_.ReadCluster());
    STOWAGE_TRY(CheckAgainst(engine->cluster(), args));
    return search_.Search("shrink", std::move(args));
  }

 private:
  Result<ShrinkArgs> ReadArgs() const {
    ShrinkArgs args;
    args.survive = survive_;
    std::string_view percent = headroom_;
    if (percent.ends_with('%')) percent.remove_suffix(1);
    const int64_t headroom = headroom_.empty() ? 0 : ParseInteger(percent).value_or(-1);
    if (headroom < 0 || headroom > ShrinkArgs::kMostHeadroom)
      return Fail("--headroom: use a whole percentage from 0 to {}", ShrinkArgs::kMostHeadroom);
    args.headroom = static_cast<int32_t>(headroom);
    for (const std::string& list : min_nodes_) {
      for (const std::string_view entry : Split(list, ",")) {
        const size_t equals = entry.find('=');
        const bool names_pool = equals != std::string_view::npos;
        const std::optional<int64_t> least = ParseInteger(Trim(names_pool ? entry.substr(equals + 1) : entry));
        if (least.value_or(-1) < 0) return Fail("--min-nodes: \"{}\" is neither N nor POOL=N", entry);
        args.min_nodes[std::string(names_pool ? Trim(entry.substr(0, equals)) : "*")] = *least;
      }
    }
    const auto as_flag = [](const Error& error) { return Error{"--selector: " + error.message}; };
    STOWAGE_ASSIGN(args.nodes, Selector::Parse(selector_).map_error(as_flag));
    STOWAGE_ASSIGN(args.prices, ReadPricesFile(prices_));
    return args;
  }

  // A name that matches nothing is a slip, and would otherwise lift the rule that it was meant to set.
  Result<> CheckAgainst(const Cluster& cluster, const ShrinkArgs& args) const {
    std::set<std::string_view> pools;
    for (const NodeId node : cluster.nodes().all()) pools.insert(PoolOf(cluster.nodes()[node], args.pool_label));
    for (const auto& [pool, least] : args.min_nodes) {
      if (pool == "*" || pools.contains(pool)) continue;
      return Fail("--min-nodes: no node is in the pool \"{}\"{}", pool,
                  Suggest(pool, std::vector(pools.begin(), pools.end()), "; --pool-label says what a pool is"));
    }
    if (!selector_.empty() && cluster.nodes().Matching(args.nodes).None())
      return Fail("--selector: no node matches {}", selector_);
    if (survive_.empty()) return {};
    const Result<std::vector<Drill>> drills = DrillsForEach(cluster, Drill::Kind::kOutage, survive_);
    if (!drills) return Fail("--survive{}", drills.error().message.substr(drills.error().message.find(':')));
    return {};
  }

  SearchFlags search_;
  std::string prices_;
  std::string headroom_;
  std::vector<std::string> min_nodes_;
  std::string selector_;
  std::string survive_;
};

}  // namespace

std::unique_ptr<Command> MakeShrinkCommand() { return std::make_unique<ShrinkCommand>(); }

}  // namespace stowage
