#include "live/extenders/extenders.h"

#include <algorithm>

#include "kube/log.h"
#include "plugins/preemption/potential_victims.h"
#include "schedule/gangs/gang_scheduler.h"

namespace stowage {
namespace {

constexpr Metric kExtenderSeconds{"stowage_extender_call_duration_seconds",
                                  "Time until an extender's reply to filter, prioritize or preempt.", 0.001, 15};

void LogIgnored(const std::string& error) {
  Log(Severity::kWarning, "Going on without an extender's answer", {{"error", error}});
}

std::optional<PodId> FindByUid(const Cluster& cluster, NodeId node, std::string_view uid) {
  const std::span<const PodId> pods = cluster.PodsOn(node);
  const auto found = std::ranges::find_if(pods, [&](PodId pod) { return cluster.pod(pod).meta.uid == uid; });
  return found == pods.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

std::string DescribeFailure(const Extender& extender, std::string_view verb, const Error& error) {
  return fmt::format("the call to the extender at {}/{} failed: {}", extender.Name(), verb, error.message);
}

std::vector<WatchSpec> Extenders::Kinds() const {
  WatchSpec pods = UnfinishedPods();
  WatchSpec nodes{.kind = &BuiltInKind("Node")};
  for (const auto& client : clients_) {
    const Extender& config = client->config();
    if (config.HasSayInDecisions()) pods.kept_json = std::max(pods.kept_json, KeptJson::kOfUnbound);
    if (config.caches_nodes) continue;
    if (!config.preempt_verb.empty()) pods.kept_json = KeptJson::kOfAll;
    if (!config.filter_verb.empty() || !config.prioritize_verb.empty()) nodes.kept_json = KeptJson::kOfAll;
  }
  return {pods, nodes};
}

void Extenders::Note(const Change& change) {
  if (clients_.empty() || (!change.object.Is<Pod>() && !change.object.Is<Node>())) return;
  FlatMap<std::string, extender::Json>& kept = change.object.Is<Pod>() ? pods_ : nodes_;
  if (change.json) {
    kept[change.object.meta().Key()] = change.json;
  } else {
    kept.erase(change.object.meta().Key());
  }
}

extender::Json Extenders::JsonOf(PodId pod) const {
  const extender::Json* json = FindOrNull(pods_, cluster_.pod(pod).meta.Key());
  return json ? *json : nullptr;
}

ExtenderClient* Extenders::BinderOf(PodId pod) const {
  for (const auto& client : clients_) {
    if (!client->config().bind_verb.empty() && client->config().Manages(*cluster_.pod(pod).spec)) return client.get();
  }
  return nullptr;
}

bool Extenders::Take(PodId pod) {
  const PodClass& pod_class = cluster_.ClassOf(pod);
  Callees callees;
  for (const auto& client : clients_) {
    if (client->config().HasSayInDecisions() && client->config().Manages(*pod_class.spec))
      callees.push_back(client.get());
  }
  if (callees.empty()) return false;
  Forget(pod);
  Line& line = lines_[callees];
  // The complement puts the highest key first.
  const Position position{~context_.scheduler.profiles().queue_sort().SortKey(pod_class), ++arrivals_, pod};
  line.pods.insert(position);
  waiting_[pod] = {&line, position};
  return true;
}

void Extenders::Forget(PodId pod) {
  if (const auto found = waiting_.find(pod); found != waiting_.end()) {
    found->second.first->pods.erase(found->second.second);
    waiting_.erase(found);
  }
  for (auto& [callees, line] : lines_) {
    if (line.current && line.current->pod == pod) line.current.reset();
  }
}

bool Extenders::Tick(bool may_begin) {
  for (const auto& client : clients_) client->Deliver();
  bool has_more = false;
  for (auto& [callees, line] : lines_) {
    const auto is_ready = [&, &each = line] { return may_begin && !each.current && !each.pods.empty(); };
    if (is_ready()) Begin(callees, line);
    has_more = has_more || is_ready();
  }
  return has_more;
}

template <class Write, class Read, class Then>
void Extenders::Ask(Attempt& attempt, ExtenderClient& client, const std::string& verb, const Write& write,
                    const Read& read, const Then& then) {
  const Extender& config = client.config();
  const auto job = [=, this, &attempt, &config, &verb](const ExtenderClient::Post& post) {
    const Instant started = Clock::now();
    auto answer = post(verb, write()).and_then(read).map_error([&](const Error& error) {
      return Error{DescribeFailure(config, verb, error)};
    });
    context_.metrics.Observe(kExtenderSeconds,
                             {{"extender", config.Name()}, {"verb", verb}, {"result", answer ? "success" : "error"}},
                             Seconds(Clock::now() - started));
    return [this, &attempt, then, result = std::make_shared<decltype(answer)>(std::move(answer))] {
      if (lines_.at(attempt.callees).current.get() != &attempt) return;
      // New labels outdate nothing: an extender may label the pod as it answers, and would do so again each time.
      const PodClass& now = cluster_.ClassOf(attempt.pod);
      if (now.terminating || now.spec != attempt.spec) return Finish(attempt, {Outcome::Kind::kOutdated});
      then(std::move(*result));
    };
  };
  client.Submit(ExtenderClient::Lane::kQuestions, lines_.at(attempt.callees).current, job);
}

void Extenders::Begin(const Callees& callees, Line& line) {
  const PodId pod = std::get<PodId>(*line.pods.begin());
  Forget(pod);
  const PodClass& pod_class = cluster_.ClassOf(pod);
  const auto attempt =
      std::make_shared<Attempt>(Attempt{pod, pod_class.serial, pod_class.spec, wakes_, callees, JsonOf(pod)});
  line.current = attempt;
  if (context_.scheduler.WhySkipped(pod_class, true)) return Finish(*attempt, {Outcome::Kind::kOutdated});
  for (std::string& name : context_.scheduler.Pause(pod)) {
    const extender::Json* json = FindOrNull(nodes_, name);
    attempt->nodes.push_back({std::move(name), json ? *json : nullptr});
  }
  Filter(*attempt, 0);
}

void Extenders::Filter(Attempt& attempt, size_t from) {
  if (attempt.nodes.empty()) return BeginPreemption(attempt);
  while (from < attempt.callees.size() && attempt.callees[from]->config().filter_verb.empty()) ++from;
  if (from == attempt.callees.size()) return Prioritize(attempt);
  const Extender& config = attempt.callees[from]->config();
  const auto nodes = std::make_shared<const std::vector<extender::Item>>(attempt.nodes);
  Ask(
      attempt, *attempt.callees[from], config.filter_verb,
      [&config, pod = attempt.json, nodes] { return extender::NodesRequest(config, pod, *nodes); },
      [&config, nodes](const std::string& reply) { return extender::ReadFilterReply(config, reply, *nodes); },
      [this, &attempt, &config, from](Result<extender::Filtered> filtered) {
        if (filtered) {
          attempt.nodes = std::move(filtered->passed);
          std::ranges::move(filtered->refused, std::back_inserter(attempt.refusals));
        } else if (config.ignorable) {
          LogIgnored(filtered.error().message);
        } else {
          return Finish(attempt, {.kind = Outcome::Kind::kFailed, .error = filtered.error().message});
        }
        Filter(attempt, from + 1);
      });
}

void Extenders::Prioritize(Attempt& attempt) {
  const auto nodes = std::make_shared<const std::vector<extender::Item>>(attempt.nodes);
  for (ExtenderClient* client : attempt.callees) {
    const Extender& config = client->config();
    if (config.prioritize_verb.empty() || nodes->size() == 1) continue;
    ++attempt.scores_awaited;
    Ask(
        attempt, *client, config.prioritize_verb,
        [&config, pod = attempt.json, nodes] { return extender::NodesRequest(config, pod, *nodes); },
        [&config](const std::string& reply) { return extender::ReadPrioritizeReply(config, reply); },
        [this, &attempt](Result<extender::Scores> scores) {
          if (!scores) LogIgnored(scores.error().message);
          for (const auto& [node, score] : std::move(scores).value_or(extender::Scores()))
            attempt.scores[node] = extender::SaturatedSum(attempt.scores[node], score);
          if (--attempt.scores_awaited == 0) Choose(attempt);
        });
  }
  if (attempt.scores_awaited == 0) Choose(attempt);
}

void Extenders::Choose(Attempt& attempt) {
  OutsideAnswer answer{.scores = std::move(attempt.scores)};
  for (extender::Item& node : attempt.nodes) answer.passing_nodes.push_back(std::move(node.id));
  Decision decision = context_.scheduler.Resume(attempt.pod, answer);
  if (decision.kind != Decision::Kind::kFits) return Finish(attempt, {Outcome::Kind::kOutdated});
  Finish(attempt, {.decision = std::move(decision)});
}

void Extenders::BeginPreemption(Attempt& attempt) {
  // Room that came free during the calls may make victims needless.
  if (!attempt.refusals.empty() && MissedChanges(attempt) &&
      context_.scheduler.Pause(attempt.pod).size() > attempt.refusals.size())
    return Finish(attempt, {Outcome::Kind::kOutdated});
  const bool is_reviewed = std::ranges::any_of(
      attempt.callees, [](const ExtenderClient* client) { return !client->config().preempt_verb.empty(); });
  std::vector<Preemption> found;
  Decision decision = context_.scheduler.Preempt(attempt.pod, is_reviewed ? &found : nullptr);
  if (found.empty()) return Finish(attempt, {.decision = std::move(decision)});
  for (const Preemption& each : found) {
    extender::Candidate candidate{.node = cluster_.nodes().NameOf(each.node), .broken_budgets = each.broken_budgets};
    for (const PodId victim : each.victims)
      candidate.victims.push_back({cluster_.pod(victim).meta.uid, JsonOf(victim)});
    attempt.candidates.push_back(std::move(candidate));
  }
  ReviewVictims(attempt, 0);
}

void Extenders::ReviewVictims(Attempt& attempt, size_t from) {
  while (from < attempt.callees.size() && attempt.callees[from]->config().preempt_verb.empty()) ++from;
  if (from == attempt.callees.size() || attempt.candidates.empty()) return ChooseVictims(attempt);
  const Extender& config = attempt.callees[from]->config();
  const auto offered = std::make_shared<const std::vector<extender::Candidate>>(attempt.candidates);
  Ask(
      attempt, *attempt.callees[from], config.preempt_verb,
      [&config, pod = attempt.json, offered] { return extender::PreemptRequest(config, pod, *offered); },
      [](const std::string& reply) { return extender::ReadPreemptReply(reply); },
      [this, &attempt, &config, from](Result<std::vector<extender::Candidate>> kept) {
        if (const Result<> checked = kept ? CheckVictims(config, *kept) : Result<>(); !checked)
          kept = Fail("{}", DescribeFailure(config, config.preempt_verb, checked.error()));
        if (kept) {
          attempt.candidates = std::move(*kept);
        } else if (config.ignorable) {
          LogIgnored(kept.error().message);
        } else {
          return Finish(attempt, {.kind = Outcome::Kind::kPreemptionFailed, .error = kept.error().message});
        }
        ReviewVictims(attempt, from + 1);
      });
}

// Also gives the victims their JSON again, for the next extender.
Result<> Extenders::CheckVictims(const Extender& extender, std::vector<extender::Candidate>& candidates) const {
  if (extender.ignorable) std::erase_if(candidates, [](const auto& each) { return each.victims.empty(); });
  for (extender::Candidate& candidate : candidates) {
    const std::optional<NodeId> node = cluster_.nodes().Find(candidate.node);
    if (!node) return Fail("there is no node \"{}\"", candidate.node);
    if (candidate.victims.empty()) return Fail("it named no victim on the node \"{}\"", candidate.node);
    for (extender::Item& victim : candidate.victims) {
      const std::optional<PodId> pod = FindByUid(cluster_, *node, victim.id);
      if (!pod) return Fail(R"(no pod on the node "{}" has the UID "{}")", candidate.node, victim.id);
      victim.json = JsonOf(*pod);
    }
  }
  return {};
}

// An extender may have changed the victims, and the cluster may have moved on. Nobody is evicted in vain.
void Extenders::ChooseVictims(Attempt& attempt) {
  Scheduler& scheduler = context_.scheduler;
  if (scheduler.Pause(attempt.pod).size() > attempt.refusals.size()) return Finish(attempt, {Outcome::Kind::kOutdated});
  std::multimap<std::pair<PreemptionCost, NodeId>, std::vector<PodId>> by_cost;
  for (const extender::Candidate& candidate : attempt.candidates) {
    const std::optional<NodeId> node = cluster_.nodes().Find(candidate.node);
    if (!node) continue;
    std::vector<PodId> victims;
    PreemptionCost cost;
    BudgetCounter budgets(cluster_);
    for (const extender::Item& item : candidate.victims) {
      const std::optional<PodId> victim = FindByUid(cluster_, *node, item.id);
      if (!victim || std::ranges::count(victims, *victim) > 0) continue;
      const Pod& pod = cluster_.pod(victims.emplace_back(*victim));
      cost.Add(PotentialVictims::Victim{*victim, pod.Priority(), pod.status.started.value_or(Time::max())},
               budgets.Overdraws(*victim));
    }
    // A gang is preempted whole, across nodes, which an extender cannot be asked about.
    if (std::ranges::any_of(victims, [&](PodId victim) { return GangOf(cluster_, victim).has_value(); })) continue;
    if (victims.empty() || (cost.protected_victims > 0 && scheduler.options().strict_budgets)) continue;
    cost.protected_victims = std::max(cost.protected_victims, candidate.broken_budgets);
    by_cost.emplace(std::pair(cost, *node), std::move(victims));
  }
  const auto make_room = [&](NodeId node, const std::vector<PodId>& victims) {
    Trial trial(cluster_);
    for (const PodId victim : victims) trial.Unplace(victim);
    NodeMask only = cluster_.nodes().Only(node);
    scheduler.FindNodesThatFit(attempt.pod, only);
    return only.Any();
  };
  for (const auto& [key, victims] : by_cost) {
    const auto& [cost, node] = key;
    if (make_room(node, victims))
      return Finish(attempt, {.decision = {Decision::Kind::kPreempts, node, nullptr, victims, cost.protected_victims}});
  }
  Finish(attempt, {.kind = Outcome::Kind::kPreemptionFailed, .error = "no candidate node for preemption"});
}

bool Extenders::MissedChanges(const Attempt& attempt) const {
  return attempt.wakes != wakes_ || attempt.class_serial != cluster_.ClassOf(attempt.pod).serial;
}

void Extenders::Finish(Attempt& attempt, Outcome outcome) {
  const AttemptPtr ended = std::move(lines_.at(attempt.callees).current);
  outcome.refusals = std::move(attempt.refusals);
  outcome.missed_changes = MissedChanges(attempt);
  done_(attempt.pod, std::move(outcome));
}

void Extenders::Explain(const std::vector<extender::Refusal>& refusals, Diagnosis& diagnosis) const {
  FeasibleNodes feasible(diagnosis.feasible, "extender", diagnosis.rejections);
  for (const extender::Refusal& refusal : refusals) {
    const std::optional<NodeId> node = cluster_.nodes().Find(refusal.node);
    if (!node || refusal.reason.empty()) continue;
    feasible.Reject(*node,
                    {refusal.reason, refusal.is_unresolvable ? ResolvableBy::kNothing : ResolvableBy::kPodRemoval});
  }
}

}  // namespace stowage
