#include "rebalance/policy/policy_fields.h"

#include <array>

#include "base/text.h"
#include "decode/common.h"

namespace stowage {

bool PodScope::Covers(const Pod& pod) const {
  return (included.empty() || Contains(included, pod.meta.ns)) && !Contains(excluded, pod.meta.ns) &&
         labels.Matches(pod.meta.labels);
}

PodScope DecodeNamespaces(Field namespaces) {
  PodScope scope{.included = namespaces["include"].Strings(), .excluded = namespaces["exclude"].Strings()};
  if (!scope.included.empty() && !scope.excluded.empty()) namespaces.Reject("has both include and exclude; keep one");
  return scope;
}

PodScope DecodePodScope(Field args) {
  PodScope scope = DecodeNamespaces(args["namespaces"]);
  scope.labels = DecodeOptionalSelector(args["labelSelector"]);
  return scope;
}

Selector DecodeOptionalSelector(Field selector) { return selector ? DecodeSelector(selector) : Selector(); }

Selector DecodeSelectorText(Field text) {
  const Result<Selector> selector = Selector::Parse(text.Text());
  if (!selector) text.Reject("{}", selector.error().message);
  return selector.value_or(Selector());
}

std::vector<std::string> DecodeNames(Field list, std::initializer_list<std::string_view> valid) {
  return DecodeEach(list, [&](Field item) {
    item.Required().OneOf(valid);
    return item.String();
  });
}

ResourceWeights DecodeWeights(Field weights) {
  ResourceWeights decoded;
  for (const Field weight : weights.Members()) {
    if (const auto fault = FaultInResourceName(weight.key())) weight.Reject("{}", *fault);
    decoded.emplace(weight.key(), weight.Int32(0).value_or(0));
  }
  return decoded;
}

std::optional<std::string> FaultInResourceName(std::string_view name) {
  constexpr std::array kCommon = {kCpu, kMemory, kPods, kEphemeralStorage};
  if (IsValidResourceName(name)) return std::nullopt;
  return fmt::format(R"(unknown resource "{}"{} An extended resource has a domain, as in nvidia.com/gpu)", name,
                     Suggest(name, kCommon, "."));
}

}  // namespace stowage
