#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "cluster/cluster.h"
#include "rebalance/policy/policy_fields.h"

namespace stowage {

// kubectl's -n, -A and -l. They choose what a command answers for; the model always holds the whole cluster.
// Unlike kubectl's, the default is every namespace, since that is what the released commands have always covered.
struct PodChoice {
  std::string ns;
  bool all_namespaces = false;
  std::string selector;

  // All three, after the command's own flags. `what` is what they narrow, such as "pods".
  std::vector<Flag> FlagsAfter(std::vector<Flag> own, std::string_view what);
  // For a command that has nothing to narrow.
  Flag NamespaceFlag();
  Flag AllNamespacesFlag();

  // Empty for all.
  std::string_view Namespace() const { return all_namespaces ? std::string_view() : ns; }
  bool Narrows() const { return !Namespace().empty() || !selector.empty(); }
  [[nodiscard]] Result<PodScope> Scope() const;
  // The same, but a choice that matches nothing fails: it is a slip, and its answer would be that all is well.
  [[nodiscard]] Result<PodScope> ScopeIn(const Cluster& cluster) const;
};

// The names on a command line, each of which may now be looked up alone. A first word such as "deploy" is the kind
// of the rest, unless something has that name.
std::vector<std::string> SeparateNames(const Cluster& cluster, const std::vector<std::string>& words,
                                       std::string_view ns);

}  // namespace stowage
