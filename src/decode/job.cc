#include <algorithm>
#include <limits>

#include "base/text.h"
#include "decode/common.h"
#include "decode/kinds.h"

namespace stowage {
namespace {

using OnEviction = JobDetails::OnEviction;

// An evicted pod has the DisruptionTarget condition, and its containers end by SIGTERM or SIGKILL.
bool MatchesEviction(Field rule, OnEviction action) {
  constexpr int32_t kEndedBySignal[] = {137, 143};
  bool matches = false;
  for (const Field condition : rule["onPodConditions"].Items()) {
    const bool is_true = condition["status"].Text("True") == "True";
    if (condition["type"].Text() == "DisruptionTarget" && is_true) matches = true;
  }
  const Field exit_codes = rule["onExitCodes"];
  if (!exit_codes) return matches;
  const bool is_in = exit_codes["operator"].OneOf({"In", "NotIn"}) != 1U;
  const auto values = DecodeEach(exit_codes["values"], [](Field code) { return code.Int32().value_or(0); });
  const auto covers = [&](int32_t code) { return Contains(values, code) == is_in; };
  // Which signal it takes is not known, so a rule excuses the pod only if it covers both.
  const bool excuses = action == OnEviction::kIgnore || action == OnEviction::kCount;
  return excuses ? std::ranges::all_of(kEndedBySignal, covers) : std::ranges::any_of(kEndedBySignal, covers);
}

OnEviction DecodeFailurePolicy(Field policy) {
  std::optional<OnEviction> first;
  for (const Field rule : policy["rules"].Items()) {
    const auto action = static_cast<OnEviction>(
        rule["action"].Required().OneOf({"FailJob", "FailIndex", "Ignore", "Count"}).value_or(0));
    if (MatchesEviction(rule, action) && !first) first = action;
  }
  return first.value_or(OnEviction::kCount);
}

}  // namespace

JobDetails DecodeJobDetails(Field spec, Field status) {
  constexpr int32_t kDefaultBackoffLimit = 6;
  const Field policy = spec["podFailurePolicy"];
  JobDetails job{.parallelism = spec["parallelism"].Int32(0).value_or(1),
                 .completions = spec["completions"].Int32(0),
                 .backoff_limit_per_index = spec["backoffLimitPerIndex"].Int32(0),
                 .max_failed_indexes = spec["maxFailedIndexes"].Int32(0),
                 .on_eviction = DecodeFailurePolicy(policy),
                 .replaces_only_failed = spec["podReplacementPolicy"].OneOf({"TerminatingOrFailed", "Failed"}) == 1U ||
                                         static_cast<bool>(policy),
                 .suspended = spec["suspend"].Bool(),
                 .failed_pods = status["failed"].Int32(0).value_or(0),
                 .succeeded_pods = status["succeeded"].Int32(0).value_or(0)};
  job.backoff_limit = spec["backoffLimit"].Int32(0).value_or(
      job.backoff_limit_per_index ? std::numeric_limits<int32_t>::max() : kDefaultBackoffLimit);
  for (const Field condition : status["conditions"].Items()) {
    const std::string_view type = condition["type"].Text();
    if (!DecodeConditionStatus(condition)) continue;
    job.is_complete = job.is_complete || type == "Complete" || type == "SuccessCriteriaMet";
    job.has_failed = job.has_failed || type == "Failed" || type == "FailureTarget";
  }
  return job;
}

}  // namespace stowage
