#include <algorithm>

#include "base/text.h"
#include "rebalance/strategies/pod_by_pod.h"
#include "rebalance/strategies/table.h"

namespace stowage {
namespace {

struct NodeTaintsArgs {
  PodScope scope;
  bool includes_soft = false;
  std::vector<std::string> included;  // "key" or "key=value". Empty for all.
  std::vector<std::string> excluded;

  bool Minds(const Taint& taint) const {
    const auto lists = [&](const std::vector<std::string>& list) {
      return Contains(list, taint.key) || (!taint.value.empty() && Contains(list, taint.key + "=" + taint.value));
    };
    const bool counts = taint.effect == TaintEffect::kNoSchedule || (includes_soft && !taint.BarsScheduling());
    return counts && !lists(excluded) && (included.empty() || lists(included));
  }
};

// Moves pods off nodes whose taints they do not tolerate.
class NodeTaints final : public PodByPod {
 public:
  NodeTaints(const Mandate& mandate, const NodeTaintsArgs& args)
      : PodByPod(mandate, args.scope, Purpose::kRelocates), args_(args) {}

  void Guard(PodId pod, FeasibleNodes& feasible) override {
    if (!Covers(pod)) return;
    for (const auto& [taint, nodes] : cluster().nodes().taints()) {
      if (Offends(pod, taint)) feasible.Reject(nodes, {"has the taint " + taint.ToString()});
    }
  }

 private:
  bool Offends(PodId pod, const Taint& taint) const {
    return args_.Minds(taint) && !Tolerates(*cluster().pod(pod).spec->tolerations, taint);
  }

  std::optional<std::string> Charge(PodId pod) override {
    for (const Taint& taint : cluster().nodes()[HomeOf(pod)].taints) {
      if (Offends(pod, taint)) return "does not tolerate " + taint.ToString();
    }
    return std::nullopt;
  }

  const NodeTaintsArgs& args_;
};

}  // namespace

std::vector<StrategyFactory> DecodeNodeTaints(Field args, MetricsSources& /*metrics*/) {
  NodeTaintsArgs decoded{DecodePodScope(args), args["includePreferNoSchedule"].Bool(), args["includedTaints"].Strings(),
                         args["excludedTaints"].Strings()};
  return {FactoryOf<NodeTaints>(std::move(decoded))};
}

}  // namespace stowage
