#include "live/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <cmath>
#include <ctime>
#include <fstream>
#include <mutex>

#include "base/flat_map.h"
#include "base/text.h"

namespace stowage {
namespace {

void AddProcessMetrics(std::vector<prometheus::MetricFamily>& families, std::time_t started) {
  size_t pages = 0;
  size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> resident_pages;
  prometheus::ClientMetric sample;
  sample.gauge.value = static_cast<double>(resident_pages) * static_cast<double>(sysconf(_SC_PAGESIZE));
  sample.counter.value = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  families.push_back({"process_resident_memory_bytes", "Resident memory.", prometheus::MetricType::Gauge, {sample}});
  families.push_back({"process_cpu_seconds_total", "CPU time used.", prometheus::MetricType::Counter, {sample}});
  sample.gauge.value = static_cast<double>(started);
  families.push_back(
      {"process_start_time_seconds", "When the process started.", prometheus::MetricType::Gauge, {sample}});
}

}  // namespace

struct Metrics::State {
  // Finds a sample by hash, since the registry's own lookup allocates.
  template <class Sample>
  class SampleCache {
   public:
    template <class Make>
    Sample& Find(const Metric& metric, Metrics::Tags tags, Make make) {
      uint64_t key = HashText(metric.name);
      for (const auto& [name, value] : tags) key = MixHash(key, HashText(value));
      const std::scoped_lock lock(mutex_);
      Sample*& sample = samples_[key];
      if (!sample) sample = &make();
      return *sample;
    }

   private:
    std::mutex mutex_;
    FlatMap<uint64_t, Sample*> samples_;
  };

  prometheus::Labels LabelsOf(const Metric& metric, Metrics::Tags tags) const {
    prometheus::Labels labels;
    for (const auto& [name, value] : tags) {
      const auto* allowed = FindOrNull(limits.allowed_values, fmt::format("{},{}", metric.name, name));
      labels.emplace(name, !allowed || Contains(*allowed, value) ? value : "unexpected");
    }
    return labels;
  }

  template <class Builder>
  auto& Family(Builder builder, const Metric& metric) {
    return builder.Name(std::string(metric.name)).Help(std::string(metric.help)).Register(registry);
  }

  prometheus::Histogram& Histogram(const Metric& metric, Metrics::Tags tags) {
    return histograms.Find(metric, tags, [&]() -> auto& {
      prometheus::Histogram::BucketBoundaries bounds(metric.bounds.begin(), metric.bounds.end());
      for (int i = 0; i < metric.buckets; ++i) bounds.push_back(std::ldexp(metric.first_bucket, i));
      return Family(prometheus::BuildHistogram(), metric).Add(LabelsOf(metric, tags), bounds);
    });
  }

  MetricLimits limits;
  const std::time_t started = std::time(nullptr);
  prometheus::Registry registry;
  SampleCache<prometheus::Counter> counters;
  SampleCache<prometheus::Gauge> gauges;
  SampleCache<prometheus::Histogram> histograms;
};

Metrics::Metrics(MetricLimits limits) : state_(std::make_unique<State>()) { state_->limits = std::move(limits); }

Metrics::~Metrics() = default;

void Metrics::Count(const Metric& counter, Tags tags, double amount) {
  const auto make = [&]() -> auto& {
    return state_->Family(prometheus::BuildCounter(), counter).Add(state_->LabelsOf(counter, tags));
  };
  state_->counters.Find(counter, tags, make).Increment(amount);
}

void Metrics::Set(const Metric& gauge, Tags tags, double value) {
  const auto make = [&]() -> auto& {
    return state_->Family(prometheus::BuildGauge(), gauge).Add(state_->LabelsOf(gauge, tags));
  };
  state_->gauges.Find(gauge, tags, make).Set(value);
}

void Metrics::Observe(const Metric& histogram, Tags tags, double value) {
  state_->Histogram(histogram, tags).Observe(value);
}

void Metrics::Declare(const Metric& histogram, Tags tags) { state_->Histogram(histogram, tags); }

std::string Metrics::Text() const {
  std::vector<prometheus::MetricFamily> families = state_->registry.Collect();
  AddProcessMetrics(families, state_->started);
  std::erase_if(families, [&](const auto& family) { return Contains(state_->limits.disabled, family.name); });
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace stowage
