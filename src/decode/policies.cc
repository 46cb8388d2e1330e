// The kinds that say what pods get, and what they may do.

#include <algorithm>

#include "base/text.h"
#include "decode/common.h"
#include "decode/kinds.h"

namespace stowage {
namespace {

Requirement DecodeQuotaScope(Field expression) {
  const auto op = expression["operator"].Required().OneOf({"In", "NotIn", "Exists", "DoesNotExist"});
  return {.key = expression["scopeName"].Required().String(),
          .op = static_cast<Requirement::Operator>(op.value_or(0)),
          .values = expression["values"].Strings()};
}

}  // namespace

std::optional<CountOrPercent> DecodeCountOrPercent(Field field, int32_t most_percent) {
  const std::string_view text = field.Text();
  if (text.empty()) return std::nullopt;
  if (!text.ends_with('%')) return CountOrPercent{.value = field.Int32(0).value_or(0)};
  const int64_t percent = ParseInteger(text.substr(0, text.size() - 1)).value_or(-1);
  if (percent < 0 || percent > most_percent)
    field.Reject("\"{}\" is not a whole percentage from 0% to {}%", text, most_percent);
  return CountOrPercent{.value = static_cast<int32_t>(percent), .percent = true};
}

Object DecodeNamespace(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  Namespace decoded{std::move(meta)};
  // OpenShift's, and that of the PodNodeSelector admission plugin.
  for (const std::string_view key : {"openshift.io/node-selector", "scheduler.alpha.kubernetes.io/node-selector"}) {
    for (const std::string_view pair : Split(object["metadata"]["annotations"][key].Text(), ",")) {
      const size_t equals = pair.find('=');
      if (equals == std::string_view::npos) continue;
      decoded.node_selector = decoded.node_selector.With(Trim(pair.substr(0, equals)), Trim(pair.substr(equals + 1)));
    }
  }
  return decoded;
}

Object DecodeService(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  return Service{std::move(meta), DecodeLabels(object["spec"]["selector"])};
}

Object DecodeDisruptionBudget(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  const Field spec = object["spec"];
  PodDisruptionBudget budget{.meta = std::move(meta),
                             .selector = DecodeSelector(spec["selector"]),
                             .min_available = DecodeCountOrPercent(spec["minAvailable"]),
                             .max_unavailable = DecodeCountOrPercent(spec["maxUnavailable"]),
                             .disruptions_allowed = object["status"]["disruptionsAllowed"].Int32()};
  // `kubectl create --dry-run` writes a status of zeros, which no controller has seen.
  if (budget.meta.IsManifest() && object["status"]["expectedPods"].Int() == 0) budget.disruptions_allowed.reset();
  for (const Field pod : object["status"]["disruptedPods"].Members()) budget.disrupted_pods.emplace_back(pod.key());
  budget.always_allows_unhealthy = spec["unhealthyPodEvictionPolicy"].OneOf({"IfHealthyBudget", "AlwaysAllow"}) == 1U;
  for (const Field condition : object["status"]["conditions"].Items()) {
    if (condition["reason"].Text() == "SyncFailed") budget.sync_failed = true;
  }
  return budget;
}

Object DecodeAutoscaler(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  const Field target = object["spec"]["scaleTargetRef"];
  return Autoscaler{.meta = std::move(meta),
                    .target_kind = target["kind"].String(),
                    .target_name = target["name"].String(),
                    .max_replicas = object["spec"]["maxReplicas"].Int32(0).value_or(0)};
}

Object DecodePriorityClass(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  return PriorityClass{.meta = std::move(meta),
                       .value = object["value"].Int32().value_or(0),
                       .global_default = object["globalDefault"].Bool(),
                       .never_preempts = object["preemptionPolicy"].OneOf({"PreemptLowerPriority", "Never"}) == 1U};
}

Object DecodeRuntimeClass(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  return RuntimeClass{.meta = std::move(meta),
                      .overhead = DecodeResources(object["overhead"]["podFixed"]),
                      .node_selector = DecodeLabels(object["scheduling"]["nodeSelector"]),
                      .tolerations = DecodeTolerations(object["scheduling"]["tolerations"])};
}

Object DecodeLimitRange(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  constexpr std::string_view kTypes[] = {"Container", "Pod", "PersistentVolumeClaim"};  // OpenShift has more.
  LimitRange range{.meta = std::move(meta)};
  for (const Field limit : object["spec"]["limits"].Items()) {
    const auto* type = std::ranges::find(kTypes, limit["type"].Text());
    if (type == std::end(kTypes)) continue;
    range.bounds.push_back({.type = static_cast<LimitRange::Bounds::Type>(type - kTypes),
                            .min = DecodeQuantities(limit["min"]),
                            .max = DecodeQuantities(limit["max"]),
                            .max_ratio = DecodeQuantities(limit["maxLimitRequestRatio"])});
    if (*type != "Container") continue;
    range.default_limits = DecodeResources(limit["default"]);
    range.default_limits.FillFrom(DecodeResources(limit["max"]));
    range.default_requests = DecodeResources(limit["defaultRequest"]);
    range.default_requests.FillFrom(range.default_limits);
    range.default_requests.FillFrom(DecodeResources(limit["min"]));
  }
  return range;
}

Object DecodeResourceQuota(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  const Field spec = object["spec"];
  ResourceQuota quota{.meta = std::move(meta),
                      .hard = DecodeQuantities(spec["hard"]),
                      .scopes = DecodeEach(spec["scopeSelector"]["matchExpressions"], DecodeQuotaScope),
                      .used = DecodeQuantities(object["status"]["used"])};
  for (std::string& scope : spec["scopes"].Strings())
    quota.scopes.push_back({.key = std::move(scope), .op = Requirement::Operator::kExists});
  return quota;
}

}  // namespace stowage
