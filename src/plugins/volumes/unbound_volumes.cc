#include "plugins/volumes/unbound_volumes.h"

#include "base/hash.h"
#include "base/lists.h"

namespace stowage {
namespace {

// A label and its one value that a node must have to reach the volume. Null if there is none.
const Requirement* NeededLabel(const PersistentVolume& volume) {
  if (!volume.node_affinity || volume.node_affinity->size() != 1) return nullptr;
  for (const Requirement& requirement : volume.node_affinity->front().labels) {
    if (requirement.op == Requirement::Operator::kIn && requirement.values.size() == 1) return &requirement;
  }
  return nullptr;
}

}  // namespace

UnboundVolumes::UnboundVolumes(const Cluster& cluster) : cluster_(cluster) {
  for (const auto& [name, volume] : cluster.objects().All<PersistentVolume>()) SetListed(volume, true);
}

UnboundVolumes::Entry UnboundVolumes::EntryFor(const PersistentVolume& volume) const {
  return {&volume, std::make_shared<NodeSet>(
                       cluster_.nodes(), NodeQuery{.constraints = NodeConstraints{.required = volume.node_affinity}})};
}

void UnboundVolumes::SetListed(const PersistentVolume& volume, bool is_listed) {
  if (!volume.claim_key.empty()) return SetListedUnder(with_claim_ref_, HashText(volume.claim_key), &volume, is_listed);
  if (!volume.available) return;
  OfClass& of_class = available_[volume.storage_class];
  const Requirement* needed = NeededLabel(volume);
  if (needed && of_class.all.empty()) of_class.label = needed->key;
  BySize* filed = needed && needed->key == of_class.label ? &of_class.by_label[needed->values[0]] : nullptr;
  const std::pair size(volume.bytes, volume.meta.name);
  if (is_listed) {
    const Entry& entry = of_class.all.emplace(size, EntryFor(volume)).first->second;
    if (filed && filed->emplace(size, entry).second) ++of_class.filed;
    return;
  }
  of_class.all.erase(size);
  if (filed) of_class.filed -= filed->erase(size);
  if (filed && filed->empty()) of_class.by_label.erase(needed->values[0]);
  if (of_class.all.empty()) available_.erase(volume.storage_class);
}

void UnboundVolumes::OnObjectChange(const Object* before, const Object* after) {
  ForBeforeAndAfter<PersistentVolume>(
      before, after, [&](const PersistentVolume& volume, bool is_stored) { SetListed(volume, is_stored); });
}

const UnboundVolumes::BySize& UnboundVolumes::CandidatesFor(const PersistentVolumeClaim& claim, const NodeMask& nodes) {
  reserved_.clear();
  const std::string key = claim.meta.Key();
  if (const auto* volumes = FindOrNull(with_claim_ref_, HashText(key))) {
    for (const PersistentVolume* volume : *volumes) {
      if (volume->claim_key == key && volume->Suits(claim))
        reserved_.emplace(std::pair(volume->bytes, volume->meta.name), EntryFor(*volume));
    }
  }
  const OfClass* of_class = reserved_.empty() ? FindOrNull(available_, claim.ClassName()) : nullptr;
  if (!of_class) return reserved_;
  if (of_class->filed < of_class->all.size() || nodes.Count() != 1 || !cluster_.fast_paths().caches)
    return of_class->all;
  const std::string* value = cluster_.nodes()[*nodes.begin()].meta.labels.Find(of_class->label);
  const BySize* reached = value ? FindOrNull(of_class->by_label, *value) : nullptr;
  return reached ? *reached : reserved_;
}

bool UnboundVolumes::ChoosesAmongLocalVolumes(const PersistentVolumeClaim& claim) const {
  const OfClass* of_class = FindOrNull(available_, claim.ClassName());
  if (!of_class || of_class->filed < of_class->all.size() || with_claim_ref_.contains(HashText(claim.meta.Key())))
    return false;
  const Topology& topology = cluster_.nodes().TopologyOf(of_class->label);
  return topology.size() == topology.labelled().Count();
}

}  // namespace stowage
