#include "model/resources.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace stowage {
namespace {

constexpr std::array kBinarySuffixes = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};

}  // namespace

std::optional<Quantity> ResourceList::Find(std::string_view name) const {
  for (const Entry& entry : entries_) {
    if (entry.name == name) return entry.quantity;
  }
  return std::nullopt;
}

int64_t ResourceList::Amount(std::string_view name) const {
  const Quantity quantity = Find(name).value_or(Quantity());
  return name == kCpu ? quantity.Millis() : quantity.Units();
}

Quantity& ResourceList::operator[](std::string_view name) {
  auto place = std::ranges::lower_bound(entries_, name, std::less<>(), &Entry::name);
  if (place == entries_.end() || place->name != name) place = entries_.insert(place, {.name = std::string(name)});
  return place->quantity;
}

void ResourceList::Add(const ResourceList& other) {
  if (empty()) {
    entries_ = other.entries_;
    return;
  }
  for (const Entry& entry : other) (*this)[entry.name] += entry.quantity;
}

void ResourceList::RaiseTo(const ResourceList& other) {
  for (const Entry& entry : other) {
    Quantity& own = (*this)[entry.name];
    own = std::max(own, entry.quantity);
  }
}

void ResourceList::FillFrom(const ResourceList& defaults) {
  for (const Entry& entry : defaults) {
    if (!Has(entry.name)) (*this)[entry.name] = entry.quantity;
  }
}

Quantity QuantityOf(std::string_view resource, int64_t amount) {
  return resource == kCpu ? Quantity::FromMillis(amount) : Quantity::FromUnits(amount);
}

std::string FormatAmount(std::string_view resource, int64_t amount) {
  if (resource == kCpu) return amount % 1000 == 0 ? std::to_string(amount / 1000) : fmt::format("{}m", amount);
  if (!IsCountedInBytes(resource)) return std::to_string(amount);
  size_t step = 0;
  for (; amount != 0 && amount % 1024 == 0; amount /= 1024) ++step;
  return fmt::format("{}{}", amount, kBinarySuffixes.at(step));
}

std::string FormatRoughly(std::string_view resource, int64_t amount) {
  if (!IsCountedInBytes(resource)) return FormatAmount(resource, amount);
  auto scaled = static_cast<double>(amount);
  size_t step = 0;
  for (; std::abs(scaled) >= 1024; ++step) scaled /= 1024;
  return fmt::format("{:.{}g}{}", scaled, std::abs(scaled) >= 999.5 ? 4 : 3, kBinarySuffixes.at(step));
}

bool IsExtendedResource(std::string_view name) {
  return name.find('/') != std::string_view::npos && name.find("kubernetes.io/") == std::string_view::npos;
}

bool IsValidResourceName(std::string_view name) {
  return name == kCpu || name == kMemory || name == kPods || name == kEphemeralStorage ||
         name.starts_with("hugepages-") || name.starts_with("attachable-volumes-") ||
         name.find('/') != std::string_view::npos;
}

bool IsCountedInBytes(std::string_view name) {
  return name.ends_with(kMemory) || name.ends_with("storage") || name.starts_with("hugepages-");
}

}  // namespace stowage
