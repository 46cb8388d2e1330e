#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <string>
#include <string_view>

#include "base/hash.h"

namespace stowage {

// Hashes strings and string views alike, and any type with a hash() method.
struct Hasher {
  using is_transparent = void;

  template <class T>
  size_t operator()(const T& value) const {
    if constexpr (std::is_convertible_v<const T&, std::string_view>) {
      return HashText(value);
    } else if constexpr (requires { value.hash(); }) {
      return value.hash();
    } else {
      return boost::hash<T>{}(value);
    }
  }
};

// Iteration order is the same in every run. An insertion may move the elements.
template <class Key, class Value>
using FlatMap = boost::unordered_flat_map<Key, Value, Hasher, std::equal_to<>>;

template <class Key>
using FlatSet = boost::unordered_flat_set<Key, Hasher, std::equal_to<>>;

// The value stored under `key`, or null.
template <class Map, class Key>
auto* FindOrNull(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace stowage
