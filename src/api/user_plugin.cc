#include "api/user_plugin.h"

#include <algorithm>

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

class UserPlugin final : public Plugin, public FilterPlugin, public ScorePlugin {
 public:
  UserPlugin(const Cluster& cluster, std::unique_ptr<v1::Plugin> plugin)
      : cluster_(cluster), plugin_(std::move(plugin)) {}

  void Filter(const PodClass& pod, FeasibleNodes& feasible) override {
    for (const NodeId node : feasible.nodes()) {
      const std::optional<std::string> reason = plugin_->Filter(ClassView(cluster_, pod), ColumnView(cluster_, node));
      if (reason) feasible.Reject(node, {*reason, ResolvableBy::kPodRemovalOrAddition});
    }
  }
  PlacementScope PlacementScopeOf(const PodClass& /*pod*/) override { return PlacementScope::kOwnNode; }
  // Nothing says that its rule gets easier as pods leave.
  bool RequiresOtherPods(const PodClass& /*pod*/) override { return true; }

  void Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) override {
    for (const NodeId node : nodes) {
      scores.Add(node, std::clamp(plugin_->Score(ClassView(cluster_, pod), ColumnView(cluster_, node)), 0, kMaxScore));
    }
  }

 private:
  const Cluster& cluster_;
  std::unique_ptr<v1::Plugin> plugin_;
};

}  // namespace

PluginRegistration UserPluginRegistration(const std::string& name, v1::PluginFactory make) {
  return {.name = name, .make = [name, make = std::move(make)](const PluginContext& context) {
            context.args.Accept();
            std::unique_ptr<v1::Plugin> plugin = make(JsonWriter().Value(context.args).Take());
            if (!plugin) throw v1::Error("the factory of plugin " + name + " returned null");
            return std::make_unique<UserPlugin>(context.cluster, std::move(plugin));
          }};
}

}  // namespace stowage
