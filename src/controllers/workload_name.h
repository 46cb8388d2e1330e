#pragma once

#include <compare>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "model/object_store.h"

namespace stowage {

// What people call a group of pods: a Deployment, and not its ReplicaSet. A bare pod is its own, of the kind "Pod".
struct WorkloadName {
  std::string ns;
  std::string name;
  std::string kind;

  std::string Key() const { return ObjectKey(ns, name); }
  // "Deployment shop/web"
  std::string Title() const { return kind + " " + Key(); }
  auto operator<=>(const WorkloadName&) const = default;
};

WorkloadName TopOwnerOf(const Pod& pod, const ObjectStore& objects);

// The one of `known` that a person means by web, shop/web, deploy/web or shop/deploy/web. A kind may be spelt in any
// way that kubectl takes. `ns`, unless it is empty, is for a name that has none. It fails where several are meant.
[[nodiscard]] Result<std::optional<WorkloadName>> MatchWorkloadName(std::string_view text, std::string_view ns,
                                                                    const std::set<WorkloadName>& known);

// kubectl's other form: "deploy web api" becomes deploy/web and deploy/api.
std::vector<std::string> WithKindInEachName(std::vector<std::string> words);

// Ends a message about a name that matched nothing, as Suggest does.
std::string SuggestWorkloadName(std::string_view text, const std::set<WorkloadName>& known);

}  // namespace stowage
