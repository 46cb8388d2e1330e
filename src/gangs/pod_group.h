#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/meta.h"
#include "model/resources.h"

// The one model of a group of pods. Each dialect's reader fills it in, and the engine reads nothing else.
namespace stowage {

struct Dialect;

// How preemption may take a group's members, from the most lenient to the least.
enum class Disruption {
  kSingle,        // One at a time, even below its minimum.
  kKeepsMinimum,  // Down to its minimum, or else all of them.
  kAll,           // All of them or none.
  kNever,
};

struct GroupRules {
  struct Role {
    std::string name;
    int32_t minimum = 0;

    bool operator==(const Role&) const = default;
  };

  int32_t minimum = 0;
  std::vector<Role> roles;
  bool counts_succeeded = false;  // Whether members that have succeeded count toward the minimums.
  ResourceList min_resources;     // What must be free in the cluster before it starts.

  // Node labels. All members go to nodes with one value of each.
  std::string required_topology;
  std::string preferred_topology;

  std::optional<int32_t> priority;
  std::string priority_class;
  bool never_preempts = false;
  Disruption disruption = Disruption::kKeepsMinimum;

  std::vector<std::string> linked;  // The groups that must start with it, as "namespace/name".
  std::string parent;               // The CompositePodGroup that it is part of.

  std::string fault;                 // Why none of its pods may be placed.
  std::vector<std::string> ignored;  // A sentence for each thing that it asks for and does not get.

  bool operator==(const GroupRules&) const = default;
};

// What the scheduler has written to a group's object.
struct GroupStatus {
  struct Condition {
    std::string type;
    bool holds = false;
    std::string reason;
    std::string message;

    bool operator==(const Condition&) const = default;
  };

  std::string phase;
  int32_t running = 0;
  int32_t succeeded = 0;
  std::vector<Condition> conditions;
};

// The object that declares a group, in any dialect.
struct PodGroup {
  ObjectMeta meta;
  const Dialect* dialect = nullptr;
  GroupRules rules;
  std::vector<std::pair<std::string, GroupRules>> parts;  // Where one object declares several groups, by name.
  GroupStatus status;

  // Four kinds are named PodGroup, so the key begins with the dialect.
  static std::string KeyOf(const Dialect& dialect, std::string_view ns, std::string_view name);
  std::string StoreKey() const { return KeyOf(*dialect, meta.ns, meta.name); }
};

// A group of groups. The `minimum` of its rules counts groups.
struct CompositePodGroup {
  ObjectMeta meta;
  GroupRules rules;
};

// Which group a pod says that it is in.
struct Membership {
  const Dialect* dialect = nullptr;
  std::string_view name;  // Of the group's object. Empty while a controller has yet to say.
  std::string_view part;
  std::string_view replica;  // Pods of one part are separate groups if this differs.
  std::string_view role;

  // Tells the group from every other.
  std::string GroupKey(std::string_view ns) const;
};

// A pod that has succeeded. A live scheduler does not keep such pods, and this is all that it needs of one.
struct SucceededPod {
  ObjectMeta meta;
  std::string group_key;  // Empty if it was in no group.
  std::string role;
};

}  // namespace stowage
