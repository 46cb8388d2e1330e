// Koordinator's gangs, which a PodGroup declares, or else the pods' own annotations.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/text.h"
#include "gangs/dialects/readers.h"
#include "syntax/json_parser.h"

namespace stowage {
namespace {

constexpr std::string_view kKoordGangLabels[] = {"pod-group.scheduling.sigs.k8s.io",
                                                 "pod-group.scheduling.sigs.k8s.io/name"};
constexpr std::string_view kKoordMinimumLabel = "pod-group.scheduling.sigs.k8s.io/min-available";
constexpr std::string_view kKoordGangAnnotation[] = {"gang.scheduling.koordinator.sh/name"};
constexpr std::string_view kKoordMinimum = "gang.scheduling.koordinator.sh/min-available";
constexpr std::string_view kKoordLinks = "gang.scheduling.koordinator.sh/groups";
constexpr std::string_view kKoordMode = "gang.scheduling.koordinator.sh/mode";
constexpr std::string_view kKoordMatchPolicy = "gang.scheduling.koordinator.sh/match-policy";
constexpr std::string_view kKoordTopology = "gang.scheduling.koordinator.sh/network-topology-spec";
constexpr std::string_view kKoordWaitingTime = "gang.scheduling.koordinator.sh/waiting-time";
constexpr std::string_view kKoordTotal = "gang.scheduling.koordinator.sh/total-number";
constexpr std::string_view kKoordAnnotations[] = {kKoordWaitingTime, kKoordTotal,       kKoordMinimum, kKoordLinks,
                                                  kKoordMode,        kKoordMatchPolicy, kKoordTopology};

void ReadLinks(std::string_view text, GroupRules& rules) {
  JsonParser parser;
  const Result<const Document*> parsed = parser.Parse(text, kKoordLinks);
  const std::vector<std::string> keys = parsed ? Field(**parsed).Strings() : std::vector<std::string>();
  const auto is_key = [](const std::string& key) { return std::ranges::count(key, '/') == 1 && !key.ends_with('/'); };
  if (!parsed || !(*parsed)->Status() || !std::ranges::all_of(keys, is_key)) {
    rules.fault = fmt::format(R"({} is not a JSON list such as ["namespace/a", "namespace/b"])", kKoordLinks);
    return;
  }
  for (const std::string& key : keys) {
    if (!Contains(rules.linked, key)) rules.linked.push_back(key);
  }
}

// Those that may stand on the pods or on the PodGroup.
void ReadKoordinatorAnnotations(const Labels& annotations, GroupRules& rules) {
  if (const std::string_view links = annotations.Value(kKoordLinks); !links.empty()) ReadLinks(links, rules);
  if (annotations.Value(kKoordMode) == "NonStrict")
    Ignore(rules, fmt::format("{} (NonStrict)", kKoordMode), "a gang that does not fit holds no nodes");
  if (annotations.Has(kKoordWaitingTime)) Ignore(rules, kKoordWaitingTime, kNoMemberWaits);
  if (annotations.Has(kKoordTotal))
    Ignore(rules, kKoordTotal, "the gang is tried as soon as it has its minimum of pods");
  // By default Koordinator lets pods go singly after the first quorum, so a Job's last pods must not wait for more.
  const std::string_view policy = annotations.Value(kKoordMatchPolicy);
  rules.counts_succeeded = rules.counts_succeeded || policy.empty() || policy == "once-satisfied";
  if (!policy.empty() && policy != "waiting-and-running")
    Ignore(rules, fmt::format("{} ({})", kKoordMatchPolicy, policy), "bound and new members must reach the minimum");
  if (const std::string_view topology = annotations.Value(kKoordTopology);
      topology.find("MustGather") != std::string_view::npos) {
    RefuseTopology(rules, kKoordTopology);
  } else if (!topology.empty()) {
    Ignore(rules, kKoordTopology, "Stowage does not read Koordinator's network topology");
  }
}

bool DeclareKoordinatorGang(const PodMarks& pod, GroupRules& rules) {
  const std::string* text = pod.annotations.Find(kKoordMinimum);
  if (!text) text = pod.labels.Find(kKoordMinimumLabel);
  if (!text) return false;
  const std::optional<int64_t> minimum = ParseInteger(*text);
  if (!minimum || *minimum < 0 || *minimum > INT32_MAX) {
    rules.fault = fmt::format("{} is \"{}\"; write a whole number", kKoordMinimum, *text);
    return true;
  }
  if (rules.minimum > 0 && rules.minimum != *minimum)
    Ignore(rules, fmt::format("the lesser {}", kKoordMinimum), "its members disagree, so the largest holds");
  rules.minimum = std::max(rules.minimum, static_cast<int32_t>(*minimum));
  ReadKoordinatorAnnotations(pod.annotations, rules);
  return true;
}

Object DecodeKoordinatorGroup(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  GroupRules rules = DecodeMinimums(object["spec"]);
  IgnoreTimeout(object["spec"], rules);
  ReadKoordinatorAnnotations(meta.annotations, rules);
  return MakePodGroup(kKoordinatorDialect, object, std::move(meta), std::move(rules));
}

std::optional<Membership> KoordinatorMembership(const PodMarks& pod) {
  return MemberOf(FirstOf({pod.labels.Value(kKoordGangLabels[0]), pod.labels.Value(kKoordGangLabels[1]),
                           pod.annotations.Value(kKoordGangAnnotation[0])}));
}

constexpr KindInfo kKoordinatorKind =
    GroupKind("scheduling.sigs.k8s.io/v1alpha1", "PodGroup", "podgroups", DecodeKoordinatorGroup);

}  // namespace

constexpr Dialect kKoordinatorDialect = {.name = "Koordinator",
                                         .kind = &kKoordinatorKind,
                                         .joining_labels = kKoordGangLabels,
                                         .joining_annotations = kKoordGangAnnotation,
                                         .other_annotations = kKoordAnnotations,
                                         .membership = KoordinatorMembership,
                                         .declare = DeclareKoordinatorGang};

}  // namespace stowage
