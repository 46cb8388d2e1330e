#include "gangs/headcount.h"

#include <algorithm>
#include <cstdint>

namespace stowage {

Headcount::Headcount(const Cluster& cluster, const Group& group)
    : cluster_(&cluster), group_(&group), by_role_(group.rules.roles.size()) {
  if (!group.rules.counts_succeeded) return;
  for (const PodId member : group.members) {
    if (cluster.pod(member).status.phase == Phase::kSucceeded) Add(member);
  }
  const std::vector<GroupRules::Role>& roles = group.rules.roles;
  for (const std::string_view name : cluster.index<Groups>().RolesOfDeparted(group)) {
    const auto role = std::ranges::find(roles, name, &GroupRules::Role::name);
    Count(role == roles.end() ? std::nullopt : std::optional<size_t>(role - roles.begin()), 1);
  }
  succeeded_ = total_;
}

Headcount Headcount::OfPlaced(const Cluster& cluster, const Group& group) {
  Headcount count(cluster, group);
  for (const PodId member : group.members) {
    if (IsInPlace(cluster, member)) count.Add(member);
  }
  return count;
}

void Headcount::Add(PodId member, int32_t delta) {
  Count(by_role_.empty() ? std::nullopt : cluster_->index<Groups>().RoleOf(*group_, cluster_->ClassOf(member)), delta);
}

void Headcount::Count(std::optional<size_t> role, int32_t delta) {
  total_ += delta;
  if (role) by_role_[*role] += delta;
}

int32_t Headcount::MissingIn(size_t role) const {
  return std::max(0, group_->rules.roles[role].minimum - by_role_[role]);
}

int32_t Headcount::Missing() const {
  int64_t in_roles = 0;
  for (size_t role = 0; role < by_role_.size(); ++role) in_roles += MissingIn(role);
  return std::max(static_cast<int32_t>(std::min<int64_t>(in_roles, INT32_MAX)), group_->rules.minimum - total_);
}

std::string Headcount::Describe() const {
  const GroupRules& rules = group_->rules;
  std::string overall = fmt::format("{} of {} members", total_, rules.minimum);
  for (size_t role = 0; role < by_role_.size(); ++role) {
    if (MissingIn(role) == 0) continue;
    const std::string in_role = fmt::format("{} of {} members in the role {}", by_role_[role],
                                            rules.roles[role].minimum, rules.roles[role].name);
    return total_ < rules.minimum ? fmt::format("{} ({})", overall, in_role) : in_role;
  }
  return overall;
}

}  // namespace stowage
