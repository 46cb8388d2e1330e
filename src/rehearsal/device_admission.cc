#include "rehearsal/device_admission.h"

#include "base/text.h"
#include "controllers/resource_claims.h"
#include "dra/admin_access.h"
#include "dra/selector.h"
#include "rehearsal/device_evictions.h"

namespace stowage {
namespace {

// Keeps the first certain objection, or else the first doubt.
class DeviceObjections {
 public:
  DeviceObjections(const Release::Other& applied, const Cluster& cluster) : applied_(applied), cluster_(cluster) {}

  std::optional<RefusedObject> Find() && {
    if (auto refusal = WhyResourceClaimCannotChange(applied_.object, cluster_.objects()))
      Add(std::move(*refusal), true);
    InspectClaim<ResourceClaim>();
    InspectClaim<ResourceClaimTemplate>();
    InspectOwnSelectors<dra::DeviceClass>();
    InspectOwnSelectors<dra::DeviceTaintRule>();
    InspectTaintRule();
    return std::move(worst_);
  }

 private:
  void Add(std::string reason, bool is_certain) {
    if (!worst_ || (is_certain && !worst_->is_certain))
      worst_ = RefusedObject{applied_.kind, applied_.object.meta().Key(), std::move(reason), is_certain};
  }

  // The server has taken those that are `stored`.
  void InspectSelectors(std::string_view prefix, const std::vector<std::string>& selectors,
                        const std::vector<std::string>& stored = {}) {
    for (size_t i = 0; i < selectors.size(); ++i) {
      if (Contains(stored, selectors[i])) continue;
      if (const auto objection = dra::ValidateSelector(selectors[i], cluster_.features().dra_consumable_capacity))
        Add(fmt::format("{}selector #{}: {}", prefix, i, objection->message), objection->is_certain);
    }
  }

  template <class T>
  void InspectOwnSelectors() {
    const T* applied = applied_.object.As<T>();
    if (!applied) return;
    const T* stored = cluster_.objects().Find<T>(applied->meta.Key());
    InspectSelectors("", applied->selectors, stored ? stored->selectors : std::vector<std::string>());
  }

  template <class T>
  void InspectClaim() {
    const T* claim = applied_.object.As<T>();
    const ObjectStore& objects = cluster_.objects();
    if (!claim || objects.Find<T>(claim->meta.Key())) return;
    for (const DeviceRequest& request : claim->spec->requests) {
      for (const DeviceChoice& choice : request.choices)
        InspectSelectors("request " + choice.name + ", ", choice.selectors);
    }
    const std::string& ns = claim->meta.ns;
    if (const Result<> allowed = dra::CheckAdminAccess(*claim->spec, ns, objects); !allowed)
      Add(allowed.error().message, true);
    if (dra::AsksForAdminAccess(*claim->spec) && !objects.Find<Namespace>(ns)) {
      Add(fmt::format("adminAccess needs the label {}=true on namespace {}, which is not in the input",
                      dra::kAdminAccessLabel, ns),
          false);
    }
  }

  void InspectTaintRule() {
    const auto* rule = applied_.object.As<dra::DeviceTaintRule>();
    if (!rule) return;
    const std::set<std::string> pods = PodsThatRuleMayEvict(*rule, cluster_);
    if (pods.empty()) return;
    Add(fmt::format("its NoExecute taint may evict {}{}, and what follows from that is not played", *pods.begin(),
                    pods.size() > 1 ? " and " + Counted(pods.size() - 1, "other pod") : ""),
        false);
  }

  const Release::Other& applied_;
  const Cluster& cluster_;
  std::optional<RefusedObject> worst_;
};

}  // namespace

std::optional<RefusedObject> JudgeDeviceObject(const Release::Other& applied, const Cluster& cluster) {
  return DeviceObjections(applied, cluster).Find();
}

}  // namespace stowage
