#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "model/meta.h"

namespace stowage {

struct Requirement {
  enum class Operator { kIn, kNotIn, kExists, kDoesNotExist, kGt, kLt };

  std::string key;
  Operator op = Operator::kIn;
  std::vector<std::string> values;

  // `value` is null where the label is absent.
  bool Accepts(const std::string* value) const;
  std::string ToString() const;
  auto operator<=>(const Requirement&) const = default;
};

// Selects what meets every requirement, so the empty selector selects everything.
struct Selector {
  std::vector<Requirement> requirements;
  bool selects_nothing = false;  // What an absent selector means in most of the API.

  static Selector Nothing() { return {.selects_nothing = true}; }
  static Selector Of(const Labels& labels);
  // Reads kubectl's form: "a=b,c!=d,e in (f,g),!h".
  [[nodiscard]] static Result<Selector> Parse(std::string_view text);

  bool Matches(const Labels& labels) const;
  bool SelectsEverything() const { return requirements.empty() && !selects_nothing; }
  // Adds a requirement unless it is already there.
  void Require(Requirement requirement);
  std::string ToString() const;
  bool operator==(const Selector&) const = default;
};

uint64_t HashOf(const Selector& selector);

// A term with no requirement at all matches no node.
struct NodeSelectorTerm {
  std::vector<Requirement> labels;
  std::vector<Requirement> names;  // matchFields, whose only field is metadata.name.

  bool Matches(const ObjectMeta& node) const;
  std::string ToString() const;
  bool operator==(const NodeSelectorTerm&) const = default;
};

// A node must match one of the terms.
using NodeSelectorTerms = std::vector<NodeSelectorTerm>;

bool MatchesAny(const NodeSelectorTerms& terms, const ObjectMeta& node);

// Pods chosen by their labels and their namespace.
struct PodSelector {
  Selector labels;
  std::vector<std::string> namespaces;
  Selector namespace_labels = Selector::Nothing();  // Adds to `namespaces`.

  bool operator==(const PodSelector&) const = default;
};

uint64_t HashOf(const PodSelector& selector);

}  // namespace stowage
