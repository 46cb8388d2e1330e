#include "api/user_plugin.h"

#include <algorithm>

#include "base/text.h"
#include "syntax/json_writer.h"

namespace stowage {
namespace {

std::optional<std::string_view> LabelIn(const Labels& labels, std::string_view key) {
  const std::string* value = labels.Find(key);
  return value ? std::optional<std::string_view>(*value) : std::nullopt;
}

class ClassView final : public v1::PodView {
 public:
  ClassView(const Cluster& cluster, const PodClass& pod) : cluster_(cluster), pod_(pod) {}

  std::string_view Namespace() const override { return pod_.ns; }
  std::optional<std::string_view> Label(std::string_view key) const override { return LabelIn(pod_.labels, key); }
  int32_t Priority() const override { return pod_.priority; }
  int64_t Request(std::string_view resource) const override {
    return pod_.resources.Of(cluster_.resources().IdOf(resource)).requested;
  }

 private:
  const Cluster& cluster_;
  const PodClass& pod_;
};

class ColumnView final : public v1::NodeView {
 public:
  ColumnView(const Cluster& cluster, NodeId node) : cluster_(cluster), node_(node) {}

  std::string_view Name() const override { return cluster_.nodes().NameOf(node_); }
  std::optional<std::string_view> Label(std::string_view key) const override {
    return LabelIn(cluster_.nodes()[node_].meta.labels, key);
  }
  int64_t Allocatable(std::string_view resource) const override { return Column(resource).Allocatable(node_); }
  int64_t Requested(std::string_view resource) const override { return Column(resource).Requested(node_); }

 private:
  const ResourceColumn& Column(std::string_view resource) const {
    return cluster_.resources()[cluster_.resources().IdOf(resource)];
  }

  const Cluster& cluster_;
  NodeId node_;
};

// Runs a user's rule on each node. An exception fails the pod, and goes no further.
class GuardedFilter : public FilterPlugin {
 public:
  using Rule = std::function<std::optional<std::string>(const v1::PodView&, const v1::NodeView&)>;

  GuardedFilter(const Cluster& cluster, std::string prefix, Rule rule)
      : cluster_(cluster), prefix_(std::move(prefix)), rule_(std::move(rule)) {}

  void Filter(const PodClass& pod, FeasibleNodes& feasible) override {
    // The reason for a failed decision is asked for afterwards, when the rule may no longer throw.
    if (feasible.records_reasons() && last_error_ && last_error_->class_serial == pod.serial)
      feasible.FailOn(last_error_->node, last_error_->message);
    if (!feasible.records_reasons()) last_error_.reset();
    for (const NodeId node : NodeMask(feasible.nodes())) {
      const std::optional<std::string> error = Judge(pod, node, feasible);
      if (!error) continue;
      const std::string message = prefix_ + Printable(*error);
      feasible.FailOn(node, message);
      if (feasible.records_reasons()) continue;
      last_error_ = {pod.serial, node, message};
      return;
    }
  }
  PlacementScope PlacementScopeOf(const PodClass& /*pod*/) override { return PlacementScope::kOwnNode; }
  // Nothing says that its rule gets easier as pods leave.
  bool RequiresOtherPods(const PodClass& /*pod*/) override { return true; }

 private:
  struct Thrown {
    uint64_t class_serial = 0;
    NodeId node{};
    std::string message;
  };

  // Returns the text of what was thrown.
  std::optional<std::string> Judge(const PodClass& pod, NodeId node, FeasibleNodes& feasible) const try {
    const std::optional<std::string> reason = rule_(ClassView(cluster_, pod), ColumnView(cluster_, node));
    if (reason) feasible.Reject(node, {*reason, ResolvableBy::kPodRemovalOrAddition});
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "it threw something other than a std::exception";
  }

  const Cluster& cluster_;
  std::string prefix_;
  Rule rule_;
  std::optional<Thrown> last_error_;
};

class UserPlugin final : public Plugin, public GuardedFilter, public ScorePlugin {
 public:
  UserPlugin(const Cluster& cluster, const std::string& name, std::unique_ptr<v1::Plugin> plugin)
      : GuardedFilter(cluster, "", std::bind_front(&v1::Plugin::Filter, plugin.get())),
        model_(cluster),
        name_(name),
        plugin_(std::move(plugin)),
        score_check_(cluster, "while scoring: ",
                     [this](const v1::PodView& pod, const v1::NodeView& node) -> std::optional<std::string> {
                       plugin_->Score(pod, node);
                       return std::nullopt;
                     }) {}

  FilterPlugin* FailureCheck() override { return &score_check_; }

  void Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) override {
    for (const NodeId node : nodes) {
      try {
        scores.Add(node, std::clamp(plugin_->Score(ClassView(model_, pod), ColumnView(model_, node)), 0, kMaxScore));
      } catch (...) {
        is_erratic_ = true;
      }
    }
  }

  std::vector<std::string> TakeWarnings() override {
    if (!std::exchange(is_erratic_, false)) return {};
    return {fmt::format("plugin {} threw for a node that it had just scored, which then got 0", name_)};
  }

 private:
  const Cluster& model_;
  std::string name_;
  std::unique_ptr<v1::Plugin> plugin_;
  GuardedFilter score_check_;
  bool is_erratic_ = false;
};

}  // namespace

PluginRegistration UserPluginRegistration(const std::string& name, v1::PluginFactory make) {
  return {.name = name, .make = [name, make = std::move(make)](const PluginContext& context) {
            context.args.Accept();
            std::unique_ptr<v1::Plugin> plugin = make(JsonWriter().Value(context.args).Take());
            if (!plugin) throw v1::Error("the factory of plugin " + name + " returned null");
            return std::make_unique<UserPlugin>(context.cluster, name, std::move(plugin));
          }};
}

}  // namespace stowage
