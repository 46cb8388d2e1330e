#include "cluster/claim_ledger.h"

namespace stowage {

void ClaimLedger::Add(const PodClass& pod, NodeId node, const Allocation* allocation, int32_t delta) {
  for (const std::string& name : pod.spec->claims) {
    const auto entry = users_.try_emplace(ObjectKey(pod.ns, name)).first;
    entry->second += delta;
    if (entry->second == 0) users_.erase(entry);
  }
  if (!allocation) return;
  for (const AssumedVolume& given : allocation->volumes) {
    const auto [entry, is_new] = promises_.try_emplace(given.claim_key, Promise{given.volume_name, node});
    if (is_new && !given.volume_name.empty()) promised_volumes_.insert(given.volume_name);
    entry->second.holders += delta;
    if (entry->second.holders > 0) continue;
    promised_volumes_.erase(entry->second.volume_name);
    promises_.erase(entry);
  }
}

}  // namespace stowage
