#pragma once

#include <string>
#include <vector>

#include "model/pod.h"
#include "rebalance/policy/eviction_order.h"
#include "syntax/field.h"

namespace stowage {

// Parts that the args of many plugins share. Faults go to the Field's document.

// The pods that a strategy looks at.
struct PodScope {
  std::vector<std::string> included;  // Namespaces. Empty for all.
  std::vector<std::string> excluded;
  Selector labels;

  bool Covers(const Pod& pod) const;
};

// An object with `include` or `exclude`.
PodScope DecodeNamespaces(Field namespaces);
// A plugin's `namespaces` and `labelSelector`.
PodScope DecodePodScope(Field args);

// An absent selector selects everything.
Selector DecodeOptionalSelector(Field selector);
// A selector in kubectl's form.
Selector DecodeSelectorText(Field text);

// The items of a list, each of which must be one of `valid`.
std::vector<std::string> DecodeNames(Field list, std::initializer_list<std::string_view> valid);

ResourceWeights DecodeWeights(Field weights);

// What is wrong with a resource's name, or nothing.
std::optional<std::string> FaultInResourceName(std::string_view name);

}  // namespace stowage
