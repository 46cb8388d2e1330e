#include "dra/selector.h"

#include <algorithm>
#include <memory>
#include <set>

#include "base/text.h"

namespace stowage::dra {
namespace {

using Reading = DeviceSelector::Reading;

// The device that an evaluation is about, and what has been read of it.
struct Subject {
  std::string_view driver;
  const SliceDevice& device;
  std::vector<Reading>& readings;

  void Note(Reading reading) const {
    // An expression can make up any number of names. Past these, a key holds the whole device anyway.
    constexpr size_t kMostReadings = 64;
    constexpr size_t kLongestName = 128;
    if (readings.size() >= kMostReadings || reading.domain.size() + reading.name.size() > kLongestName) {
      const bool is_attribute =
          reading.kind == Reading::Kind::kAttribute || reading.kind == Reading::Kind::kAttributeNames;
      reading = {is_attribute ? Reading::Kind::kAttributeNames : Reading::Kind::kCapacityNames};
    }
    if (!Contains(readings, reading)) readings.push_back(std::move(reading));
  }
};

cel::Value ValueOf(const Attribute& attribute) {
  switch (attribute.type) {
    case Attribute::Type::kInt: return ParseInteger(attribute.text).value_or(0);
    case Attribute::Type::kBool: return attribute.text == "true";
    case Attribute::Type::kString: return attribute.text;
    case Attribute::Type::kVersion: return cel::Semver::Parse(attribute.text).value_or(cel::Semver());
    case Attribute::Type::kUnknown: break;
  }
  return cel::Failure{fmt::format("attribute {}: unsupported attribute value", attribute.name)};
}

cel::Value ValueOf(const Capacity& capacity) { return capacity.value; }

// `device.attributes` or `device.capacity`, and with a domain the map for that.
template <class T>
class QualifiedMap final : public cel::Map {
 public:
  QualifiedMap(const Subject& subject, const std::vector<T>& all, std::optional<std::string> domain = std::nullopt)
      : subject_(subject), all_(all), domain_(std::move(domain)) {}

  std::optional<cel::Value> Find(const cel::Value& key) const override {
    const auto* name = key.As<std::string>();
    if (!name) return std::nullopt;
    if (!domain_) return Names().contains(*name) ? Lookup(key) : std::nullopt;
    if (name->find('/') != std::string::npos) return std::nullopt;
    subject_.Note({kIsAttribute ? Reading::Kind::kAttribute : Reading::Kind::kCapacity, *domain_, *name});
    const T* found = FindQualified(all_, subject_.driver, *domain_, *name);
    return found ? std::optional(ValueOf(*found)) : std::nullopt;
  }

  // An unknown domain has an empty map.
  std::optional<cel::Value> Lookup(const cel::Value& key) const override {
    if (domain_ || !key.As<std::string>()) return Find(key);
    return cel::Value(std::make_shared<const QualifiedMap>(subject_, all_, *key.As<std::string>()));
  }

  cel::List Keys() const override {
    cel::List keys;
    for (const std::string_view name : Names()) keys.emplace_back(std::string(name));
    return keys;
  }

 private:
  static constexpr bool kIsAttribute = std::is_same_v<T, Attribute>;

  std::set<std::string_view> Names() const {
    subject_.Note({kIsAttribute ? Reading::Kind::kAttributeNames : Reading::Kind::kCapacityNames});
    std::set<std::string_view> names;
    for (const T& each : all_) {
      const std::string_view name = each.name;
      const size_t slash = name.find('/');
      const std::string_view domain = slash == std::string_view::npos ? subject_.driver : name.substr(0, slash);
      if (!domain_ || domain == *domain_) names.insert(domain_ ? name.substr(slash + 1) : domain);
    }
    return names;
  }

  const Subject& subject_;
  const std::vector<T>& all_;
  std::optional<std::string> domain_;
};

class DeviceMap final : public cel::Map {
 public:
  explicit DeviceMap(const Subject& subject) : subject_(subject) {}

  std::optional<cel::Value> Find(const cel::Value& key) const override {
    const std::string_view field = key.As<std::string>() ? std::string_view(*key.As<std::string>()) : "";
    const SliceDevice& device = subject_.device;
    if (field == "driver") return std::string(subject_.driver);
    if (field == "allowMultipleAllocations") return device.allows_multiple_allocations;
    if (field == "attributes")
      return cel::Value(std::make_shared<QualifiedMap<Attribute>>(subject_, device.attributes));
    if (field == "capacity") return cel::Value(std::make_shared<QualifiedMap<Capacity>>(subject_, device.capacity));
    return std::nullopt;
  }
  cel::List Keys() const override {
    using namespace std::string_literals;
    return {"allowMultipleAllocations"s, "attributes"s, "capacity"s, "driver"s};
  }

 private:
  const Subject& subject_;
};

template <class T>
void AppendBytes(const T& value, std::string& key) {
  key.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

void AppendText(std::string_view text, std::string& key) {
  AppendBytes(static_cast<uint32_t>(text.size()), key);
  key += text;
}

void AppendValue(const Attribute& attribute, std::string& key) {
  AppendBytes(attribute.type, key);
  AppendText(attribute.text, key);
}

void AppendValue(const Capacity& capacity, std::string& key) { AppendBytes(capacity.value.nanos(), key); }

template <class T>
void AppendOne(const T* found, std::string& key) {
  key += found ? '+' : '-';
  if (found) AppendValue(*found, key);
}

template <class T>
void AppendAll(const std::vector<T>& all, std::string& key) {
  AppendBytes(all.size(), key);
  for (const T& each : all) {
    AppendText(each.name, key);
    AppendValue(each, key);
  }
}

}  // namespace

std::optional<cel::Objection> ValidateSelector(std::string_view source, bool has_consumable_capacity) {
  const auto qualified = [](const cel::Type& value) {
    return cel::Type{"map", {{"string"}, {"map", {{"string"}, value}}}};
  };
  cel::Variable device{
      "device", {{"driver", {"string"}}, {"attributes", qualified({"any"})}, {"capacity", qualified({"Quantity"})}}};
  std::optional<cel::Objection> without_gate = cel::Validate(source, device);
  if (!without_gate || !without_gate->is_certain) return without_gate;
  device.fields.push_back({"allowMultipleAllocations", {"bool"}});
  std::optional<cel::Objection> objection = cel::Validate(source, device);
  if (has_consumable_capacity || (objection && objection->is_certain)) return objection;
  // No dump shows the API server's gates.
  return cel::Objection{
      "allowMultipleAllocations needs the gate DRAConsumableCapacity; if it is on, say so with --feature-gates", false};
}

void DeviceSelector::SetKey(std::string_view driver, const SliceDevice& device) {
  key_.assign(1, device.allows_multiple_allocations ? '+' : '-');
  AppendText(driver, key_);
  for (const auto& [kind, domain, name] : readings_) {
    switch (kind) {
      case Reading::Kind::kAttribute: AppendOne(FindQualified(device.attributes, driver, domain, name), key_); break;
      case Reading::Kind::kCapacity: AppendOne(FindQualified(device.capacity, driver, domain, name), key_); break;
      case Reading::Kind::kAttributeNames: AppendAll(device.attributes, key_); break;
      case Reading::Kind::kCapacityNames: AppendAll(device.capacity, key_); break;
    }
  }
}

const DeviceSelector::Answer& DeviceSelector::Judge(std::string_view driver, const SliceDevice& device) {
  SetKey(driver, device);
  if (const Answer* known = FindOrNull(answers_, key_)) return *known;
  const size_t readings = readings_.size();
  Answer answer = Evaluate(driver, device);
  if (readings_.size() != readings) {
    answers_.clear();
    SetKey(driver, device);
  }
  return answers_[key_] = std::move(answer);
}

DeviceSelector::Answer DeviceSelector::Evaluate(std::string_view driver, const SliceDevice& device) {
  // Kubernetes limits each evaluation. This limits them all, so that one claim cannot hold up every other pod.
  constexpr int64_t kSpareCost = 10 * cel::Budget::kMostCost;
  constexpr int64_t kUsualCost = 2000;
  if (!expression_) return {.error = "CEL compile error: " + expression_.error().message};
  if (cost_ > kSpareCost + kUsualCost * static_cast<int64_t>(evaluations_))
    return {.error = "CEL runtime error: the expression costs too much to run for so many different devices"};

  const Subject subject{driver, device, readings_};
  cel::Budget budget;
  const cel::Value result = cel::Evaluate(*expression_, cel::Value(std::make_shared<DeviceMap>(subject)), budget);
  ++evaluations_;
  cost_ += budget.cost();
  if (const auto* selects = result.As<bool>()) return {.selects = *selects};
  if (const auto* failure = result.As<cel::Failure>()) return {.error = "CEL runtime error: " + failure->message};
  return {.error = fmt::format("CEL runtime error: CEL result of type {0} could not be converted to bool: unsupported "
                               "type conversion from '{0}' to bool",
                               result.TypeName())};
}

}  // namespace stowage::dra
