// Hashes of the model's values. Fields are found by reflection, so a new field cannot be forgotten.

#include <boost/pfr/core.hpp>
#include <ranges>

#include "base/hash.h"
#include "model/pod_spec.h"
#include "model/resource_claim.h"

namespace stowage {
namespace {

template <class T>
uint64_t HashFields(const T& value) {
  uint64_t hash = 0;
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    hash = static_cast<uint64_t>(value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    hash = value.empty() ? 0 : HashText(value);
  } else if constexpr (requires { value.hash(); }) {
    hash = value.hash();
  } else if constexpr (requires { value.has_value(); }) {
    hash = value ? MixHash(1, HashFields(*value)) : 0;
  } else if constexpr (std::ranges::range<T>) {
    for (const auto& element : value) hash = MixHash(hash, HashFields(element));
  } else {
    boost::pfr::for_each_field(value, [&](const auto& field) { hash = MixHash(hash, HashFields(field)); });
  }
  return hash;
}

}  // namespace

uint64_t HashOf(const std::vector<Label>& labels) { return HashFields(labels); }
uint64_t HashOf(const Tolerations& tolerations) { return HashFields(tolerations); }
uint64_t HashOf(const NodeConstraints& rules) { return HashFields(rules); }
uint64_t HashOf(const Selector& selector) { return HashFields(selector); }
uint64_t HashOf(const PodSelector& selector) { return HashFields(selector); }
uint64_t HashOf(const AffinityTerm& term) { return HashFields(term); }
uint64_t HashOf(const Resize& resize) { return HashFields(resize); }
uint64_t HashOf(const ResourceClaimSpec& spec) { return HashFields(spec); }
uint64_t HashOf(const PodSpec& spec) { return HashFields(spec); }

}  // namespace stowage
