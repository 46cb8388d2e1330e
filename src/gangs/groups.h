#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/warning_set.h"
#include "cluster/cluster.h"
#include "gangs/dialect.h"

namespace stowage {

// A group as it stands in a cluster: its members, and the rules that its object and its members give it.
struct Group {
  const Dialect* dialect = nullptr;
  std::string key;
  std::string ns;
  std::string name;
  std::string part;
  std::string replica;
  std::vector<PodId> members;  // In any state.

  bool is_declared = false;
  GroupRules rules;
  int32_t priority = INT32_MIN;  // The highest of its own and its members'.
  std::optional<Time> created;   // Of its object, or else of its oldest member.

  // "namespace/name", and the part and the replica where it has them.
  std::string Title() const;
  // Why none of its pods may be placed, however many there are, or nothing.
  std::optional<std::string> WhyUnusable() const;
};

using GroupPtr = std::shared_ptr<const Group>;

// The cluster's groups, as a Cluster::index. A cluster in which no group matters never builds it.
// A group's rules are read again only when an object or its members have changed.
class Groups final : public PodListener, public ObjectListener {
 public:
  explicit Groups(const Cluster& cluster);

  // Null for a pod in no group.
  GroupPtr Of(const PodClass& pod);
  // It may have no members, and no object.
  GroupPtr Named(const Dialect& dialect, std::string_view ns, std::string_view name);
  // Any pod of the group that has this key, if it has one.
  std::optional<PodId> AnyMemberOf(std::string_view key) const;
  // The position of a member's role in its group's rules, if it has one there.
  std::optional<size_t> RoleOf(const Group& group, const PodClass& member);
  // The roles of the members that have succeeded, and that the cluster knows only as a SucceededPod.
  std::vector<std::string_view> RolesOfDeparted(const Group& group) const;

  // What the groups that were read since the last call ask for in vain.
  std::vector<std::string> TakeWarnings();

  void OnPod(PodId pod, int32_t delta) override;
  void OnObjectChange(const Object* before, const Object* after) override;

 private:
  struct Entry : Group {
    std::optional<uint64_t> read_at;  // The objects' revision. Nothing where the rules must be read again.
    bool has_object = false;
  };
  struct Slot {
    uint64_t serial = 0;
    std::shared_ptr<Entry> group;
    std::string_view role;  // Into the class.
  };

  Slot& SlotOf(const PodClass& pod);
  std::shared_ptr<Entry> Find(const Membership& membership, std::string_view ns) const;
  void Refresh(Entry& group, const PodClass* newcomer = nullptr);
  void ReadObject(Entry& group) const;
  void ReadMemberPod(Entry& group, PodId pod) const;
  static void ReadMemberClass(Entry& group, const PodClass& pod);
  void NoteSucceeded(const SucceededPod& pod, bool is_stored);

  const Cluster& cluster_;
  FlatMap<std::string, std::shared_ptr<Entry>> groups_;  // Those that have members.
  IdVector<ClassId, Slot> slots_;
  FlatMap<std::string, std::map<std::string, std::string>> succeeded_;  // By group, each pod's role.
  WarningSet warnings_;
};

}  // namespace stowage
