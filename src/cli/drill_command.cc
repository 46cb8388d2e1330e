#include <algorithm>

#include "base/text.h"
#include "cli/rehearsal_inputs.h"
#include "cli/terminal.h"
#include "controllers/node_selection.h"
#include "report/drill_report.h"

namespace stowage {
namespace {

class DrillCommand final : public Command {
 public:
  Usage Describe() override {
    return {"drill",
            "Play an outage or a drain, without changing the cluster, and say which workloads stay short",
            {"stowage drill outage --each topology.kubernetes.io/zone",
             "stowage drill outage -f dump.json --nodes node-7", "stowage drill drain --nodes pool=general --surge 3"},
            inputs_.FlagsAfter({
                {"EVENT",
                 &kind_,
                 "",
                 "The nodes stop answering, or are drained as kubectl would",
                 {"outage", "drain"},
                 true},
                {"--nodes", &targets_, "NODE|SELECTOR", "The nodes that one drill hits together. Repeatable"},
                {"-l,--selector", &selectors_, "SELECTOR", "The same as --nodes"},
                {"--each", &each_, "node|LABEL", "One drill for each node, or for each value of a node label"},
                {"--surge", &surge_, "N", "Drain N nodes in each round, after adding a new node like each"},
                {"-n,--namespace", &inputs_.common.pods.ns, "NAME",
                 "Answer, and exit, for this namespace's workloads alone"},
                inputs_.common.pods.AllNamespacesFlag(),
            })};
  }

  Result<ExitStatus> Run() override {
    const Drill::Kind kind = kind_ == "drain" ? Drill::Kind::kDrain : Drill::Kind::kOutage;
    targets_.insert(targets_.end(), selectors_.begin(), selectors_.end());
    if (targets_.empty() == each_.empty()) return Fail("give one of --nodes NODE|SELECTOR and --each node|LABEL");
    if (surge_ && kind != Drill::Kind::kDrain) return Fail("--surge is for drill drain; an outage brings no new nodes");
    if (surge_ && *surge_ < 1) return Fail("--surge is {}; give 1 or more", *surge_);
    STOWAGE_ASSIGN(Baseline* const baseline, inputs_.Load());
    const Cluster& cluster = baseline->cluster();
    STOWAGE_TRY(inputs_.common.pods.ScopeIn(cluster));
    STOWAGE_ASSIGN(std::vector<Drill> drills,
                   each_.empty() ? OneDrill(cluster, kind) : DrillsForEach(cluster, kind, each_));
    for (Drill& drill : drills) {
      drill.surge = static_cast<size_t>(surge_.value_or(0));
      drill.ns = inputs_.common.pods.Namespace();
    }
    const std::vector<DrillResult> results = RunAll(*baseline, drills);

    PrintWarnings(WarningsOf(results));
    STOWAGE_TRY(inputs_.Write([&](Output& out) { ReportDrills(kind, results, out); },
                              [&] { return DrillPage(kind, results, inputs_.Question(DescribeAction())); }));
    const auto fails = [&](const DrillResult& each) {
      return each.IsStuck() || (!each.unknown.empty() && !inputs_.allow_unknown);
    };
    return std::ranges::any_of(results, fails) ? ExitStatus::kConditionMet : ExitStatus::kAnswered;
  }

 private:
  static std::vector<DrillResult> RunAll(Baseline& baseline, const std::vector<Drill>& drills) {
    ProgressBar progress(drills.size(), {"Playing", "drills"});
    return RunDrills(baseline, drills, [&] { progress.Advance(1); });
  }

  Result<std::vector<Drill>> OneDrill(const Cluster& cluster, Drill::Kind kind) const {
    std::vector<const Node*> all;
    for (const NodeId node : cluster.nodes().all()) all.push_back(&cluster.nodes()[node]);
    STOWAGE_TRY(SelectNodes(all, "--selector", selectors_));  // An error names the flag that was typed.
    STOWAGE_ASSIGN(const std::vector<const Node*> selected, SelectNodes(all, "--nodes", targets_));
    Drill drill{kind, Join(targets_, " and ")};
    for (const Node* node : selected) drill.nodes.push_back(*cluster.nodes().Find(node->meta.name));
    return std::vector{std::move(drill)};
  }

  std::string DescribeAction() const {
    return fmt::format("{} of {}{}", kind_ == "drain" ? "A drain" : "An outage",
                       each_.empty() ? Join(targets_, " and ") : "each " + each_,
                       surge_ ? fmt::format(" with a surge of {}", *surge_) : "");
  }

  RehearsalInputs inputs_;
  std::string kind_;
  std::vector<std::string> targets_;
  std::vector<std::string> selectors_;
  std::string each_;
  std::optional<int64_t> surge_;
};

}  // namespace

std::unique_ptr<Command> MakeDrillCommand() { return std::make_unique<DrillCommand>(); }

}  // namespace stowage
