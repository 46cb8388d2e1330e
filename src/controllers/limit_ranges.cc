#include "controllers/limit_ranges.h"

#include <fmt/format.h>

namespace stowage {
namespace {

using Bounds = LimitRange::Bounds;

// Each bound is inclusive.
std::optional<std::string> WhyOutOfBounds(const Bounds& bounds, const ResourceList& requests,
                                          const ResourceList& limits) {
  const auto has = [](std::string_view name, std::string_view what, std::optional<Quantity> amount) {
    return amount ? fmt::format("has a {} {} of {}", name, what, FormatQuantity(name, *amount))
                  : fmt::format("has no {} {}", name, what);
  };
  for (const auto& [name, least] : bounds.min) {
    if (const auto request = requests.Find(name); !request || *request < least)
      return fmt::format("{}, and the min is {}", has(name, "request", request), FormatQuantity(name, least));
  }
  for (const auto& [name, most] : bounds.max) {
    if (const auto limit = limits.Find(name); !limit || *limit > most)
      return fmt::format("{}, and the max is {}", has(name, "limit", limit), FormatQuantity(name, most));
    if (const auto request = requests.Find(name); request > most)
      return fmt::format("{}, and the max is {}", has(name, "request", request), FormatQuantity(name, most));
  }
  for (const auto& [name, ratio] : bounds.max_ratio) {
    const __int128_t request = requests.Amount(name);
    const __int128_t limit = limits.Amount(name);
    if (request > 0 && limit > 0 && limit * 1000 <= request * ratio.Millis()) continue;
    return fmt::format("{} and {}, and the maxLimitRequestRatio is {}", has(name, "limit", limits.Find(name)),
                       has(name, "request", requests.Find(name)), static_cast<double>(ratio.Millis()) / 1000);
  }
  return std::nullopt;
}

std::optional<std::string> WhyPodOutOfBounds(const Bounds& bounds, const PodSpec& spec) {
  if (bounds.type == Bounds::Type::kPod) {
    PodSpec own = spec;
    own.overhead = {};
    if (const auto fault = WhyOutOfBounds(bounds, PodRequests(own), PodLimits(own))) return "the pod " + *fault;
  }
  if (bounds.type != Bounds::Type::kContainer) return std::nullopt;
  for (const auto* containers : {&spec.containers, &spec.init_containers}) {
    for (const Container& container : *containers) {
      if (const auto fault = WhyOutOfBounds(bounds, container.requests, container.limits))
        return fmt::format("container {} {}", container.name, *fault);
    }
  }
  return std::nullopt;
}

}  // namespace

void ApplyDefaults(const LimitRange& range, PodSpec& spec) {
  for (auto* containers : {&spec.containers, &spec.init_containers}) {
    for (Container& container : *containers) {
      container.requests.FillFrom(range.default_requests);
      container.limits.FillFrom(range.default_limits);
    }
  }
}

std::optional<std::string> WhyRequestExceedsLimit(const PodSpec& spec) {
  for (const auto* containers : {&spec.containers, &spec.init_containers}) {
    for (const Container& container : *containers) {
      for (const auto& [name, limit] : container.limits) {
        const std::optional<Quantity> request = container.requests.Find(name);
        if (request <= limit) continue;
        return fmt::format("container {} requests {} {}, which is above its limit of {}", container.name,
                           FormatQuantity(name, *request), name, FormatQuantity(name, limit));
      }
    }
  }
  return std::nullopt;
}

std::optional<std::string> WhyOutOfRange(const LimitRange& range, const PodSpec& spec) {
  for (const Bounds& bounds : range.bounds) {
    if (const auto fault = WhyPodOutOfBounds(bounds, spec))
      return fmt::format("LimitRange {}: {}", range.meta.Key(), *fault);
  }
  return std::nullopt;
}

std::optional<std::string> WhyOutOfRange(const LimitRange& range, const PersistentVolumeClaim& claim) {
  ResourceList asked;
  asked["storage"] = Quantity::FromUnits(claim.spec.bytes);
  for (const Bounds& bounds : range.bounds) {
    if (bounds.type != Bounds::Type::kPersistentVolumeClaim) continue;
    if (const auto fault = WhyOutOfBounds(bounds, asked, asked))
      return fmt::format("LimitRange {}: claim {} {}", range.meta.Key(), claim.meta.name, *fault);
  }
  return std::nullopt;
}

ResourceList PodLimits(const PodSpec& spec) {
  PodSpec limits{
      .containers = spec.containers, .init_containers = spec.init_containers, .pod_requests = spec.pod_limits};
  for (auto* containers : {&limits.containers, &limits.init_containers}) {
    for (Container& container : *containers) {
      container.requests = std::move(container.limits);
      container.resizing.reset();
    }
  }
  ResourceList sum = PodRequests(limits);
  for (const auto& [name, overhead] : spec.overhead) {
    if (sum.Has(name)) sum[name] += overhead;
  }
  return sum;
}

std::string FormatQuantity(std::string_view name, Quantity quantity) {
  const bool is_cpu = name == kCpu || name.ends_with(".cpu");
  return is_cpu ? FormatAmount(kCpu, quantity.Millis()) : FormatAmount(name, quantity.Units());
}

}  // namespace stowage
