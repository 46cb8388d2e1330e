#include "base/text.h"
#include "rebalance/strategies/pod_by_pod.h"
#include "rebalance/strategies/table.h"

namespace stowage {
namespace {

// Moves pods that share a domain with a pod that their required anti-affinity shuns. The scheduler's own filter keeps
// a replacement from doing so again, so it needs no Guard.
class PodAntiAffinity final : public PodByPod {
 public:
  PodAntiAffinity(const Mandate& mandate, const PodScope& scope) : PodByPod(mandate, scope, Purpose::kRelocates) {}

 private:
  std::optional<std::string> Charge(PodId pod) override {
    for (const AffinityTerm& term : cluster().pod(pod).spec->affinity) {
      if (term.kind != AffinityTerm::Kind::kRequiredAnti) continue;
      if (const std::optional<PodId> rival = RivalOf(pod, term)) {
        return fmt::format("shares its {} with {}", term.topology_key, cluster().pod(*rival).meta.Key());
      }
    }
    return std::nullopt;
  }

  bool Shuns(const AffinityTerm& term, const PodClass& other) const {
    if (draft().verifies()) return !other.terminating && cluster().objects().Selects(term.pods, other.ns, other.labels);
    return Contains(term.pods.namespaces, other.ns) && term.pods.labels.Matches(other.labels);
  }

  std::optional<PodId> RivalOf(PodId pod, const AffinityTerm& term) const {
    const NodeId home = HomeOf(pod);
    const Topology& topology = cluster().nodes().TopologyOf(term.topology_key);
    const auto is_near = [&](NodeId node) {
      // Upstream minds a pod on the same node even where the node lacks the label; the scheduler does not.
      if (!topology.labelled().Has(home)) return node == home && !draft().verifies();
      return topology.labelled().Has(node) && topology.DomainOf(node) == topology.DomainOf(home);
    };
    for (const ClassId id : cluster().classes().Candidates(term.pods.labels)) {
      const PodClass& other = cluster().classes()[id];
      if (other.placed.empty() || !Shuns(term, other) || !Covers(other.placed[0].pod)) continue;
      for (const auto& [rival, node] : other.placed) {
        if (is_near(node) && rival != pod && draft().nodes().Has(node) && !draft().WasEvicted(rival)) return rival;
      }
    }
    return std::nullopt;
  }
};

}  // namespace

std::vector<StrategyFactory> DecodePodAntiAffinity(Field args, MetricsSources& /*metrics*/) {
  return {FactoryOf<PodAntiAffinity>(DecodePodScope(args))};
}

}  // namespace stowage
