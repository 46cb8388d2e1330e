#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "dra/claim_ledger.h"
#include "dra/node_problem.h"

namespace stowage::dra {

// What a demand gets on each node. A node is judged again only when its devices or their holders have changed.
struct Verdicts {
  NodeMask known;
  NodeMask fitting;
  NodeMask faulty;
  NodeMask given_up;                        // The search ran out of work.
  IdVector<NodeId, int32_t> choice_points;  // Where it fits: 8 less the position of each firstAvailable choice taken.
  uint64_t position = 0;                    // In the inventory's log.
};

// A demand, with all that has been worked out for it. Pods whose claims have equal specs share one.
struct JudgedDemand {
  Demand demand;
  bool has_choices = false;
  Verdicts now;
  Verdicts if_free;
  std::optional<uint64_t> scope_position;
  bool spans_nodes = false;
};

// Finds devices for demands. All profiles share one, through Cluster::index.
class Allocator {
 public:
  enum class Order { kUpstream, kPacking };

  // The search on one node may take about a tenth of a second.
  static constexpr int64_t kMostWork = 10'000'000;

  explicit Allocator(const Cluster& cluster);

  ClaimLedger& ledger() { return ledger_; }
  const Inventory& inventory() const { return inventory_; }

  // It may be used until a DeviceClass changes.
  std::shared_ptr<JudgedDemand> DemandFor(std::vector<Shared<ResourceClaimSpec>> claims);

  // These need a demand with no obstacle.
  // The verdicts hold for `nodes`, until the cluster changes.
  const Verdicts& Judge(JudgedDemand& judged, const NodeMask& nodes, Holds holds = Holds::kRespected);
  // One for each of its claims. Nothing where they do not fit.
  std::optional<std::vector<DeviceAllocation>> Allocate(const Demand& demand, NodeId node, Order order);
  // Why a node is faulty.
  Fault FaultOn(const Demand& demand, NodeId node);
  // Whether what happens on one node can change the verdict on another: through a device that both reach, or an error.
  bool SpansNodes(JudgedDemand& judged);
  NodeProblem ProblemOn(const Demand& demand, NodeId node, Holds holds = Holds::kRespected);

 private:
  void Forget(Verdicts& verdicts, const ChangeLog& log) const;
  std::optional<bool> Count(const Demand& demand, NodeId node, Holds holds) const;
  int64_t Search(const Demand& demand, NodeId node, Holds holds, int64_t most_work, Verdicts& verdicts);
  void BoundMemory();

  const Cluster& cluster_;
  ClaimLedger& ledger_;
  Inventory& inventory_;
  SelectorTable selectors_;
  FlatMap<uint64_t, std::shared_ptr<JudgedDemand>> demands_;  // By the hash of their claims.
  uint64_t class_revision_ = 0;
  size_t demands_made_ = 0;
  NodeMask unknown_;  // Kept for its memory.
};

}  // namespace stowage::dra
