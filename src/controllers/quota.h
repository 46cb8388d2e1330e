#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/object_store.h"
#include "model/resource_claim.h"

namespace stowage {

// The ResourceQuotas of one namespace, and what is charged to each. It is a value: copy it to try something.
class Quotas {
 public:
  // One resource of one quota. Amounts are in thousandths for CPU, and otherwise in whole units.
  struct Line {
    std::string name;
    int64_t hard = 0;
    int64_t used = 0;
    int64_t peak = 0;  // The most that has been used.

    std::string Format(int64_t amount) const;
    Quantity QuantityOf(int64_t amount) const;
  };
  struct Quota {
    std::string key;
    std::vector<Requirement> scopes;
    std::vector<Line> lines;
  };

  // What one object adds to each line, with the lines of all quotas in order.
  struct Charge {
    std::vector<int64_t> amounts;
    std::optional<std::string> fault;  // A quota needs a request or a limit that the pod lacks.

    Charge& operator+=(const Charge& other);
  };

  // The DeviceClass of each extended resource whose "requests." line also counts the devices of claims.
  using DeviceNames = std::map<std::string, std::string, std::less<>>;

  // The namespace's claims and workloads are charged already. Its pods are for the caller to add.
  Quotas(const ObjectStore& objects, std::string_view ns, DeviceNames device_names = {});
  // With the use that each quota's status reports, for a caller that has no pods to count.
  static Quotas AsReported(const ObjectStore& objects, std::string_view ns);

  // The stored quotas of which more is now used than their status says, with the higher figures.
  std::vector<ResourceQuota> Raised(const ObjectStore& objects) const;

  bool empty() const { return quotas_.empty(); }
  const std::vector<Quota>& all() const { return quotas_; }

  // A pod that has finished, or has long been terminating, is still an object but holds nothing else.
  // The ResourceClaims that are made from templates are charged with their pod.
  Charge ChargeOf(const PodSpec& pod, bool holds_resources = true) const;
  Charge ChargeOf(const ClaimSpec& claim) const;
  // A claim that stands for a pod's extended resources leaves out what the pod is `already` charged for.
  Charge ChargeOf(const ResourceClaimSpec& claim, const ResourceList& already = {}) const;
  Charge ChargeOfWorkload(std::string_view kind) const;

  // A negative number of times gives it back.
  void Add(const Charge& charge, int64_t times = 1);
  // How many more such charges every quota has room for. Nothing where none limits them.
  std::optional<int64_t> RoomFor(const Charge& charge) const;
  std::optional<std::string> WhyRefused(const Charge& charge) const;

 private:
  Quotas() = default;
  void AddQuota(const ResourceQuota& quota, const ResourceList& used);
  void ReadClaimTemplates(const ObjectStore& objects, std::string_view ns);
  template <class AmountOf>
  Charge ChargeBy(AmountOf amount_of) const;

  std::vector<Quota> quotas_;
  DeviceNames device_names_;
  std::map<std::string, Shared<ResourceClaimSpec>> claim_templates_;  // By name.
};

}  // namespace stowage
