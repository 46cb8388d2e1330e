#include "controllers/workload_name.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "base/text.h"
#include "controllers/templates.h"

namespace stowage {
namespace {

std::string InLowerCase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

// As in deploy, deployment, Deployments or deployment.apps.
bool SpellsKind(std::string_view text, std::string_view kind) {
  constexpr std::pair<std::string_view, std::string_view> kShortNames[] = {
      {"deploy", "Deployment"}, {"rs", "ReplicaSet"}, {"sts", "StatefulSet"},         {"ds", "DaemonSet"},
      {"cj", "CronJob"},        {"po", "Pod"},        {"rc", "ReplicationController"}};
  const std::string word = InLowerCase(text.substr(0, text.find('.')));
  const std::string singular = InLowerCase(kind);
  return word == singular || word == singular + "s" || Contains(kShortNames, std::pair(std::string_view(word), kind));
}

}  // namespace

WorkloadName TopOwnerOf(const Pod& pod, const ObjectStore& objects) {
  const OwnerReference* owner = pod.meta.Controller();
  if (!owner || owner->kind == "Node") return {pod.meta.ns, pod.meta.name, "Pod"};
  if (const Workload* controller = FindController(pod.meta, objects)) {
    if (controller->meta.Controller()) owner = controller->meta.Controller();
  } else if (const std::string* hash = pod.meta.labels.Find(kTemplateHashLabel);
             hash && owner->kind == "ReplicaSet" && owner->name.ends_with("-" + *hash)) {
    // A dump of pods alone still shows the Deployment, in the name that it gave its ReplicaSet.
    return {pod.meta.ns, owner->name.substr(0, owner->name.size() - hash->size() - 1), "Deployment"};
  }
  return {pod.meta.ns, owner->name, owner->kind};
}

Result<std::optional<WorkloadName>> MatchWorkloadName(std::string_view text, std::string_view ns,
                                                      const std::set<WorkloadName>& known) {
  const std::vector<std::string_view> parts = Split(text, "/");
  std::vector<WorkloadName> meant;
  std::ranges::copy_if(known, std::back_inserter(meant), [&](const WorkloadName& each) {
    if (parts.empty() || each.name != parts.back()) return false;
    const bool in_namespace = ns.empty() || each.ns == ns;
    if (parts.size() == 1) return in_namespace;
    if (parts.size() == 2) return each.ns == parts[0] || (in_namespace && SpellsKind(parts[0], each.kind));
    return parts.size() == 3 && each.ns == parts[0] && SpellsKind(parts[1], each.kind);
  });
  if (meant.size() <= 1) return meant.empty() ? std::nullopt : std::optional(meant[0]);
  constexpr size_t kShown = 2;
  std::vector<std::string> choices;
  for (const WorkloadName& each : std::span(meant).first(std::min(kShown, meant.size())))
    choices.push_back(fmt::format("{}/{}/{}", each.ns, InLowerCase(each.kind), each.name));
  return Fail("{} are named {}; choose one, such as {}", Counted(meant.size(), "workload"), parts.back(),
              Join(choices, ", "));
}

std::vector<std::string> WithKindInEachName(std::vector<std::string> words) {
  constexpr std::string_view kKinds[] = {"Pod",       "Deployment", "ReplicaSet", "StatefulSet",
                                         "DaemonSet", "Job",        "CronJob",    "ReplicationController"};
  const auto is_first = [&](std::string_view kind) { return SpellsKind(words[0], kind); };
  if (words.size() < 2 || Contains(words[0], '/') || std::ranges::none_of(kKinds, is_first)) return words;
  for (std::string& word : std::span(words).subspan(1)) {
    if (!Contains(word, '/')) word = fmt::format("{}/{}", words[0], word);
  }
  words.erase(words.begin());
  return words;
}

std::string SuggestWorkloadName(std::string_view text, const std::set<WorkloadName>& known) {
  std::vector<std::string_view> names;
  names.reserve(known.size());
  for (const WorkloadName& each : known) names.emplace_back(each.name);
  const std::string_view nearest = NearestName(text.substr(text.rfind('/') + 1), names);
  const auto found = std::ranges::find(known, nearest, &WorkloadName::name);
  return found == known.end() ? "" : fmt::format("; did you mean \"{}\"?", found->Key());
}

}  // namespace stowage
