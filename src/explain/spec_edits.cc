#include "explain/spec_edits.h"

#include <algorithm>
#include <span>

#include "base/text.h"

namespace stowage {
namespace {

// Nobody writes a memory request to the byte.
int64_t RoundedDown(std::string_view resource, int64_t amount) {
  constexpr int64_t kMebibyte = int64_t{1} << 20;
  return IsCountedInBytes(resource) && amount >= kMebibyte ? amount / kMebibyte * kMebibyte : amount;
}

Container* LargestRequester(PodSpec& spec, std::string_view resource) {
  Container* largest = nullptr;
  for (auto* containers : {&spec.containers, &spec.init_containers}) {
    for (Container& each : *containers) {
      if (!largest || each.requests.Amount(resource) > largest->requests.Amount(resource)) largest = &each;
    }
  }
  return largest;
}

// Takes the excess from the largest request, or half of that request where it is too small to give it all.
bool LowerTotal(PodSpec& spec, const std::string& resource, int64_t target) {
  constexpr int kMostSteps = 64;
  for (int step = 0; step < kMostSteps; ++step) {
    // A pod-level request may not be below its containers' sum, so they come first.
    const int64_t containers_excess = PodRequests(spec, {.pod_level = false}).Amount(resource) - target;
    const int64_t excess = containers_excess > 0 ? containers_excess : PodRequests(spec).Amount(resource) - target;
    if (excess <= 0) return true;
    Container* container = containers_excess > 0 ? LargestRequester(spec, resource) : nullptr;
    ResourceList& requests = container ? container->requests : spec.pod_requests;
    const int64_t asked = requests.Amount(resource);
    const int64_t lowered = RoundedDown(resource, asked > excess ? asked - excess : asked / 2);
    if (lowered == 0) return false;
    requests[resource] = QuantityOf(resource, lowered);
    if (container && IsExtendedResource(resource)) container->limits[resource] = requests[resource];
  }
  return false;
}

void DescribeLowering(const PodSpec& before, const PodSpec& after, const std::string& resource,
                      std::vector<std::string>& steps) {
  const auto describe = [&](const ResourceList& from, const ResourceList& to, std::string_view whose) {
    if (from.Amount(resource) == to.Amount(resource)) return;
    steps.push_back(fmt::format("lower the {} request{} from {} to {}", resource, whose,
                                FormatAmount(resource, from.Amount(resource)),
                                FormatAmount(resource, to.Amount(resource))));
  };
  describe(before.pod_requests, after.pod_requests, " of the pod");
  const bool has_several = before.containers.size() + before.init_containers.size() > 1;
  for (const auto list : {&PodSpec::init_containers, &PodSpec::containers}) {
    for (size_t i = 0; i < (before.*list).size(); ++i) {
      const Container& container = (before.*list)[i];
      describe(container.requests, (after.*list)[i].requests, has_several ? " of container " + container.name : "");
    }
  }
}

// Gathers edits by rule. Each `change` is made to a fresh copy of the spec.
class Relaxations {
 public:
  explicit Relaxations(const PodSpec& spec) : spec_(spec) {}

  void StartRule() { rules_.emplace_back(); }
  template <class Change>
  SpecEdit& Add(std::string step, Change change) {
    SpecEdit& edit = rules_.back().emplace_back(SpecEdit{.spec = spec_, .steps = {std::move(step)}});
    change(edit.spec);
    return edit;
  }
  template <class Change>
  void AddNodeEdit(std::string step, Change change) {
    Add(std::move(step), [&](PodSpec& spec) {
      NodeConstraints rules = *spec.node_constraints;
      change(rules);
      spec.node_constraints = std::move(rules);
    });
  }
  std::vector<std::vector<SpecEdit>> Take() { return std::move(rules_); }

 private:
  const PodSpec& spec_;
  std::vector<std::vector<SpecEdit>> rules_;
};

// The requirement with a value that nodes have, where it asks for one that none has and that looks like a slip.
std::optional<Requirement> Respelt(Requirement requirement, const NodeTable& nodes) {
  if (requirement.op != Requirement::Operator::kIn || requirement.values.size() != 1) return std::nullopt;
  if (nodes.Matching(Selector{.requirements = {requirement}}).Any()) return std::nullopt;
  std::vector<std::string_view> values;
  for (const NodeId node : nodes.all()) values.push_back(nodes[node].meta.labels.Value(requirement.key));
  values.erase(std::ranges::unique(values).begin(), values.end());
  requirement.values[0] = NearestName(requirement.values[0], values);
  return requirement.values[0].empty() ? std::nullopt : std::optional(std::move(requirement));
}

void RelaxNodeConstraints(const NodeConstraints& rules, const NodeTable* nodes, Relaxations& all) {
  // `list_in` finds the requirement's list in a copy of the rules.
  const auto relax = [&](const Requirement& asked, std::string_view place, auto list_in) {
    all.StartRule();
    if (const std::optional<Requirement> meant = nodes ? Respelt(asked, *nodes) : std::nullopt) {
      all.AddNodeEdit(
          fmt::format("change {}, which no node has, to {} in {}", asked.ToString(), meant->ToString(), place),
          [&](NodeConstraints& edited) { std::ranges::replace(list_in(edited), asked, *meant); });
    }
    all.AddNodeEdit(fmt::format("remove {} from {}", asked.ToString(), place), [&](NodeConstraints& edited) {
      const bool had_empty_term = edited.required && Contains(*edited.required, NodeSelectorTerm());
      std::erase(list_in(edited), asked);
      if (!had_empty_term && edited.required && Contains(*edited.required, NodeSelectorTerm())) edited.required.reset();
    });
  };
  for (const Requirement& asked : rules.selector.requirements) {
    relax(asked, "the nodeSelector", [](NodeConstraints& edited) -> auto& { return edited.selector.requirements; });
  }
  for (size_t i = 0; rules.required && i < rules.required->size(); ++i) {
    for (const Requirement& asked : (*rules.required)[i].labels) {
      relax(asked, "the required node affinity",
            [i](NodeConstraints& edited) -> auto& { return (*edited.required)[i].labels; });
    }
  }
}

void RelaxSpread(const std::vector<SpreadConstraint>& constraints, Relaxations& all) {
  for (size_t i = 0; i < constraints.size(); ++i) {
    const SpreadConstraint& constraint = constraints[i];
    if (!constraint.hard) continue;
    const int32_t wider = std::min(constraint.max_skew, INT32_MAX - 1) + 1;
    all.StartRule();
    if (constraint.min_domains > 1) {
      all.Add("remove minDomains for " + constraint.topology_key,
              [&](PodSpec& spec) { spec.spread[i].min_domains = 1; });
    }
    all.Add(fmt::format("raise maxSkew for {} from {} to {}", constraint.topology_key, constraint.max_skew, wider),
            [&](PodSpec& spec) { spec.spread[i].max_skew = wider; });
    all.Add(fmt::format("set whenUnsatisfiable for {} to ScheduleAnyway", constraint.topology_key),
            [&](PodSpec& spec) { spec.spread[i].hard = false; });
  }
}

void RelaxAffinity(const std::vector<AffinityTerm>& terms, Relaxations& all) {
  using Kind = AffinityTerm::Kind;
  for (const AffinityTerm& term : terms) {
    const bool anti = term.kind == Kind::kRequiredAnti;
    if (!anti && term.kind != Kind::kRequired) continue;
    all.StartRule();
    SpecEdit& edit =
        all.Add(fmt::format("make the pod {} on {} by {} preferred, not required", anti ? "anti-affinity" : "affinity",
                            term.pods.labels.ToString(), term.topology_key),
                [&](PodSpec& spec) { spec = WithTermPreferred(std::move(spec), term); });
    if (anti) edit.mutual_term = term;
  }
}

}  // namespace

bool SpecEdit::LowerRequests(const Cluster& cluster, NodeId node, const std::vector<PodResources::Amount>& counted) {
  for (const PodResources::Amount& amount : counted) {
    const ResourceColumn& column = cluster.resources()[amount.resource];
    if (column.Free(node) >= amount.requested) continue;
    const PodSpec before = spec;
    if (column.Free(node) <= 0 || !LowerTotal(spec, column.name(), column.Free(node))) return false;
    DescribeLowering(before, spec, column.name(), steps);
    lowered[column.name()] = *PodRequests(spec).Find(column.name());
  }
  return true;
}

bool SpecEdit::TolerateTaints(const Node& node) {
  Tolerations tolerations = *spec.tolerations;
  for (const Taint& taint : node.taints) {
    if (!taint.BarsScheduling() || Tolerates(tolerations, taint)) continue;
    if (taint.ReportsCondition()) return false;
    tolerations.push_back({.key = taint.key, .value = taint.value, .effect = taint.effect});
    tolerated.push_back(taint);
    steps.push_back("add a toleration for " + taint.ToString());
  }
  spec.tolerations = std::move(tolerations);
  return true;
}

void SpecEdit::DropUnmetNodeConstraints(const Node& node) {
  NodeConstraints rules = *spec.node_constraints;
  std::erase_if(rules.selector.requirements, [&](const Requirement& requirement) {
    const bool unmet = !requirement.Accepts(node.meta.labels.Find(requirement.key));
    if (unmet) steps.push_back(fmt::format("remove {} from the nodeSelector", requirement.ToString()));
    return unmet;
  });
  if (rules.required && !MatchesAny(*rules.required, node.meta)) {
    rules.required.reset();
    steps.emplace_back("remove the required node affinity");
  }
  spec.node_constraints = std::move(rules);
}

PodSpec WithTermPreferred(PodSpec spec, const AffinityTerm& required) {
  using Kind = AffinityTerm::Kind;
  AffinityTerm preferred = required;
  preferred.kind = required.kind == Kind::kRequiredAnti ? Kind::kPreferredAnti : Kind::kPreferred;
  preferred.weight = 100;
  std::ranges::replace(spec.affinity, required, preferred);
  return spec;
}

std::vector<std::vector<SpecEdit>> SpreadPolicyEdits(const PodSpec& spec) {
  Relaxations all(spec);
  for (const auto& policy : {std::pair("nodeTaintsPolicy", &SpreadConstraint::honors_taints),
                             std::pair("nodeAffinityPolicy", &SpreadConstraint::honors_node_affinity)}) {
    std::vector<std::string_view> keys;
    for (const SpreadConstraint& each : spec.spread) {
      if (each.hard && !(each.*policy.second)) keys.push_back(each.topology_key);
    }
    const auto honor_for = [&](std::span<const std::string_view> chosen) {
      all.Add(fmt::format("set {} for {} to Honor", policy.first, Join(chosen, " and ")), [&](PodSpec& edited) {
        for (SpreadConstraint& each : edited.spread) {
          if (each.hard && Contains(chosen, each.topology_key)) each.*policy.second = true;
        }
      });
    };
    all.StartRule();
    for (const std::string_view& key : keys) honor_for({&key, 1});
    if (keys.size() > 1) honor_for(keys);
  }
  return all.Take();
}

std::vector<std::vector<SpecEdit>> SingleRelaxations(const PodSpec& spec, const NodeTable* nodes) {
  Relaxations all(spec);
  RelaxNodeConstraints(*spec.node_constraints, nodes, all);
  RelaxSpread(spec.spread, all);
  RelaxAffinity(spec.affinity, all);
  for (const HostPort& port : spec.HostPorts()) {
    all.StartRule();
    all.Add(fmt::format("give up host port {}/{}", port.port, port.protocol), [&](PodSpec& edited) {
      for (auto* containers : {&edited.containers, &edited.init_containers}) {
        for (Container& container : *containers) std::erase(container.host_ports, port);
      }
    });
  }
  return all.Take();
}

}  // namespace stowage
