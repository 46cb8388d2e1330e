#include "rebalance/policy/removal_args.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "rebalance/policy/pod_traits.h"

namespace stowage {
namespace {

bool MindsContainer(const RemovalArgs& args, const ContainerStatus& container) {
  using enum ContainerStatus::Role;
  return container.role == kRegular || (container.role == kInit ? args.with_init : args.with_ephemeral);
}

bool IsSelected(const RemovalArgs& args, const Pod& pod) {
  const auto any_container = [&](auto test) {
    return std::ranges::any_of(pod.status.containers,
                               [&](const ContainerStatus& each) { return MindsContainer(args, each) && test(each); });
  };
  const auto is_in_state = [&](const ContainerStatus& each) {
    return Contains(args.states, each.waiting_reason) || Contains(args.states, each.terminated_reason);
  };
  const auto exited_so = [&](const ContainerStatus& each) {
    return each.exit_code && Contains(args.exit_codes, *each.exit_code);
  };
  const auto owns = [&](const std::string& kind) { return pod.meta.HasOwnerOfKind(kind); };
  return (args.states.empty() || Contains(args.states, NameOf(pod.status.phase)) ||
          Contains(args.states, pod.status.reason) || any_container(is_in_state)) &&
         (args.exit_codes.empty() || any_container(exited_so)) && std::ranges::none_of(args.excluded_kinds, owns) &&
         (args.included_kinds.empty() || std::ranges::any_of(args.included_kinds, owns));
}

int64_t RestartsOf(const RemovalArgs& args, const Pod& pod) {
  int64_t restarts = 0;
  for (const ContainerStatus& each : pod.status.containers) restarts += MindsContainer(args, each) ? each.restarts : 0;
  return restarts;
}

// In seconds. A manifest has yet to be created.
int64_t AgeOf(const Pod& pod, Time now) { return (now - pod.meta.created.value_or(now)).count(); }

std::string RoughAge(int64_t seconds) {
  constexpr std::pair<int64_t, char> kUnits[] = {{86400, 'd'}, {3600, 'h'}, {60, 'm'}};
  for (const auto& [length, unit] : kUnits) {
    if (seconds >= 2 * length) return fmt::format("{}{}", seconds / length, unit);
  }
  return fmt::format("{}s", seconds);
}

RemovalArgs DecodeRemoval(RemovalArgs::Fault fault, Field args) {
  return {.fault = fault, .scope = DecodePodScope(args), .with_init = args["includingInitContainers"].Bool()};
}

std::vector<int32_t> DecodeExitCodes(Field list) {
  return DecodeEach(list, [](Field code) { return code.Required().Int32().value_or(0); });
}

ConditionFilter DecodeConditionFilter(Field field) {
  ConditionFilter filter{field["type"].String(), field["status"].String(), field["reason"].String(),
                         field["minTimeSinceLastTransitionSeconds"].Int(0)};
  if (filter.type.empty() && filter.status.empty() && filter.reason.empty() && !filter.least_age)
    field.Reject("would match any condition; give type, status, reason or minTimeSinceLastTransitionSeconds");
  return filter;
}

bool MeetsConditions(const RemovalArgs& args, const Pod& pod, Time now) {
  return args.conditions.empty() || std::ranges::any_of(args.conditions, [&](const ConditionFilter& filter) {
           return std::ranges::any_of(pod.status.conditions,
                                      [&](const PodCondition& each) { return filter.Matches(each, now); });
         });
}

}  // namespace

bool ConditionFilter::Matches(const PodCondition& condition, Time now) const {
  return (type.empty() || type == condition.type) && (status.empty() || status == condition.status) &&
         (reason.empty() || reason == condition.reason) &&
         (!least_age || (condition.since && (now - *condition.since).count() >= *least_age));
}

std::optional<std::string> RemovalArgs::EvictionReason(const Pod& pod, Time now) const {
  const int64_t age = AgeOf(pod, now);
  switch (fault) {
    case Fault::kRestarts:
      if (RestartsOf(*this, pod) < limit || !IsSelected(*this, pod)) return std::nullopt;
      return fmt::format("has restarted {} times", RestartsOf(*this, pod));
    case Fault::kFailure:
      if (pod.status.phase != Phase::kFailed || age < limit || !IsSelected(*this, pod)) return std::nullopt;
      return pod.status.reason.empty() ? "has failed" : "has failed: " + pod.status.reason;
    case Fault::kAge: break;
  }
  if ((limit && age <= *limit) || !IsSelected(*this, pod) || !MeetsConditions(*this, pod, now)) return std::nullopt;
  if (!limit) return "is in a state that the policy names";
  return fmt::format("is {} old, over the limit of {}", RoughAge(age), RoughAge(*limit));
}

void RemovalArgs::Prioritize(const Cluster& cluster, Time now, std::vector<PodId>& pods) const {
  if (fault == Fault::kRestarts) {
    std::ranges::stable_sort(pods, {}, [&](PodId id) {
      return std::pair(std::string_view(cluster.pod(id).node_name), -RestartsOf(*this, cluster.pod(id)));
    });
  } else if (fault == Fault::kAge) {
    std::ranges::stable_sort(pods, std::greater(), [&](PodId id) { return AgeOf(cluster.pod(id), now); });
  }
}

RemovalArgs DecodeTooManyRestarts(Field args) {
  RemovalArgs decoded = DecodeRemoval(RemovalArgs::Fault::kRestarts, args);
  decoded.limit = args["podRestartThreshold"].Required().Int32(1).value_or(1);
  decoded.states = DecodeNames(args["states"], {"Running", "CrashLoopBackOff"});
  return decoded;
}

RemovalArgs DecodeFailedPods(Field args) {
  RemovalArgs decoded = DecodeRemoval(RemovalArgs::Fault::kFailure, args);
  decoded.limit = args["minPodLifetimeSeconds"].Int(0).value_or(3600);
  decoded.states = DecodeEach(args["reasons"], [](Field reason) { return reason.Required().String(); });
  decoded.exit_codes = DecodeExitCodes(args["exitCodes"]);
  decoded.excluded_kinds = args["excludeOwnerKinds"].Strings();
  return decoded;
}

RemovalArgs DecodePodLifeTime(Field args) {
  RemovalArgs decoded = DecodeRemoval(RemovalArgs::Fault::kAge, args);
  decoded.with_ephemeral = args["includingEphemeralContainers"].Bool();
  decoded.limit = args["maxPodLifeTimeSeconds"].Int(0);
  decoded.states = DecodeNames(args["states"], {"Pending",
                                                "Running",
                                                "Succeeded",
                                                "Failed",
                                                "Unknown",
                                                "NodeAffinity",
                                                "NodeLost",
                                                "Shutdown",
                                                "UnexpectedAdmissionError",
                                                "PodInitializing",
                                                "ContainerCreating",
                                                "ImagePullBackOff",
                                                "ErrImagePull",
                                                "InvalidImageName",
                                                "CrashLoopBackOff",
                                                "CreateContainerError",
                                                "CreateContainerConfigError",
                                                "Completed",
                                                "Error",
                                                "OOMKilled",
                                                "DeadlineExceeded",
                                                "Evicted",
                                                "ContainerCannotRun",
                                                "StartError"});
  decoded.exit_codes = DecodeExitCodes(args["exitCodes"]);
  decoded.included_kinds = args["ownerKinds"]["include"].Strings();
  decoded.excluded_kinds = args["ownerKinds"]["exclude"].Strings();
  decoded.conditions = DecodeEach(args["conditions"], DecodeConditionFilter);
  if (!decoded.limit && decoded.states.empty() && decoded.conditions.empty() && decoded.exit_codes.empty())
    args["maxPodLifeTimeSeconds"].Reject("is missing; give it, or states, conditions or exitCodes");
  return decoded;
}

}  // namespace stowage
