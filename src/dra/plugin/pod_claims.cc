#include "dra/plugin/pod_claims.h"

#include <algorithm>

#include "dra/admin_access.h"
#include "framework/diagnosis.h"
#include "model/served_kind.h"

namespace stowage::dra {
namespace {

tl::unexpected<Error> NotCreatedYet(const PodClass& pod) {
  return Fail("pod \"{}/{}\": ResourceClaim not created yet", pod.ns, kPodNamePlaceholder);
}

}  // namespace

const PodClaims::Variant& PodClaims::VariantOn(NodeId node) const {
  return *std::ranges::find_if(variants, [&](const Variant& each) { return !each.nodes || each.nodes->Has(node); });
}

std::vector<std::string> PodClaims::NamesIn(const Variant& variant, std::string_view ns,
                                            std::string_view pod_name) const {
  std::vector<std::string> names;
  for (const PodClaim& claim : claims) {
    if (!claim.allocation) names.push_back(claim.KeyFor(ns, pod_name));
  }
  if (variant.extended) names.push_back(variant.extended->KeyFor(ns, pod_name));
  return names;
}

std::optional<std::string> ClaimResolver::WhyUnreadable() const {
  if (cluster_.objects().All<ServedKind>().empty()) return std::nullopt;
  for (const std::string_view kind : {"ResourceClaim", "ResourceSlice", "DeviceClass", "DeviceTaintRule"}) {
    if (const auto* served = cluster_.objects().Find<ServedKind>(kind); served && !served->fault.empty()) {
      // Few servers have taint rules, and kube-scheduler's own role allows them only under their gate.
      if (kind != "DeviceTaintRule" || (cluster_.features().dra_device_taint_rules && !served->is_absent))
        return fmt::format("it needs dynamic resource allocation, but {}", served->fault);
    }
  }
  return std::nullopt;
}

Result<const ResourceClaim*> ClaimResolver::FindStored(const PodClass& pod, const PodResourceClaim& entry) const {
  const std::string key = ObjectKey(pod.ns, entry.claim_name);
  const auto* claim = cluster_.objects().Find<ResourceClaim>(key);
  if (!claim) return Fail("could not find ResourceClaim \"{}\"", key);
  if (claim->meta.terminating) return Fail("resourceclaim \"{}\" is being deleted", claim->meta.name);
  const std::string& uid = pod.spec->claim_owner_uid;
  const OwnerReference* owner = claim->meta.Controller();
  if (entry.source == PodResourceClaim::Source::kTemplate && !uid.empty() && (!owner || owner->uid != uid))
    return Fail("ResourceClaim {} was not created for pod {}/{} (pod is not owner)", key, pod.ns, kPodNamePlaceholder);
  return claim;
}

bool ClaimResolver::LacksClaims(const PodClass& pod) const {
  return std::ranges::any_of(pod.spec->resource_claims, [&](const PodResourceClaim& entry) {
    return entry.IsNeededToSchedule() && (entry.claim_name.empty() || !FindStored(pod, entry));
  });
}

Result<> ClaimResolver::AddClaim(const PodClass& pod, const PodResourceClaim& entry) {
  PodClaim claim;
  if (entry.claim_name.empty()) {
    const auto* source = cluster_.objects().Find<ResourceClaimTemplate>(ObjectKey(pod.ns, entry.template_name));
    if (!source) return NotCreatedYet(pod);
    STOWAGE_TRY(CheckAdminAccess(*source->spec, pod.ns, cluster_.objects()));
    claim = {.entry = entry.name, .spec = source->spec};
  } else {
    STOWAGE_ASSIGN(const ResourceClaim* stored, FindStored(pod, entry));
    if (stored->meta.IsManifest() && !stored->allocation) {
      STOWAGE_TRY(CheckAdminAccess(*stored->spec, pod.ns, cluster_.objects()));
    }
    claim = {.key = stored->meta.Key(), .spec = stored->spec};
    if (std::ranges::count(last_.claims, claim.key, &PodClaim::key) > 0) return {};
    ClaimLedger::Use use = cluster_.index<ClaimLedger>().UseOf(claim.key);
    if (use.pods >= kMostUsersOfClaim) return Fail("resourceclaim in use");
    claim.allocation = std::move(use.allocation);
    claim.is_stored = use.is_stored;
    if (const bool has_failed = use.is_stored && stored->BindingFailure();
        has_failed || (claim.allocation && claim.allocation->nodes)) {
      const NodeMask own = has_failed ? cluster_.nodes().None() : cluster_.nodes().Matching(*claim.allocation->nodes);
      last_.reached = last_.reached ? *last_.reached & own : own;
    }
  }
  if (!claim.spec->fault.empty())
    return Fail("claim {} cannot be read: {}", claim.KeyFor(pod.ns, kPodNamePlaceholder), claim.spec->fault);
  last_.claims.push_back(std::move(claim));
  return {};
}

Result<> ClaimResolver::AddVariants(const PodClass& pod) {
  struct Group {
    std::optional<NodeMask> nodes;
    std::vector<BackedResource> backed;
  };
  std::vector<Group> groups(1);
  for (const BackedResource& resource : extended_.RequestedBy(pod)) {
    const NodeMask& with_plugin = extended_.NodesWithPlugin(resource.name);
    for (Group& whole : std::exchange(groups, {})) {
      const NodeMask nodes = whole.nodes.value_or(cluster_.nodes().all());
      if (nodes.Intersects(with_plugin)) groups.push_back({nodes & with_plugin, whole.backed});
      whole.backed.push_back(resource);
      if (!nodes.IsSubsetOf(with_plugin)) groups.push_back({nodes - with_plugin, std::move(whole.backed)});
    }
  }
  for (Group& group : groups) {
    PodClaims::Variant& variant = last_.variants.emplace_back(PodClaims::Variant{std::move(group.nodes)});
    std::vector<Shared<ResourceClaimSpec>> specs;
    for (const PodClaim& claim : last_.claims) {
      if (!claim.allocation) specs.push_back(claim.spec);
    }
    if (ExtendedResourceClaim made(*pod.spec, group.backed, cluster_.features()); !made.mappings.empty()) {
      specs.emplace_back(std::move(made.spec));
      variant.extended = {.entry = "extended-resources", .spec = specs.back(), .mappings = std::move(made.mappings)};
    }
    if (specs.empty()) continue;
    variant.judged = cluster_.index<Allocator>().DemandFor(std::move(specs));
    if (const auto& obstacle = variant.judged->demand.obstacle) return Fail("{}", *obstacle);
  }
  return {};
}

const PodClaims& ClaimResolver::Resolve(const PodClass& pod) {
  ClaimLedger& ledger = cluster_.index<ClaimLedger>();
  ledger.CatchUp();
  // A node's allocatable is only in the cluster's own log.
  const std::pair wanted(pod.serial,
                         ledger.revision() + cluster_.objects().revision() + cluster_.changes().position() + 1);
  if (std::exchange(last_for_, wanted) == wanted && cluster_.fast_paths().caches) return last_;

  last_.obstacle.reset();
  last_.claims.clear();
  last_.variants.clear();
  last_.reached.reset();
  Result<> resolved;
  if (std::optional<std::string> why = WhyUnreadable()) resolved = Fail(Error{std::move(*why)});
  for (const PodResourceClaim& entry : pod.spec->resource_claims) {
    if (resolved && entry.IsNeededToSchedule()) resolved = AddClaim(pod, entry);
  }
  if (resolved) resolved = AddVariants(pod);
  if (!resolved) last_ = {.obstacle = resolved.error().message};
  return last_;
}

}  // namespace stowage::dra
