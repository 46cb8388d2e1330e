#include "dra/plugin/claim_writer.h"

#include <algorithm>
#include <memory>
#include <random>

#include "base/text.h"
#include "dra/kinds.h"
#include "model/served_kind.h"

namespace stowage::dra {
namespace {

bool IsReservedFor(const ResourceClaim& claim, const ObjectMeta& pod) {
  return std::ranges::count(claim.reserved_for, pod.uid, &ResourceClaim::Consumer::uid) > 0;
}

bool HaveSameDevices(const DeviceAllocation& a, const DeviceAllocation& b) {
  return std::ranges::equal(a.devices, b.devices, [](const AllocatedDevice& x, const AllocatedDevice& y) {
    return std::tie(x.request, x.driver, x.pool, x.device, x.share_id) ==
           std::tie(y.request, y.driver, y.pool, y.device, y.share_id);
  });
}

// We name the claim ourselves, so as to know it when the watch shows it.
std::string NewExtendedClaimKey(const ObjectMeta& pod) {
  constexpr std::string_view kLetters = "bcdfghjklmnpqrstvwxz2456789";
  std::string name = ExtendedClaimPrefix(pod);
  std::random_device random;
  for (int i = 0; i < 5; ++i) name += kLetters[random() % kLetters.size()];
  return ObjectKey(pod.ns, name);
}

}  // namespace

// The writes for one pod, in upstream's order.
class ClaimWriter::Binding : public std::enable_shared_from_this<Binding> {
 public:
  Binding(ClaimWriter& writer, ObjectMeta pod, std::vector<PodClaim> claims, bool has_old_status)
      : writer_(writer), pod_(std::move(pod)), claims_(std::move(claims)), needs_status_(has_old_status) {
    if (claims_.empty() || claims_.back().mappings.empty()) return;
    extended_ = &claims_.back();
    extended_->key = NewExtendedClaimKey(pod_);
    needs_status_ = true;
  }

  Result<PreBindStep> Next() {
    writer_.ledger_.CatchUp();
    for (const PodClaim& claim : claims_) {
      STOWAGE_ASSIGN(PreBindStep step, Reserve(claim));
      if (!step.is_done) return step;
    }
    if (std::exchange(needs_status_, false)) return PreBindStep{SetExtendedResourceStatus(pod_, extended_)};
    bool is_ready = true;
    for (const PodClaim& claim : claims_) {
      const ResourceClaim& stored = *Find(claim);
      if (const std::string* failure = stored.BindingFailure())
        return Fail("claim {} binding failed: {}", stored.meta.name, *failure);
      is_ready = is_ready && stored.MeetsBindingConditions();
    }
    return PreBindStep{.is_done = is_ready};
  }

  // The pod has been unplaced.
  std::vector<ObjectPatch> Undo() {
    writer_.ledger_.CatchUp();
    std::vector<ObjectPatch> patches = writer_.DeleteExtendedResourceClaims(pod_);
    for (const PodClaim& claim : claims_) {
      const ResourceClaim* stored = &claim == extended_ ? nullptr : Find(claim);
      if (!stored) continue;
      // An allocation is kept for the next attempt, unless its devices never became ready.
      std::optional<ObjectPatch> patch = stored->MeetsBindingConditions() ? std::nullopt : writer_.Clear(*stored, pod_);
      if (!patch && IsReservedFor(*stored, pod_))
        patch = writer_.NoteRelease(*stored, writer_.requests().Unreserve(*stored, pod_));
      if (patch) patches.push_back(std::move(*patch));
    }
    return patches;
  }

 private:
  const ResourceClaim* Find(const PodClaim& claim) const {
    return writer_.cluster_.objects().Find<ResourceClaim>(claim.key);
  }

  Result<PreBindStep> Reserve(const PodClaim& claim) {
    if (claim.key.empty()) return Fail("pod \"{}\": ResourceClaim not created yet", pod_.Key());
    const ClaimRequests requests = writer_.requests();
    const ResourceClaim* stored = Find(claim);
    if (&claim == extended_ && !has_seen_extended_) {
      if (!std::exchange(has_created_, true))
        return PreBindStep{requests.CreateForExtendedResources(claim.key, *claim.spec, pod_)};
      if (!stored) return PreBindStep{};
      has_seen_extended_ = true;
    }
    if (!stored || stored->meta.terminating || (&claim != extended_ && stored->spec != claim.spec))
      return Fail("claim {} got deleted in the meantime", claim.key);
    if (stored->allocation ? !HaveSameDevices(*stored->allocation, *claim.allocation) : claim.is_stored)
      return Fail("claim {} got {} elsewhere in the meantime", claim.key,
                  stored->allocation ? "allocated" : "deallocated");

    const ObjectPatch* release = FindOrNull(writer_.releases_, claim.key);
    if (!release && IsReservedFor(*stored, pod_)) return PreBindStep{.is_done = true};
    // Of several writes on one version only one can land, so pods that share a claim take turns.
    std::weak_ptr<const Binding>& turn = writer_.turns_[claim.key];
    if (!turn.expired()) return PreBindStep{};
    turn = weak_from_this();
    if (release) return PreBindStep{*release};
    if (!stored->allocation && !Contains(stored->finalizers, kDeleteProtection))
      return PreBindStep{requests.SetFinalizer(*stored, true)};

    const DeviceAllocation* allocation = stored->allocation ? nullptr : claim.allocation.get();
    STOWAGE_ASSIGN(ObjectPatch patch, requests.Reserve(*stored, pod_, allocation, writer_.cluster_.objects()));
    if (allocation && !writer_.ledger_.HoldUntilChanged(*stored, claim.allocation))
      return Fail("claim {} is being allocated elsewhere", claim.key);
    return PreBindStep{std::move(patch)};
  }

  ClaimWriter& writer_;
  ObjectMeta pod_;
  std::vector<PodClaim> claims_;
  PodClaim* extended_ = nullptr;
  bool needs_status_;
  bool has_created_ = false;
  bool has_seen_extended_ = false;
};

void ClaimWriter::OnObjectChange(const Object* before, const Object* after) {
  if (!before || !before->Is<ResourceClaim>()) return;
  if (after && after->meta().resource_version == before->meta().resource_version) return;
  releases_.erase(before->meta().Key());
  turns_.erase(before->meta().Key());
}

ClaimRequests ClaimWriter::requests() const {
  const auto* served = cluster_.objects().Find<ServedKind>(kResourceClaimKind.kind);
  const KindInfo* kind = &kResourceClaimKind;
  while (served && kind && kind->api_version != served->api_version) kind = kind->older;
  return ClaimRequests(kind ? *kind : kResourceClaimKind);
}

ObjectPatch ClaimWriter::NoteRelease(const ResourceClaim& claim, ObjectPatch patch) {
  return releases_[claim.meta.Key()] = std::move(patch);
}

std::optional<PreBindWork> ClaimWriter::Bind(const Pod& pod, std::vector<PodClaim> claims, Duration timeout) {
  PreBindWork work{
      .action = "binding resource claims", .patches = DeleteExtendedResourceClaims(pod.meta), .timeout = timeout};
  const bool has_old_status =
      std::ranges::count(pod.spec->resource_claims, PodResourceClaim::Source::kExtendedResources,
                         &PodResourceClaim::source) > 0;
  if (claims.empty() && pod.spec->HasResourceClaims()) {
    work.is_done = []() -> Result<bool> {
      return Fail("no devices were reserved; enable DynamicResources at reserve");
    };
    return work;
  }
  if (claims.empty() && work.patches.empty() && !has_old_status) return std::nullopt;
  const auto binding = std::make_shared<Binding>(*this, pod.meta, std::move(claims), has_old_status);
  work.next_step = [binding] { return binding->Next(); };
  work.undo = [binding] { return binding->Undo(); };
  return work;
}

std::optional<ObjectPatch> ClaimWriter::Clear(const ResourceClaim& claim, const ObjectMeta& pod) {
  const std::string key = claim.meta.Key();
  const auto is_another = [&](const ResourceClaim::Consumer& each) { return each.uid != pod.uid; };
  if (ledger_.UseOf(key).pods > 0 || std::ranges::any_of(claim.reserved_for, is_another)) return std::nullopt;
  if (claim.allocation) return NoteRelease(claim, requests().Deallocate(claim));
  // Our write of an allocation may yet land. Any change to the claim rules that out, and it needs no finalizer now.
  return ledger_.HasUnseenWrite(key) ? std::optional(NoteRelease(claim, requests().SetFinalizer(claim, false)))
                                     : std::nullopt;
}

std::vector<ObjectPatch> ClaimWriter::DeleteExtendedResourceClaims(const ObjectMeta& pod) const {
  std::vector<ObjectPatch> patches;
  for (const std::string& key : ledger_.ExtendedResourceClaimsOf(pod.uid)) {
    const auto& claim = *cluster_.objects().Find<ResourceClaim>(key);
    if (Contains(claim.finalizers, kDeleteProtection)) patches.push_back(requests().SetFinalizer(claim, false));
    if (!claim.meta.terminating) patches.push_back(requests().Delete(claim));
  }
  return patches;
}

}  // namespace stowage::dra
