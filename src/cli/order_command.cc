#include "base/text.h"
#include "cli/inputs.h"
#include "cli/terminal.h"
#include "rebalance/policy/policy_fields.h"
#include "report/order_report.h"

namespace stowage {
namespace {

// Reads "cpu=1,memory=2Gi".
Result<ResourceList> ParseResourcePairs(std::string_view flag, std::string_view text, std::string_view example) {
  ResourceList pairs;
  if (text.empty()) return pairs;
  for (const std::string_view pair : Split(text, ",")) {
    const std::vector<std::string_view> sides = Split(pair, "=");
    const std::optional<Quantity> amount = sides.size() == 2 ? Quantity::Parse(Trim(sides[1])) : std::nullopt;
    if (!amount || *amount < Quantity()) return Fail(R"({}: cannot read "{}"; write it like {})", flag, pair, example);
    if (const auto fault = FaultInResourceName(Trim(sides[0]))) return Fail("{}: {}", flag, *fault);
    pairs[Trim(sides[0])] = *amount;
  }
  return pairs;
}

class OrderCommand final : public Command {
 public:
  Usage Describe() override {
    return {"order",
            "List the running pods in the order in which they would be evicted",
            {"stowage order -f cluster.yaml --node node-1", "stowage order --by priority,-age"},
            inputs_.FlagsAfter(
                inputs_.pods.FlagsAfter(
                    {{"--node", &node_, "NAME", "Only this node's pods"},
                     {"--by", &by_, "KEY[,-KEY...]",
                      "A minus reverses a key. Default: koord-priority, priority, qos, koord-qos, deletion-cost, "
                      "eviction-cost, usage, age. Also: excess, prefer-no-eviction"},
                     {"--weights", &weights_, "LIST", "For the usage and excess keys. Default: cpu=1,memory=1"},
                     {"--excess", &excess_, "LIST",
                      "How far the node is over, as in cpu=1500m. Puts excess in place of usage"}},
                    "pods"),
                "the pods")};
  }

  Result<ExitStatus> Run() override {
    STOWAGE_ASSIGN(const ResourceList excess, ParseResourcePairs("--excess", excess_, "cpu=1500m,memory=2Gi"));
    STOWAGE_ASSIGN(const EvictionOrder order, ReadOrder());
    STOWAGE_ASSIGN(Snapshot snapshot, inputs_.ReadSnapshot());
    const Cluster cluster(std::move(snapshot));
    STOWAGE_TRY(inputs_.CheckPoolLabel(cluster.nodes()));
    STOWAGE_ASSIGN(const PodScope scope, inputs_.pods.ScopeIn(cluster));
    STOWAGE_ASSIGN(std::vector<PodId> pods, BoundPods(cluster, node_));
    std::erase_if(pods, [&](PodId pod) { return !scope.Covers(cluster.pod(pod)); });
    if (inputs_.wants_names()) {
      std::vector<std::string> keys;
      keys.reserve(pods.size());
      for (const RankedPod& each : PodRanker(cluster, order).Rank(pods, excess))
        keys.push_back(cluster.pod(each.pod).meta.Key());
      PrintObjectNames("pod", keys);
      return ExitStatus::kAnswered;
    }
    Output out = inputs_.OpenOutput();
    ReportOrder(cluster, pods, order, excess, out);
    STOWAGE_TRY(out.Finish());
    return ExitStatus::kAnswered;
  }

 private:
  Result<EvictionOrder> ReadOrder() const {
    EvictionOrder order = EvictionOrder::Standard(excess_.empty() ? OrderKey::kUsage : OrderKey::kExcess);
    if (!by_.empty()) {
      const std::vector<std::string_view> names = Split(by_, ",");
      const auto chain = ParseChain({names.begin(), names.end()});
      if (!chain) return Fail("--by: {}", chain.error().message);
      order.chain = *chain;
    }
    if (order.Uses(OrderKey::kExcess) && excess_.empty())
      return Fail("the excess key needs --excess, as in --excess cpu=1500m");
    STOWAGE_ASSIGN(const ResourceList weights, ParseResourcePairs("--weights", weights_, "cpu=2,memory=1"));
    if (!weights.empty()) order.weights.clear();
    for (const auto& [name, weight] : weights) {
      if (weight != Quantity::FromUnits(weight.Units()))
        return Fail("--weights: the weight of {} must be a whole number", name);
      order.weights.emplace(name, weight.Units());
    }
    return order;
  }

  Inputs inputs_;
  std::string node_;
  std::string by_;
  std::string weights_;
  std::string excess_;
};

}  // namespace

std::unique_ptr<Command> MakeOrderCommand() { return std::make_unique<OrderCommand>(); }

}  // namespace stowage
