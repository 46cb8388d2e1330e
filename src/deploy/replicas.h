#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/trial.h"
#include "controllers/quota.h"
#include "controllers/volumes.h"
#include "controllers/workload_template.h"
#include "gangs/gang.h"
#include "schedule/scheduler.h"

namespace stowage {

// How many new replicas admission lets in, and why it refuses the next.
struct AdmissionLimit {
  int64_t replicas = 0;
  std::string reason;
};

// Makes the new replicas of one workload in a cluster, each with a free name and claims of its own.
class Replicas {
 public:
  // Fails for a workload that the scheduler would pass over. The template must have been admitted.
  [[nodiscard]] static Result<Replicas> Of(WorkloadTemplate workload_template, Scheduler& scheduler);

  // From now on a node need only be as large as the CPU request, which is then not taken from it.
  [[nodiscard]] Result<> SelectByMemory();

  const WorkloadTemplate& workload_template() const { return template_; }
  Scheduler& scheduler() const { return *scheduler_; }
  Cluster& cluster() const { return scheduler_->cluster(); }
  // The nodes that pass the CPU gate of SelectByMemory, which is all of them without it, and that are in domain().
  NodeMask eligible() const { return eligible_ & domain_; }

  const PodClass& pod_class() const { return cluster().ClassFor(template_.workload.pod_template); }
  std::optional<Gang> gang() const { return GangOf(cluster(), pod_class()); }
  Replicas WithoutGang() const;
  // The nodes to which its gang is confined. All, until ConfineTo is called.
  const NodeMask& domain() const { return domain_; }
  void ConfineTo(const NodeMask& nodes) { domain_ = nodes; }

  // The placed pods of its namespace that carry all of its labels, and are not being deleted.
  IdVector<NodeId, int64_t> ExistingByNode() const;

  // Its namespace's quotas before any new replica, and what one replica and its claims add to them.
  const Quotas& quotas() const { return quotas_; }
  const Quotas::Charge& charge() const { return charge_; }
  // What admission allows on top of `used`. Nothing where it sets no limit.
  std::optional<AdmissionLimit> LimitUnder(Quotas used) const;

  // Adds the replica with this index, unplaced. Its claims outlast the Trial, and serve that index again.
  PodId Add(Trial& trial, size_t index);
  // Adds it where the scheduler would put it, short of preempting. Otherwise it adds nothing.
  std::optional<NodeId> Schedule(Trial& trial, size_t index);

 private:
  Replicas(WorkloadTemplate workload_template, Scheduler& scheduler);

  void ChargeQuotas();
  void PrepareUpTo(size_t index);
  void AddClaims(const std::string& name);

  WorkloadTemplate template_;
  Scheduler* scheduler_;
  NodeMask eligible_;
  NodeMask domain_;
  std::shared_ptr<ImmediateBinder> binder_;
  Quotas quotas_;
  Quotas::Charge charge_;
  std::vector<std::string> names_;
  int64_t next_number_;
};

}  // namespace stowage
