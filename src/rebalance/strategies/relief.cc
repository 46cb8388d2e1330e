#include "rebalance/strategies/relief.h"

#include <algorithm>

#include "base/text.h"
#include "rebalance/strategies/table.h"

namespace stowage {
namespace {

Meter DecodeMeter(Field field, MetricsSources& metrics) {
  if (!field) return {};
  const std::optional<size_t> source = field["source"].OneOf({"KubernetesMetrics", "Prometheus"});
  const bool old_spelling = field["metricsServer"].Bool();
  if (source && old_spelling) field["metricsServer"].Reject("is the old spelling of source; keep only source");
  if (source == 1U) {
    if (!metrics.prometheus) field.Reject("needs a Prometheus entry in metricsProviders; add one");
    const std::string query = field["prometheus"]["query"].Required().String();
    if (!Contains(metrics.prometheus_queries, query)) metrics.prometheus_queries.push_back(query);
    return {.source = Meter::Source::kPrometheus, .query = query};
  }
  if (field["prometheus"]) field["prometheus"].Reject("is read only with \"source: Prometheus\"; add that");
  if (!source && !old_spelling) return {};
  if (!metrics.kubernetes)
    field.Reject("needs \"metricsProviders: [{{source: KubernetesMetrics}}]\" in the policy; add that");
  return {.source = Meter::Source::kMetricsApi};
}

}  // namespace

std::vector<StrategyFactory> DecodeLowNodeUtilization(Field args, MetricsSources& metrics) {
  UtilizationArgs decoded = DecodeUtilization(args);
  decoded.meter = DecodeMeter(args["metricsUtilization"], metrics);
  decoded.node_limit = args["evictionLimits"]["node"].Int(0);
  const bool from_prometheus = decoded.meter.source == Meter::Source::kPrometheus;
  if (from_prometheus) decoded.also_tracked.clear();
  const Field targets = args["targetThresholds"];
  decoded.thresholds =
      DecodeThresholds(args["thresholds"], &targets, args["useDeviationThresholds"].Bool(), from_prometheus);
  for (const std::string& name : decoded.thresholds.resources) {
    if (decoded.meter.source == Meter::Source::kMetricsApi && !Contains(decoded.also_tracked, name)) {
      args["thresholds"].Reject("metrics.k8s.io does not measure {}; use cpu, memory or pods", name);
    }
  }
  return {FactoryOf<Relief>(std::move(decoded))};
}

// Upstream gives up if one node has no figures. The verifier can do without that node instead.
bool Relief::IsBlind() {
  const NodeMask unmeasured = gauge().pool() - gauge().nodes();
  if (unmeasured.None()) return false;
  const std::string lack =
      fmt::format("there is no recent measured usage for {}, such as {}", Counted(unmeasured.Count(), "node"),
                  cluster().nodes().NameOf(*unmeasured.begin()));
  const bool gives_up =
      gauge().nodes().None() || (!draft().verifies() && gauge().meter().source != Meter::Source::kKoordinator);
  if (gives_up) NoteIdle(lack);
  if (!gives_up) draft().Note(fmt::format("{} leaves nodes out: {}.", mandate().strategy, lack));
  return gives_up;
}

std::vector<NodeId> Relief::RankSources(const NodeMask& nodes) {
  std::vector<NodeId> ranked = band().BySize(nodes);
  std::ranges::reverse(ranked);
  return ranked;
}

void Relief::Look() {
  sources_.clear();
  if (IsBlind()) return;
  if (draft().verifies()) band().Classify();
  const History& history = draft().options().history;
  unsettled_ = draft().NodesNamed(history.drained);
  NodeMask sources = band().over() & draft().sources();
  if (gauge().measured()) {  // Measurements lag behind moves.
    unsettled_ |= draft().NodesNamed(history.filled);
    sources -= unsettled_;
  }
  if (band().over().None()) return NoteIdle("no node is over its target");
  // A pass that is under way has had its underutilized nodes, and may have filled them since.
  const bool under_way = draft().focus() || std::ranges::count(history.made, mandate().strategy, &Move::strategy) > 0;
  if (!under_way && !HasEnoughUnderutilized()) return;
  if (!draft().verifies()) return EvictIntoPool(RankSources(sources), band().under());
  for (const NodeId node : RankSources(sources)) sources_.push_back({node, CandidatesOn(node)});
}

std::vector<Relief::Candidate> Relief::CandidatesOn(NodeId node) {
  const std::vector<RankedPod> ranked = RankedPodsOn(node);
  std::vector<Candidate> candidates;
  size_t tier = 0;
  for (size_t i = 0; i < ranked.size(); ++i) {
    if (i > 0 && ranked[i].keys != ranked[i - 1].keys) ++tier;
    std::optional<Amounts> share = gauge().ShareOf(ranked[i].pod);
    std::optional<std::string> refusal = Exempts(ranked[i].pod);
    if (!refusal) refusal = draft().WhyImmovable(mandate(), ranked[i].pod);
    if (!refusal && !share) refusal = "its usage has not been measured";
    if (refusal) draft().Keep(mandate(), ranked[i].pod, std::move(*refusal));
    if (!refusal) candidates.push_back({ranked[i].pod, tier, std::move(*share)});
  }
  return candidates;
}

void Relief::Propose() {
  std::vector<Source> waiting;
  for (Source& source : sources_) {
    if (Relieve(source)) waiting.push_back(std::move(source));
  }
  sources_ = std::move(waiting);
}

// Above 1 for a pod that alone cures the node, the smaller the better. Else the part of the excess that it takes away.
double Relief::Merit(NodeId node, const Amounts& share) const {
  if (!gauge().knows_shares()) return 1;
  double covered = 0;
  double size = 0;
  double resources = 0;
  for (size_t i = 0; i < band().named(); ++i) {
    if (band().Excess(node, i) <= 0) continue;
    covered += std::min(1.0, static_cast<double>(share[i]) / static_cast<double>(band().Excess(node, i)));
    ++resources;
  }
  if (covered < resources) return covered / resources;
  for (size_t i = 0; i < share.size(); ++i) size += gauge().Percent(node, i, share[i]);
  return 1 + 1 / size;
}

bool Relief::FitsBandSomewhere(const Amounts& share) const {
  for (const NodeId node : gauge().nodes()) {
    if (!band().Overflow(node, &share)) return true;
  }
  return false;
}

bool Relief::Relieve(Source& source) {
  std::vector<Candidate>& left = source.candidates;
  while (!left.empty() && band().Overflow(source.node)) {
    const auto tier_end = std::ranges::upper_bound(left, left[0].tier, {}, &Candidate::tier);
    const auto best = std::ranges::max_element(left.begin(), tier_end, {},
                                               [&](const Candidate& each) { return Merit(source.node, each.share); });
    std::optional<std::string> refusal = WhyAtLimit(source.node);
    if (!refusal && Merit(source.node, best->share) == 0) refusal = "it uses none of what its node is short of";
    if (!refusal && !FitsBandSomewhere(best->share))
      refusal = "it is too big for the band: it would put any other node over the target";
    if (refusal) {
      draft().Keep(mandate(), best->pod, std::move(*refusal));
    } else if (!draft().WasEvicted(best->pod)) {
      if (draft().Postpones(best->pod)) return true;
      draft().Propose(mandate(), {.pod = best->pod,
                                  .reason = ReasonFor(source.node),
                                  .aim = [this](FeasibleNodes& feasible) { Aim(feasible); }});
    }
    left.erase(best);
  }
  return false;
}

std::string Relief::ReasonFor(NodeId node) const {
  return "its node is at " + band().DescribeOverflow(node, band().Overflow(node).value_or(0));
}

void Relief::Aim(FeasibleNodes& feasible) const {
  feasible.Restrict(gauge().pool(), {"is outside the policy's nodeSelector"});
  feasible.Restrict(gauge().nodes(), {"has no measured usage"});
  // A node that has been relieved takes pods only as a last resort, in a later round.
  NodeMask relieved = draft().drained();
  if (const Focus* focus = draft().focus(); focus && focus->planned) relieved.Remove(*focus->planned);
  if (draft().is_first_round()) feasible.Reject(relieved, {"is losing pods itself"});
  feasible.Reject(unsettled_, {"an earlier pass has only just changed"});
  if (!gauge().knows_shares()) feasible.Restrict(band().under(), {"is not underutilized"});
}

void Relief::Guard(PodId pod, FeasibleNodes& feasible) {
  const Amounts share = gauge().ShareOf(pod).value_or(Amounts(gauge().resources().size()));
  NodeMask overflowing = cluster().nodes().None();
  for (const NodeId node : feasible.nodes() & gauge().nodes()) {
    const std::optional<size_t> resource = band().Overflow(node, &share);
    if (!resource) continue;
    if (feasible.records_reasons())
      feasible.Reject(node, {"would reach " + band().DescribeOverflow(node, *resource, share[*resource])});
    overflowing.Add(node);
  }
  feasible.Reject(overflowing, {});
}

// A node can be nearly out of memory while its requests look fine.
void Relief::NoteUnseenLoad(Plan& plan) const {
  constexpr double kTellingGap = 20;
  std::vector<std::string> findings;
  for (const NodeId node : gauge().nodes()) {
    const auto* metrics = cluster().objects().Find<NodeMetrics>(cluster().nodes().NameOf(node));
    for (size_t i = 0; metrics && i < band().named(); ++i) {
      const std::string& name = gauge().resources()[i];
      const int64_t used = metrics->usage.Amount(name);
      const double requested = gauge().Percent(node, i, gauge().UsedBefore(node, i));
      if (used <= band().Ceiling(node, i) || gauge().Percent(node, i, used) < requested + kTellingGap) continue;
      findings.push_back(fmt::format("{} has {} of its {} requested but {} measured", metrics->meta.name,
                                     FormatPercent(requested), name, FormatPercent(gauge().Percent(node, i, used))));
    }
  }
  if (findings.empty()) return;
  plan.notes.push_back(fmt::format(
      "{}{}. {} goes by requests; set metricsUtilization to go by measured usage.", findings[0],
      findings.size() > 1 ? fmt::format(", and {} more diverge so", findings.size() - 1) : "", mandate().strategy));
}

void Relief::Report(Plan& plan) {
  if (!gauge().measured()) NoteUnseenLoad(plan);
  plan.utilization.push_back(band().ToSurvey(mandate()));
}

}  // namespace stowage
