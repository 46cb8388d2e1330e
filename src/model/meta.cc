#include "model/meta.h"

#include <algorithm>

namespace stowage {

Labels::Labels(std::vector<Label> entries) {
  if (entries.empty()) return;
  if (std::ranges::adjacent_find(entries, std::greater_equal(), &Label::key) != entries.end()) {
    std::ranges::reverse(entries);
    std::ranges::stable_sort(entries, {}, &Label::key);
    entries.erase(std::ranges::unique(entries, {}, &Label::key).begin(), entries.end());
  }
  entries_ = std::move(entries);
}

const std::string* Labels::Find(std::string_view key) const {
  for (const Label& label : *entries_) {
    if (label.key == key) return &label.value;
  }
  return nullptr;
}

std::string_view Labels::Value(std::string_view key) const {
  const std::string* value = Find(key);
  return value ? std::string_view(*value) : std::string_view();
}

Labels Labels::With(std::string_view key, std::string_view value) const {
  std::vector<Label> entries = *entries_;
  entries.push_back({std::string(key), std::string(value)});
  return Labels(std::move(entries));
}

Labels Labels::Without(std::string_view key) const {
  if (!Has(key)) return *this;
  std::vector<Label> entries = *entries_;
  std::erase_if(entries, [&](const Label& label) { return label.key == key; });
  return Labels(std::move(entries));
}

std::string ObjectKey(std::string_view ns, std::string_view name) {
  std::string key;
  key.reserve(ns.size() + 1 + name.size());
  if (!ns.empty()) key.append(ns).push_back('/');
  key.append(name);
  return key;
}

std::string ObjectMeta::Key() const { return ObjectKey(ns, name); }

const OwnerReference* ObjectMeta::Controller() const {
  const auto found = std::ranges::find_if(owners, &OwnerReference::controller);
  return found == owners.end() ? nullptr : &*found;
}

bool ObjectMeta::HasOwnerOfKind(std::string_view kind) const {
  return std::ranges::find(owners, kind, &OwnerReference::kind) != owners.end();
}

ObjectMeta ObjectMeta::OfKey(std::string_view key) {
  const size_t slash = key.find('/');
  if (slash == std::string_view::npos) return {.name = std::string(key)};
  return {.ns = std::string(key.substr(0, slash)), .name = std::string(key.substr(slash + 1))};
}

}  // namespace stowage
