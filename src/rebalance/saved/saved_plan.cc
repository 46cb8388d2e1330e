#include "rebalance/saved/saved_plan.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "rebalance/plan/outcomes.h"
#include "rebalance/policy/pod_traits.h"
#include "rebalance/search_plans.h"
#include "syntax/config_file.h"
#include "syntax/json_writer.h"
#include "syntax/yaml_writer.h"

namespace stowage {
namespace {

constexpr std::string_view kPlanVersion = "stowage/v1";
constexpr std::string_view kPlanKind = "Plan";

std::string Quoted(std::string_view text) { return JsonWriter().Value(text).Take(); }

// Bare where no reader of YAML would take it for anything but text.
std::string PlanScalar(std::string_view text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) || Contains(std::string_view("-./_"), letter);
  };
  const bool is_bare = text.find_first_of("-/0123456789") != std::string_view::npos &&
                       std::isalpha(static_cast<unsigned char>(text[0])) && std::ranges::all_of(text, is_plain);
  return is_bare ? std::string(text) : Quoted(text);
}

std::string PlanList(const std::vector<std::string>& items) {
  std::vector<std::string> scalars(items.size());
  std::ranges::transform(items, scalars.begin(), PlanScalar);
  return "[" + Join(scalars, ", ") + "]";
}

std::vector<std::string> UidsOfCluster(const Cluster& cluster) {
  constexpr size_t kMost = 4;
  std::vector<std::string> uids;
  const auto* system = cluster.objects().Find<Namespace>("kube-system");
  if (system && !system->meta.IsManifest()) uids.push_back(system->meta.uid);
  for (const NodeId node : cluster.nodes().all()) {
    if (uids.size() < kMost && !cluster.nodes()[node].meta.IsManifest()) uids.push_back(cluster.nodes()[node].meta.uid);
  }
  return uids;
}

std::string LastingArgsOf(const ShrinkArgs& args) {
  JsonWriter json;
  json.BeginObject()
      .Member("headroomPercent", args.headroom)
      .Member("poolLabel", args.pool_label)
      .BeginObject("minNodes");
  for (const auto& [pool, least] : args.min_nodes) json.Member(pool, least);
  return json.EndObject().EndObject().Take();
}

std::map<std::string, int32_t> CountReadyPods(const std::vector<Move>& moves, const Cluster& cluster) {
  std::map<std::string, int32_t> counts;
  for (const Move& move : moves) {
    if (!move.workload.empty()) counts[move.workload] = 0;
  }
  for (const PodId id : cluster.AllPods()) {
    const Pod& pod = cluster.pod(id);
    if (const auto count = counts.find(OwnerKeyOf(pod)); count != counts.end() && pod.IsAvailable()) ++count->second;
  }
  return counts;
}

Move DecodeSavedMove(Field field, const SavedPlan& plan) {
  Move move{.pod = field["pod"].Required().String(),
            .uid = field["uid"].String(),
            .workload = field["of"].String(),
            .from = field["from"].Required().String(),
            .to = field["to"].String(),
            .reason = field["why"].String("it is in a saved plan"),
            .wave = field["wave"].Required().Int32(1).value_or(1)};
  if (move.uid.empty() && !plan.cluster_uids.empty()) field["uid"].Required();
  if (plan.command == "rebalance") {
    move.strategy = field["strategy"].Required().String();
    move.conditions.strategy = static_cast<size_t>(field["position"].Int(0).value_or(0));
  } else {
    move.strategy = plan.command == "shrink" ? ShrinkArgs::kName : MakeRoomArgs::kName;
  }
  return move;
}

SavedPlan DecodeSavedPlan(Field root) {
  root["command"].Required().OneOf({"rebalance", "shrink", "make-room"});
  SavedPlan plan{
      .command = root["command"].String(),
      .mode = root["mode"].Required().OneOf({"predicted", "steered"}) == 1U ? PlanMode::kSteered : PlanMode::kPredicted,
      .made = root["made"].String(),
      .cluster_uids = root["cluster"].Strings(),
      .policy = root["policy"].String(),
      .shrink_args = root["shrinkArgs"].String(),
      .preset = root["preset"].String(),
      .config_file = root["config"].String(),
      .waiting_pods = root["makesRoomFor"].Strings()};
  FlatSet<std::string> seen;
  for (const Field node : root["free"].Items()) {
    plan.freed.push_back({node["node"].Required().String(), node["uid"].String()});
    if (!seen.insert(plan.freed.back().name).second) node.Reject("repeats the node {}", plan.freed.back().name);
  }
  for (const Field move : root["moves"].Items()) {
    plan.moves.push_back(DecodeSavedMove(move, plan));
    if (const auto ready = move["ready"].Int32(0)) plan.ready_pods[plan.moves.back().workload] = *ready;
    if (!seen.insert(plan.moves.back().pod).second) move.Reject("repeats the pod {}", plan.moves.back().pod);
  }
  return plan;
}

}  // namespace

// FNV-1a, which must never change. It finds accidents, and is no signature.
std::string SavedPlan::Digest() const {
  uint64_t hash = 0xcbf29ce484222325;
  for (const std::string& part : {command, std::string(NameOf(mode)), made, Join(cluster_uids, " "), policy,
                                  shrink_args, preset, config_file, Join(waiting_pods, " ")}) {
    for (const unsigned char byte : std::string(Trim(part)) + '\n') hash = (hash ^ byte) * 0x100000001b3;
  }
  return fmt::format("plan-{:016x}", hash);
}

Result<> SavedPlan::CheckAppliable() const {
  if (mode == PlanMode::kSteered) {
    return Fail("the plan is steered, and only `stowage run --policy` can steer a pod; plan again {}",
                command == "rebalance" ? "without --steer" : "with --predicted");
  }
  if (cluster_uids.empty())
    return Fail("the plan was made from nodes with no uid, so it is of no cluster; plan on a dump");
  return {};
}

Result<Policy> SavedPlan::ReadItsPolicy() const {
  STOWAGE_ASSIGN(Policy base, policy.empty() ? Policy() : ReadPolicy(OpenMemory(policy), "the plan's policy"));
  if (command == "rebalance") return base;
  if (command == "make-room") return PolicyForSearch(std::move(base), MakeRoomArgs());
  STOWAGE_ASSIGN(const std::vector<Document> args, ReadDocuments(OpenMemory(shrink_args), "the plan's shrinkArgs"));
  if (args.size() != 1) return Fail("the plan has no shrinkArgs");
  ShrinkArgs shrink = DecodeShrink(Field(args[0]));
  STOWAGE_TRY(args[0].Status());
  return PolicyForSearch(std::move(base), std::move(shrink));
}

Result<SavedPlan> SavePlan(std::string_view command, const Plan& plan, const Policy& policy, const Cluster& cluster,
                           Time now) {
  SavedPlan saved{.command = std::string(command),
                  .mode = plan.mode,
                  .made = FormatTime(now),
                  .cluster_uids = UidsOfCluster(cluster),
                  .moves = plan.moves};
  if (!policy.source.empty()) {
    STOWAGE_ASSIGN(saved.policy, JsonToYaml(policy.source));
  }
  if (command == "shrink")
    saved.shrink_args = LastingArgsOf(std::get<ShrinkArgs>(policy.profiles[0].strategies[0].args));
  for (const Move& move : plan.moves) {
    if (move.conditions.waiting_pods && saved.waiting_pods.empty()) saved.waiting_pods = *move.conditions.waiting_pods;
  }
  saved.ready_pods = CountReadyPods(plan.moves, cluster);
  if (!plan.shrink) return saved;
  for (const ShrinkOutcome::Row& row : plan.shrink->freed)
    saved.freed.push_back({row.node, cluster.nodes()[*cluster.nodes().Find(row.node)].meta.uid});
  return saved;
}

std::string FormatSavedPlan(const SavedPlan& plan) {
  std::string text = fmt::format(
      "# `stowage apply FILE` carries this out. To strike a move or a node, delete its line. Change nothing else.\n"
      "apiVersion: {}\nkind: {}\ncommand: {}\nmode: {}\nmade: {}\ncluster: {}\n",
      kPlanVersion, kPlanKind, plan.command, NameOf(plan.mode), Quoted(plan.made), PlanList(plan.cluster_uids));
  if (!plan.waiting_pods.empty()) text += "makesRoomFor: " + PlanList(plan.waiting_pods) + "\n";
  if (!plan.freed.empty()) text += plan.Cordons() ? "free:  # Cordoned and emptied, but never deleted.\n" : "free:\n";
  for (const auto& [name, uid] : plan.freed)
    text += fmt::format("- {{node: {}, uid: {}}}\n", PlanScalar(name), PlanScalar(uid));
  text +=
      plan.command == "make-room" ? "moves:  # The nodes that they leave are cordoned until the end.\n" : "moves:\n";
  for (const Move& move : plan.moves) {
    text += fmt::format("- {{wave: {}, pod: {}, from: {}", move.wave, PlanScalar(move.pod), PlanScalar(move.from));
    if (!move.to.empty()) text += ", to: " + PlanScalar(move.to);
    if (plan.command == "rebalance") {
      text += fmt::format(", strategy: {}, why: {}", move.strategy, Quoted(move.reason));
      if (move.conditions.strategy > 0) text += fmt::format(", position: {}", move.conditions.strategy);
    }
    if (!move.workload.empty()) text += ", of: " + Quoted(move.workload);
    if (const int32_t* ready = FindOrNull(plan.ready_pods, move.workload)) text += fmt::format(", ready: {}", *ready);
    text += fmt::format(", uid: {}}}\n", PlanScalar(move.uid));
  }
  for (const auto& [key, value] :
       {std::pair("preset", &plan.preset), {"config", &plan.config_file}, {"shrinkArgs", &plan.shrink_args}}) {
    if (!value->empty()) text += fmt::format("{}: {}\n", key, Quoted(*value));
  }
  if (!plan.policy.empty()) text += "policy: |\n  " + Join(Split(Trim(plan.policy), "\n"), "\n  ") + "\n";
  return text + "digest: " + plan.Digest() + "\n";  // Last, so that a file that was cut short has none.
}

bool LooksLikeSavedPlan(std::string_view text) {
  return text.find("apiVersion: stowage/") != std::string_view::npos &&
         text.find("kind: Plan") != std::string_view::npos;
}

Result<SavedPlan> ReadSavedPlan(std::unique_ptr<ByteSource> bytes, std::string_view origin) {
  const auto as_damage = [](const Error& error) { return Error{"the plan is damaged: " + error.message}; };
  STOWAGE_ASSIGN(const std::vector<Document> documents, ReadDocuments(std::move(bytes), origin).map_error(as_damage));
  if (documents.size() != 1 || Field(documents[0])["kind"].Text() != kPlanKind)
    return Fail("{}: is not a saved plan; write one with --save on `rebalance`, `shrink` or `make-room`", origin);
  const Field root(documents[0]);
  root.RecordLookups();
  if (const std::string_view version = root["apiVersion"].Text(); version != kPlanVersion)
    return Fail("{}: has the apiVersion \"{}\", and this Stowage reads {}; plan again", origin, version, kPlanVersion);
  root.Accept({"digest"});
  if (!root["digest"])
    return Fail("{}: the plan is damaged: its last line, the digest, is missing; plan again", origin);
  SavedPlan plan = DecodeSavedPlan(root);
  if (root.Status()) root.RejectUnknownKeys();
  STOWAGE_TRY(root.Status().map_error(as_damage));
  if (root["digest"].Text() != plan.Digest())
    return Fail("{}: the plan is damaged: it was changed outside `free` and `moves`; plan again", origin);
  return plan;
}

}  // namespace stowage
