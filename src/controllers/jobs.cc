#include "controllers/jobs.h"

#include <algorithm>

#include "base/text.h"

namespace stowage {

int32_t PodsWantedBy(const JobDetails& job) {
  if (job.suspended || job.is_complete || job.has_failed) return 0;
  // Without a number of completions, one success means that the work has run out.
  if (!job.completions) return job.succeeded_pods > 0 ? 0 : job.parallelism;
  return std::clamp(*job.completions - job.succeeded_pods, 0, job.parallelism);
}

std::optional<JobFailure> FailureByEviction(const Workload& job, const Pod& pod, int32_t earlier) {
  using OnEviction = JobDetails::OnEviction;
  const JobDetails& rules = job.job;
  if (rules.on_eviction == OnEviction::kIgnore) return std::nullopt;
  const auto fails_job = [&](const std::string& why) {
    return JobFailure{false, fmt::format("an eviction fails Job {}: {}", job.meta.Key(), why)};
  };
  if (rules.on_eviction == OnEviction::kFailJob) return fails_job("its podFailurePolicy says FailJob");
  if (const int64_t failures = int64_t{rules.failed_pods} + earlier + 1; failures > rules.backoff_limit)
    return fails_job(fmt::format("it is failure {}, and the backoffLimit is {}", failures, rules.backoff_limit));

  std::string why;
  const int64_t retries = ParseInteger(pod.meta.annotations.Value(kIndexFailuresAnnotation)).value_or(0);
  if (rules.backoff_limit_per_index && retries >= *rules.backoff_limit_per_index)
    why = fmt::format("the backoffLimitPerIndex of {} is used up", *rules.backoff_limit_per_index);
  if (rules.on_eviction == OnEviction::kFailIndex) why = "its podFailurePolicy says FailIndex";
  if (why.empty()) return std::nullopt;
  if (rules.max_failed_indexes && earlier >= *rules.max_failed_indexes)
    return fails_job(fmt::format("{}, and maxFailedIndexes is {}", why, *rules.max_failed_indexes));
  return JobFailure{true, fmt::format("an eviction fails an index of Job {}: {}", job.meta.Key(), why)};
}

}  // namespace stowage
