#pragma once

#include <algorithm>
#include <vector>

#include "base/assert.h"

namespace stowage {

// Adds one `item` to the end, or takes out the last that equals it.
template <class List>
void SetListed(List& list, const typename List::value_type& item, bool is_listed) {
  if (is_listed) return list.push_back(item);
  const auto found = std::find(list.rbegin(), list.rend(), item);
  STOWAGE_ASSERT(found != list.rend());
  list.erase(std::next(found).base());
}

// The same for one of a map's lists. A key lasts only while its list has an item.
template <class Map, class Key, class T>
void SetListedUnder(Map& lists, const Key& key, const T& item, bool is_listed) {
  const auto entry = lists.try_emplace(key).first;
  SetListed(entry->second, item, is_listed);
  if (entry->second.empty()) lists.erase(entry);
}

}  // namespace stowage
