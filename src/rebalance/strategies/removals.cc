// The strategies that remove a pod for a fault of its own: it has failed, keeps restarting or is too old.

#include <algorithm>

#include "base/text.h"
#include "rebalance/policy/pod_traits.h"
#include "rebalance/strategies/pod_by_pod.h"
#include "rebalance/strategies/table.h"

namespace stowage {
namespace {

// Which pods, and which of their containers, a removal looks at.
struct RemovalArgs {
  PodScope scope;
  bool with_init = false;
  bool with_ephemeral = false;
  int64_t limit = 0;                // Restarts, or seconds of life.
  std::vector<std::string> states;  // Phases and reasons. Empty for any.
  std::vector<int32_t> exit_codes;
  std::vector<std::string> included_kinds;
  std::vector<std::string> excluded_kinds;

  bool Minds(const ContainerStatus& container) const {
    using enum ContainerStatus::Role;
    return container.role == kRegular || (container.role == kInit ? with_init : with_ephemeral);
  }

  bool Selects(const Pod& pod) const {
    const auto any_container = [&](auto test) {
      return std::ranges::any_of(pod.status.containers,
                                 [&](const ContainerStatus& each) { return Minds(each) && test(each); });
    };
    const auto is_in_state = [&](const ContainerStatus& each) {
      return Contains(states, each.waiting_reason) || Contains(states, each.terminated_reason);
    };
    const auto exited_so = [&](const ContainerStatus& each) {
      return each.exit_code && Contains(exit_codes, *each.exit_code);
    };
    const auto owns = [&](const std::string& kind) { return pod.meta.HasOwnerOfKind(kind); };
    return (states.empty() || Contains(states, NameOf(pod.status.phase)) || Contains(states, pod.status.reason) ||
            any_container(is_in_state)) &&
           (exit_codes.empty() || any_container(exited_so)) && std::ranges::none_of(excluded_kinds, owns) &&
           (included_kinds.empty() || std::ranges::any_of(included_kinds, owns));
  }
};

class Removal : public PodByPod {
 public:
  Removal(const Mandate& mandate, const RemovalArgs& args)
      : PodByPod(mandate, args.scope, Purpose::kRemoves), args_(args) {}

 protected:
  const RemovalArgs& args() const { return args_; }
  // A manifest has yet to be created.
  int64_t AgeOf(PodId pod) const {
    const Time now = draft().options().now;
    return (now - cluster().pod(pod).meta.created.value_or(now)).count();
  }

 private:
  const RemovalArgs& args_;
};

class TooManyRestarts final : public Removal {
 public:
  using Removal::Removal;

 private:
  int64_t RestartsOf(PodId pod) const {
    int64_t restarts = 0;
    for (const ContainerStatus& each : cluster().pod(pod).status.containers)
      restarts += args().Minds(each) ? each.restarts : 0;
    return restarts;
  }

  std::optional<std::string> Charge(PodId pod) override {
    if (RestartsOf(pod) < args().limit || !args().Selects(cluster().pod(pod))) return std::nullopt;
    return fmt::format("has restarted {} times", RestartsOf(pod));
  }

  void Prioritize(std::vector<PodId>& pods) override {
    std::ranges::stable_sort(pods, {}, [&](PodId pod) { return std::pair(HomeOf(pod), -RestartsOf(pod)); });
  }
};

class FailedPods final : public Removal {
 public:
  using Removal::Removal;

 private:
  std::optional<std::string> Charge(PodId id) override {
    const Pod& pod = cluster().pod(id);
    if (pod.status.phase != Phase::kFailed || AgeOf(id) < args().limit || !args().Selects(pod)) return std::nullopt;
    return pod.status.reason.empty() ? "has failed" : "has failed: " + pod.status.reason;
  }
};

class PodLifeTime final : public Removal {
 public:
  using Removal::Removal;

 private:
  static std::string RoughAge(int64_t seconds) {
    constexpr std::pair<int64_t, char> kUnits[] = {{86400, 'd'}, {3600, 'h'}, {60, 'm'}};
    for (const auto& [length, unit] : kUnits) {
      if (seconds >= 2 * length) return fmt::format("{}{}", seconds / length, unit);
    }
    return fmt::format("{}s", seconds);
  }

  std::optional<std::string> Charge(PodId pod) override {
    if (AgeOf(pod) <= args().limit || !args().Selects(cluster().pod(pod))) return std::nullopt;
    return fmt::format("is {} old, over the limit of {}", RoughAge(AgeOf(pod)), RoughAge(args().limit));
  }

  void Prioritize(std::vector<PodId>& pods) override {
    std::ranges::stable_sort(pods, std::greater(), [&](PodId pod) { return AgeOf(pod); });
  }
};

RemovalArgs DecodeRemoval(Field args) {
  return {.scope = DecodePodScope(args), .with_init = args["includingInitContainers"].Bool()};
}

std::vector<int32_t> DecodeExitCodes(Field list) {
  return DecodeEach(list, [](Field code) { return code.Required().Int32().value_or(0); });
}

}  // namespace

std::vector<StrategyFactory> DecodeTooManyRestarts(Field args, MetricsSources& /*metrics*/) {
  RemovalArgs decoded = DecodeRemoval(args);
  decoded.limit = args["podRestartThreshold"].Required().Int32(1).value_or(1);
  decoded.states = DecodeNames(args["states"], {"Running", "CrashLoopBackOff"});
  return {FactoryOf<TooManyRestarts>(std::move(decoded))};
}

std::vector<StrategyFactory> DecodeFailedPods(Field args, MetricsSources& /*metrics*/) {
  RemovalArgs decoded = DecodeRemoval(args);
  decoded.limit = args["minPodLifetimeSeconds"].Int(0).value_or(3600);
  decoded.states = DecodeEach(args["reasons"], [](Field reason) { return reason.Required().String(); });
  decoded.exit_codes = DecodeExitCodes(args["exitCodes"]);
  decoded.excluded_kinds = args["excludeOwnerKinds"].Strings();
  return {FactoryOf<FailedPods>(std::move(decoded))};
}

std::vector<StrategyFactory> DecodePodLifeTime(Field args, MetricsSources& /*metrics*/) {
  RemovalArgs decoded = DecodeRemoval(args);
  decoded.with_ephemeral = args["includingEphemeralContainers"].Bool();
  decoded.limit = args["maxPodLifeTimeSeconds"].Required().Int(0).value_or(0);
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
                                                "OOMKilled"});
  decoded.exit_codes = DecodeExitCodes(args["exitCodes"]);
  decoded.included_kinds = args["ownerKinds"]["include"].Strings();
  decoded.excluded_kinds = args["ownerKinds"]["exclude"].Strings();
  if (args["conditions"]) args["conditions"].Reject("is not supported; select pods by states or exitCodes");
  return {FactoryOf<PodLifeTime>(std::move(decoded))};
}

}  // namespace stowage
