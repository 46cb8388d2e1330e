#include "decode/extender_config.h"

#include <algorithm>

#include "base/text.h"
#include "model/pod_spec.h"

namespace stowage {
namespace {

Extender::Tls DecodeExtenderTls(Field field, bool enables_https) {
  Extender::Tls tls{.insecure = field["insecure"].Bool(),
                    .server_name = field["serverName"].String(),
                    .authority = {field["caData"].String(), field["caFile"].String()},
                    .certificate = {field["certData"].String(), field["certFile"].String()},
                    .key = {field["keyData"].String(), field["keyFile"].String()}};
  if (tls.insecure && !tls.authority.empty())
    field["insecure"].Reject("contradicts the certificate authority; keep one of them");
  tls.insecure = tls.insecure || (enables_https && tls.authority.empty());  // As upstream has it.
  return tls;
}

Extender DecodeExtender(Field field, std::vector<std::string>& managed) {
  Extender extender{.url = field["urlPrefix"].String(),
                    .filter_verb = field["filterVerb"].String(),
                    .prioritize_verb = field["prioritizeVerb"].String(),
                    .preempt_verb = field["preemptVerb"].String(),
                    .bind_verb = field["bindVerb"].String(),
                    .weight = field["weight"].Int().value_or(0),
                    .caches_nodes = field["nodeCacheCapable"].Bool(),
                    .ignorable = field["ignorable"].Bool(),
                    .tls = DecodeExtenderTls(field["tlsConfig"], field["enableHTTPS"].Bool()),
                    .where = field.Where()};
  while (extender.url.ends_with('/')) extender.url.pop_back();
  if (!extender.prioritize_verb.empty() && extender.weight <= 0)
    field["weight"].Reject("must be positive, since there is a prioritizeVerb");
  const Duration timeout = field["httpTimeout"].AsDuration().value_or(Duration::zero());
  if (timeout < Duration::zero()) field["httpTimeout"].Reject("is negative; use a duration such as 5s");
  if (timeout > Duration::zero()) extender.timeout = timeout;
  for (const Field resource : field["managedResources"].Items()) {
    const std::string name = resource["name"].Required().String();
    if (!IsExtendedResource(name)) resource["name"].Reject("must be an extended resource, such as example.com/card");
    if (Contains(managed, name)) resource["name"].Reject("{} is managed twice; keep one", name);
    managed.push_back(name);
    extender.resources.push_back(name);
    if (resource["ignoredByScheduler"].Bool()) extender.ignored_resources.push_back(name);
  }
  return extender;
}

}  // namespace

bool Extender::Manages(const PodSpec& spec) const {
  if (!HasSayInDecisions() && bind_verb.empty()) return false;
  const auto names_one = [&](const Container& container) {
    return std::ranges::any_of(
        resources, [&](const std::string& name) { return container.requests.Has(name) || container.limits.Has(name); });
  };
  return resources.empty() || std::ranges::any_of(spec.containers, names_one) ||
         std::ranges::any_of(spec.init_containers, names_one);
}

std::string Extender::Name() const {
  const size_t scheme = url.find("://");
  const size_t host = scheme == std::string::npos ? 0 : scheme + 3;
  const size_t at = url.substr(0, url.find('/', host)).rfind('@');
  return at == std::string::npos ? url : url.substr(0, host) + url.substr(at + 1);
}

std::vector<Extender> DecodeExtenders(Field list) {
  std::vector<Extender> extenders;
  std::vector<std::string> managed;
  bool has_binder = false;
  for (const Field field : list.Items()) {
    extenders.push_back(DecodeExtender(field, managed));
    if (!extenders.back().bind_verb.empty() && std::exchange(has_binder, true))
      field["bindVerb"].Reject("only one extender may bind; remove the others' bindVerb");
  }
  std::ranges::stable_partition(extenders, [](const Extender& each) { return !each.ignorable; });
  return extenders;
}

}  // namespace stowage
