#pragma once

#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stowage {

// A family of samples. It appears in /metrics from its first use, and is always used in the same way.
struct Metric {
  std::string_view name;
  std::string_view help;
  // A histogram's upper bounds start at `first_bucket` and double.
  double first_bucket = 0;
  int buckets = 0;
  std::span<const double> bounds{};  // In their place, where they do not.
};

struct MetricLimits {
  std::vector<std::string> disabled;
  // By "metric,label". Any other value of such a label is counted as "unexpected".
  std::map<std::string, std::vector<std::string>> allowed_values;
};

// Prometheus metrics. Any thread may call it.
class Metrics {
 public:
  using Tags = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  explicit Metrics(MetricLimits limits = {});
  ~Metrics();

  void Count(const Metric& counter, Tags tags = {}, double amount = 1);
  void Set(const Metric& gauge, Tags tags, double value);
  void Observe(const Metric& histogram, Tags tags, double value);
  // Shows a histogram that has no observation yet.
  void Declare(const Metric& histogram, Tags tags = {});

  // In the text exposition format, with the process's start, CPU time and memory.
  std::string Text() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stowage
