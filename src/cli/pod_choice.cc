#include "cli/pod_choice.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "report/parts.h"
#include "schedule/pod_lookup.h"

namespace stowage {

std::vector<Flag> PodChoice::FlagsAfter(std::vector<Flag> own, std::string_view what) {
  own.insert(own.end(),
             {{"-n,--namespace", &ns, "NAME",
               fmt::format("Only this namespace's {}. Also for names and manifests that give none", what)},
              AllNamespacesFlag(),
              {"-l,--selector", &selector, "SELECTOR", "Only the pods that have these labels, as in app=web"}});
  return own;
}

Flag PodChoice::NamespaceFlag() { return {"-n,--namespace", &ns, "NAME", "For names and manifests that give none"}; }

Flag PodChoice::AllNamespacesFlag() {
  return {"-A,--all-namespaces", &all_namespaces, "", "Every namespace, which is the default"};
}

Result<PodScope> PodChoice::Scope() const {
  const Result<Selector> labels = Selector::Parse(selector);
  if (!labels) return Fail("--selector: {}", labels.error().message);
  PodScope scope{.labels = *labels};
  if (!Namespace().empty()) scope.included = {ns};
  return scope;
}

Result<PodScope> PodChoice::ScopeIn(const Cluster& cluster) const {
  STOWAGE_ASSIGN(PodScope scope, Scope());
  if (!Narrows()) return scope;
  const std::vector<PodId> pods = cluster.AllPods();
  if (std::ranges::any_of(pods, [&](PodId pod) { return scope.Covers(cluster.pod(pod)); })) return scope;
  std::set<std::string_view> known;
  for (const PodId pod : pods) known.insert(cluster.pod(pod).meta.ns);
  for (const auto& [name, each] : cluster.objects().All<stowage::Namespace>()) known.insert(name);
  for (const auto& [key, each] : cluster.objects().All<Workload>()) known.insert(each.meta.ns);
  if (!Namespace().empty() && !known.contains(ns)) {
    constexpr size_t kMostNames = 3;
    const std::string some =
        known.empty() ? "" : "; the cluster has " + JoinSome({known.begin(), known.end()}, kMostNames);
    return Fail("--namespace: there is no namespace \"{}\"{}", ns, SuggestPart(ns, known, some));
  }
  if (selector.empty()) return scope;
  return Fail("--selector: no pod{} has labels that match \"{}\"", Namespace().empty() ? "" : " in " + ns, selector);
}

std::vector<std::string> SeparateNames(const Cluster& cluster, const std::vector<std::string>& words,
                                       std::string_view ns) {
  std::vector<std::string> names = WithKindInEachName(words);
  return names.size() < words.size() && LookUpPods(cluster, words[0], ns) ? words : names;
}

}  // namespace stowage
