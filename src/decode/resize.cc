#include "decode/resize.h"

#include "decode/common.h"

namespace stowage {
namespace {

// What the kubelet reports of a container, or of a whole pod.
struct ReportedRequests {
  std::optional<ResourceList> allocated;
  std::optional<ResourceList> in_force;
  bool has_resources = false;

  static ReportedRequests In(Field status) {
    const auto decode = [](Field list) { return list ? std::optional(DecodeResources(list)) : std::nullopt; };
    const Field resources = status["resources"];
    return {decode(status["allocatedResources"]), decode(resources["requests"]), static_cast<bool>(resources)};
  }

  bool DifferFrom(const ResourceList& asked) const {
    return (allocated && *allocated != asked) || (in_force && *in_force != asked);
  }

  // Nothing where that is just what it asks for.
  std::optional<ResourceList> Held(const ResourceList& asked, bool infeasible) const {
    if (!has_resources || (!infeasible && !DifferFrom(asked))) return std::nullopt;
    ResourceList held = infeasible ? ResourceList() : asked;
    if (allocated) held.RaiseTo(*allocated);
    if (in_force) held.RaiseTo(*in_force);
    return held != asked ? std::optional(std::move(held)) : std::nullopt;
  }
};

ReportedRequests ReportedFor(const Container& container, Field statuses) {
  for (const Field status : statuses.Items()) {
    if (status["name"].Text() == container.name) return ReportedRequests::In(status);
  }
  return {};
}

// Calls visit(container, what is reported of it), init containers first.
template <class Visit>
void ForEachReport(Field status, PodSpec& spec, Visit visit) {
  for (Container& each : spec.init_containers) visit(each, ReportedFor(each, status["initContainerStatuses"]));
  for (Container& each : spec.containers) visit(each, ReportedFor(each, status["containerStatuses"]));
}

std::vector<std::vector<ResourceList>> DecodeStages(Field status, bool infeasible, PodSpec& spec) {
  std::vector<ResourceList> asked;
  std::vector<ResourceList> allocated;
  std::vector<ResourceList> in_force;
  ForEachReport(status, spec, [&](const Container& container, const ReportedRequests& reported) {
    asked.push_back(infeasible ? ResourceList() : container.requests);
    allocated.push_back(reported.allocated.value_or(asked.back()));
    in_force.push_back(reported.in_force.value_or(allocated.back()));
  });
  if (infeasible) return {allocated, in_force};
  return {asked, allocated, in_force};
}

}  // namespace

void DecodeResize(Field status, bool infeasible, PodSpec& spec) {
  bool differs = infeasible;
  ForEachReport(status, spec, [&](Container& container, const ReportedRequests& reported) {
    container.resizing = reported.Held(container.requests, infeasible);
    differs = differs || reported.DifferFrom(container.requests);
  });
  Resize resize;
  if (differs) resize.stages = DecodeStages(status, infeasible, spec);
  if (!spec.pod_requests.empty()) {
    if (const std::optional<ResourceList> held = ReportedRequests::In(status).Held(spec.pod_requests, infeasible)) {
      // The status also sums up the containers' other resources.
      resize.pod_requests = spec.pod_requests;
      for (const auto& [name, quantity] : spec.pod_requests)
        (*resize.pod_requests)[name] = held->Find(name).value_or(Quantity());
      if (resize.pod_requests == spec.pod_requests) resize.pod_requests.reset();
    }
  }
  if (resize != Resize()) spec.resize = std::move(resize);
}

}  // namespace stowage
