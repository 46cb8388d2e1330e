#include "dra/plugin/dynamic_resources.h"

#include <algorithm>

#include "base/text.h"
#include "dra/kinds.h"
#include "dra/plugin/claim_writer.h"
#include "dra/shortfall.h"
#include "framework/framework.h"

namespace stowage {
namespace {

constexpr std::string_view kCannotAllocate = "cannot allocate all claims";
constexpr std::string_view kNotAvailable = "resourceclaim not available on the node";

constexpr std::string_view kPodClaimNameAnnotation = "resource.kubernetes.io/pod-claim-name";

bool IsMadeForPod(const ResourceClaim& claim) {
  const Labels& annotations = claim.meta.annotations;
  return claim.meta.HasOwnerOfKind("Pod") &&
         (annotations.Has(kPodClaimNameAnnotation) || annotations.Has(dra::kExtendedResourceClaimAnnotation));
}

// A claim of a pod's own wakes that pod whatever the change. This is for the others.
bool ClaimMayHelp(const Object* before_object, const Object* after_object) {
  const auto* before = before_object ? before_object->As<ResourceClaim>() : nullptr;
  const auto* after = after_object ? after_object->As<ResourceClaim>() : nullptr;
  if (before && (!after || !after->allocation)) {
    // A finalizer is taken off to settle a write in doubt, whose devices are then free.
    return before->allocation || before->finalizers.size() > (after ? after->finalizers.size() : 0);
  }
  if (!after || IsMadeForPod(*after)) return false;
  return !before || !before->allocation != !after->allocation ||
         after->reserved_for.size() < before->reserved_for.size() ||
         before->conditions.size() != after->conditions.size();
}

// A live pod has its claims made by the controller, so templates serve only what-ifs.
bool NeverHelps(const Object* /*before*/, const Object* /*after*/) { return false; }

}  // namespace

PluginInputs DynamicResources::Inputs() {
  // Any change to a slice may help: even one that goes can leave its pool complete, or valid.
  return {.watches = {{.kind = &dra::kResourceClaimKind,
                       .optional = true,
                       .may_help = ClaimMayHelp,
                       .wakes_owner = true,
                       .reports_version = true},
                      {.kind = &dra::kResourceSliceKind, .optional = true, .reports_version = true},
                      {.kind = &dra::kDeviceClassKind, .optional = true, .reports_version = true},
                      {.kind = &dra::kDeviceTaintRuleKind, .optional = true, .reports_version = true},
                      {.kind = &dra::kResourceClaimTemplateKind, .optional = true, .may_help = NeverHelps}},
          .annotations = {{.key = dra::kExtendedResourceClaimAnnotation}, {.key = kPodClaimNameAnnotation}}};
}

DynamicResources::DynamicResources(const PluginContext& context)
    : cluster_(context.cluster),
      resolver_(cluster_.index<dra::ClaimResolver>()),
      preempts_(context.args["preemptForDevices"].Bool()),
      order_(context.args["packDevices"].Bool() ? dra::Allocator::Order::kPacking : dra::Allocator::Order::kUpstream),
      binding_timeout_(context.args["bindingTimeout"].AsDuration().value_or(std::chrono::minutes(10))) {
  context.args["filterTimeout"].AsDuration();  // The search is bounded by its work, so that answers can be repeated.
  if (binding_timeout_ < std::chrono::seconds(1)) context.args["bindingTimeout"].Reject("must be at least 1s");
  // Only a version that the user named is sure to be the one that the config was written for.
  const Features& features = context.features;
  for (const auto& [key, exists] : {std::pair("filterTimeout", features.config_has_dynamic_resources_filter_timeout),
                                    {"bindingTimeout", features.config_has_dynamic_resources_binding_timeout}}) {
    if (context.args[key] && !exists && features.version_source == VersionSource::kUser)
      context.args[key].Reject("is not in Kubernetes {}; remove it, or name a later version",
                               features.version.ToString());
  }
}

std::optional<std::string> DynamicResources::PreEnqueue(const PodClass& pod) {
  for (const PodResourceClaim& entry : pod.spec->resource_claims) {
    if (entry.claim_name.empty() && entry.template_name.empty())
      return "one of its resource claims names neither a claim nor a template; if this is an old snapshot, take a new "
             "one";
  }
  return std::nullopt;
}

bool DynamicResources::AwaitsObjects(const PodClass& pod) {
  // Where the claims cannot be read, PreFilter says so.
  return !pod.spec->resource_claims.empty() && !resolver_.WhyUnreadable() && resolver_.LacksClaims(pod);
}

std::optional<std::string> DynamicResources::PreFilter(const PodClass& pod, FeasibleNodes& /*feasible*/) {
  return resolver_.IsConcerned(pod) ? resolver_.Resolve(pod).obstacle : std::nullopt;
}

void DynamicResources::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  if (!resolver_.IsConcerned(pod)) return;
  const dra::PodClaims& claims = resolver_.Resolve(pod);
  if (claims.obstacle) return feasible.RejectAll({*claims.obstacle});
  for (const dra::PodClaims::Variant& variant : claims.variants) {
    if (variant.judged) FilterVariant(pod, claims, variant, feasible);
  }
  if (claims.reached) feasible.Restrict(*claims.reached, {kNotAvailable});
  RejectNodesAwaitedByNominees(feasible);
}

void DynamicResources::FilterVariant(const PodClass& pod, const dra::PodClaims& claims,
                                     const dra::PodClaims::Variant& variant, FeasibleNodes& feasible) {
  judged_ = feasible.nodes();
  if (variant.nodes) judged_ &= *variant.nodes;
  const dra::Verdicts& verdicts = allocator().Judge(*variant.judged, judged_);
  judged_ -= verdicts.fitting;
  if (!feasible.records_reasons() && !judged_.Intersects(verdicts.faulty)) return feasible.Reject(judged_, {});

  const std::vector<std::string> names = claims.NamesIn(variant, pod.ns, kPodNamePlaceholder);
  for (const NodeId node : judged_& verdicts.faulty) {
    if (!feasible.records_reasons()) return feasible.FailOn(node, {});
    const dra::Fault fault = allocator().FaultOn(variant.judged->demand, node);
    feasible.FailOn(node, fault.claim ? "claim " + names[*fault.claim] + fault.text : fault.text);
  }
  const ResolvableBy freeing = preempts_ ? ResolvableBy::kPodRemoval : ResolvableBy::kPodRemovalWithoutPreemption;
  feasible.Reject(judged_ & verdicts.given_up,
                  {"timed out trying to allocate devices", ResolvableBy::kPodRemovalWithoutPreemption});
  judged_ &= feasible.nodes();
  const dra::Verdicts& if_free = allocator().Judge(*variant.judged, judged_, dra::Holds::kIgnored);
  feasible.Reject(judged_ & (if_free.fitting | if_free.faulty | if_free.given_up), {kCannotAllocate, freeing});
  feasible.Reject(judged_, {kCannotAllocate});
}

// A nominee whose victims have not all gone has no devices yet, and those that come free meanwhile are meant for it.
// The scheduler places such a pod only while it judges one of no higher priority.
// A nominee that no server has stored keeps room for a gang, which awaits devices whether or not it may preempt.
void DynamicResources::RejectNodesAwaitedByNominees(FeasibleNodes& feasible) const {
  for (const PodId nominee : cluster_.nominees()) {
    const std::optional<NodeId> node = cluster_.NodeOf(nominee);
    if (node && !cluster_.AllocationOf(nominee) && cluster_.ClassOf(nominee).spec->HasResourceClaims() &&
        (preempts_ || cluster_.pod(nominee).meta.IsManifest()))
      feasible.Reject(*node, {kCannotAllocate, ResolvableBy::kPodRemovalWithoutPreemption});
  }
}

PlacementScope DynamicResources::PlacementScopeOf(const PodClass& pod) {
  if (!resolver_.IsConcerned(pod)) return PlacementScope::kNone;
  const dra::PodClaims& claims = resolver_.Resolve(pod);
  const auto is_named = [](const dra::PodClaim& claim) { return !claim.key.empty(); };
  const auto spans_nodes = [&](const auto& variant) {
    return variant.judged && allocator().SpansNodes(*variant.judged);
  };
  return std::ranges::any_of(claims.claims, is_named) || std::ranges::any_of(claims.variants, spans_nodes)
             ? PlacementScope::kAnyNode
             : PlacementScope::kOwnNode;
}

std::shared_ptr<void> DynamicResources::HoldAgainstPreemption(const PodClass& pod, std::span<const PodId> victims) {
  return preempts_ || !resolver_.IsConcerned(pod) ? nullptr : allocator().ledger().HoldDevicesOf(victims);
}

bool DynamicResources::AwaitsRelease(const PodClass& pod, NodeId node) {
  if (!preempts_ || !resolver_.IsConcerned(pod)) return false;
  allocator().ledger().CatchUp();
  return allocator().ledger().HasAbandonedClaim(node);
}

std::string DynamicResources::ExplainRejection(const PodClass& pod, NodeId node) {
  const dra::PodClaims& claims = resolver_.Resolve(pod);
  if (claims.obstacle) return {};
  std::vector<std::string> causes;
  const dra::PodClaims::Variant& variant = claims.VariantOn(node);
  if (variant.judged) {
    const dra::Verdicts& verdicts = allocator().Judge(*variant.judged, cluster_.nodes().Only(node));
    if (verdicts.faulty.Has(node) || verdicts.given_up.Has(node)) return {};
    std::vector<std::string> names;
    for (const dra::PodClaim& claim : claims.claims) {
      if (!claim.allocation) names.push_back(claim.key.empty() ? claim.entry : claim.key);
    }
    if (variant.extended) names.push_back(variant.extended->entry);
    if (!verdicts.fitting.Has(node))
      causes.push_back(dra::ExplainShortfall(allocator(), variant.judged->demand, names, node, cluster_.features()));
  }
  for (const dra::PodClaim& claim : claims.claims) {
    const std::string* failure =
        claim.is_stored ? cluster_.objects().Find<ResourceClaim>(claim.key)->BindingFailure() : nullptr;
    if (failure) causes.push_back(fmt::format("a device of claim {} reports {}", claim.key, *failure));
    if (!claim.allocation || !claim.allocation->nodes ||
        MatchesAny(*claim.allocation->nodes, cluster_.nodes()[node].meta))
      continue;
    const NodeSelectorTerms& terms = *claim.allocation->nodes;
    causes.push_back(fmt::format("claim {} is allocated for {}", claim.key,
                                 terms.empty() ? "no node" : "the nodes with " + terms[0].ToString()));
  }
  return Join(causes, "; ");
}

void DynamicResources::Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) {
  if (!cluster_.features().dra_scores_choices || pod.spec->resource_claims.empty()) return;
  const dra::PodClaims& claims = resolver_.Resolve(pod);
  std::vector<std::pair<NodeId, int32_t>> points;
  int32_t best = 0;
  for (const dra::PodClaims::Variant& variant : claims.variants) {
    if (!variant.judged || !variant.judged->has_choices) continue;
    const NodeMask own = variant.nodes ? nodes & *variant.nodes : nodes;
    const dra::Verdicts& verdicts = allocator().Judge(*variant.judged, own);
    for (const NodeId node : own& verdicts.fitting)
      best = std::max(best, points.emplace_back(node, verdicts.choice_points[node]).second);
  }
  for (const auto& [node, own] : points) scores.Add(node, own * kMaxScore / best);
}

void DynamicResources::Reserve(const PodClass& pod, NodeId node, Allocation& allocation) {
  if (!resolver_.IsConcerned(pod)) return;
  const dra::PodClaims& claims = resolver_.Resolve(pod);
  if (claims.obstacle) return;
  const dra::PodClaims::Variant& variant = claims.VariantOn(node);
  dra::ClaimAllocations given;
  given.claims = claims.claims;
  if (variant.extended) given.claims.push_back(*variant.extended);
  if (variant.judged) {
    auto found = allocator().Allocate(variant.judged->demand, node, order_);
    if (!found) return;
    auto next = found->begin();
    for (dra::PodClaim& claim : given.claims) {
      if (!claim.allocation) claim.allocation = std::make_shared<const DeviceAllocation>(std::move(*next++));
    }
  }
  if (!given.claims.empty()) allocation.Set(std::move(given));
}

std::optional<PreBindWork> DynamicResources::PreBind(PodId pod, NodeId /*node*/, const Allocation& allocation) {
  if (!resolver_.IsConcerned(cluster_.ClassOf(pod))) return std::nullopt;
  const auto* given = allocation.Find<dra::ClaimAllocations>();
  return cluster_.index<dra::ClaimWriter>().Bind(
      cluster_.pod(pod), given ? given->claims : std::vector<dra::PodClaim>(), binding_timeout_);
}

std::optional<Deallocation> DynamicResources::Deallocate(PodId pod, Framework& framework) {
  const PodClass& pod_class = cluster_.ClassOf(pod);
  if (!resolver_.IsConcerned(pod_class)) return std::nullopt;
  auto& writer = cluster_.index<dra::ClaimWriter>();
  const ObjectMeta& meta = cluster_.pod(pod).meta;
  if (std::vector<ObjectPatch> patches = writer.DeleteExtendedResourceClaims(meta); !patches.empty())
    return Deallocation{"deletion of ResourceClaim completed", std::move(patches)};
  if (resolver_.Resolve(pod_class).obstacle) return std::nullopt;
  if (!resolver_.Resolve(pod_class).reached) return Deallocation{"still not schedulable"};

  NodeMask unreached = cluster_.nodes().None();
  for (const Rejection& first : framework.Diagnose(pod_class, cluster_.nodes().all()).FirstRejections()) {
    if (first.plugin == kName && !first.is_error) unreached |= first.nodes;
  }
  for (const dra::PodClaim& claim : resolver_.Resolve(pod_class).claims) {
    const auto* stored = cluster_.objects().Find<ResourceClaim>(claim.key);
    if (!claim.allocation || !stored) continue;
    const std::optional<NodeSelectorTerms>& terms = claim.allocation->nodes;
    if (!stored->BindingFailure() && (!terms || unreached.IsSubsetOf(cluster_.nodes().Matching(*terms)))) continue;
    if (std::optional<ObjectPatch> patch = writer.Clear(*stored, meta))
      return Deallocation{"deallocation of ResourceClaim completed", {std::move(*patch)}};
  }
  return Deallocation{"still not schedulable"};
}

}  // namespace stowage
