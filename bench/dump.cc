#include "bench/dump.h"

#include <fmt/core.h>

#include <string>
#include <utility>

namespace stowage::bench {
namespace {

constexpr int kReplicas = 30;

// Lays compact JSON out as kubectl does, for an item of a List. Its strings must hold no escapes.
std::string Indented(std::string_view compact) {
  size_t depth = 2;
  std::string text(4 * depth, ' ');
  bool in_string = false;
  const auto new_line = [&] { text.append("\n").append(4 * depth, ' '); };
  for (size_t i = 0; i < compact.size(); ++i) {
    const char c = compact[i];
    in_string ^= c == '"';
    if (in_string) {
      text += c;
    } else if (compact.substr(i, 2) == "{}") {
      text += compact.substr(i++, 2);
    } else if (c == '}' || c == ']') {
      --depth;
      new_line();
      text += c;
    } else if (c != '\n' && c != ' ') {
      text += c;
      depth += c == '{' || c == '[' ? 1 : 0;
      if (c == '{' || c == '[' || c == ',') new_line();
      if (c == ':') text += ' ';
    }
  }
  return text;
}

std::string Repeated(std::string_view pattern, int count) {
  std::string list;
  for (int i = 0; i < count; ++i) list += (i == 0 ? "" : ",") + fmt::format(fmt::runtime(pattern), i);
  return list;
}

// $N is the object's number, $A its app's, and $P its placement.
std::string Filled(std::string_view pattern, int number, int app, std::string_view placement = "") {
  std::string text;
  for (size_t at = 0; (at = pattern.find('$')) != std::string_view::npos; pattern.remove_prefix(at + 2)) {
    text += pattern.substr(0, at);
    text += pattern[at + 1] == 'P' ? std::string(placement) : std::to_string(pattern[at + 1] == 'N' ? number : app);
  }
  return text.append(pattern);
}

std::string ManagedFields() {
  return R"("managedFields":[{"apiVersion":"v1","fieldsType":"FieldsV1","manager":"kubelet","operation":"Update","fieldsV1":{"f:status":{)" +
         Repeated(R"("k:item-{}":{{".":{{}},"f:lastProbeTime":{{}},"f:status":{{}},"f:type":{{}}}})", 24) + "}}}]";
}

std::string NodePattern() {
  return Indented(
      R"({"apiVersion":"v1","kind":"Node","metadata":{"name":"node-$N","uid":"node-uid-$N",)" + ManagedFields() + R"(,
    "labels":{"kubernetes.io/hostname":"node-$N","kubernetes.io/os":"linux","topology.kubernetes.io/zone":"zone-$A"}},
    "status":{"allocatable":{"cpu":"31850m","memory":"125000000Ki","pods":"110"},"conditions":[{"type":"Ready","status":"True"}],"images":[)" +
      Repeated(R"({{"names":["registry.example.com/team/app-{}:1.0"],"sizeBytes":250000000}})", 25) + "]}}");
}

std::string PodSpecText() {
  return R"("containers":[{"name":"main","image":"registry.example.com/team/app-$A:1.0","imagePullPolicy":"IfNotPresent",
    "ports":[{"containerPort":8080,"name":"http","protocol":"TCP"}],
    "resources":{"limits":{"memory":"2Gi"},"requests":{"cpu":"500m","memory":"1Gi"}},"env":[)" +
         Repeated(R"({{"name":"SETTING_{}","value":"some value of a usual length"}})", 8) + R"(]}],
    "dnsPolicy":"ClusterFirst","priority":0,"restartPolicy":"Always","schedulerName":"default-scheduler",
    "tolerations":[{"effect":"NoExecute","key":"node.kubernetes.io/not-ready","operator":"Exists","tolerationSeconds":300},
                   {"effect":"NoExecute","key":"node.kubernetes.io/unreachable","operator":"Exists","tolerationSeconds":300}])";
}

std::string ReplicaSetPattern() {
  return Indented(
      R"({"apiVersion":"apps/v1","kind":"ReplicaSet","metadata":{"name":"app-$A","namespace":"default","uid":"rs-$A"},
    "spec":{"replicas":30,"selector":{"matchLabels":{"app":"app-$A"}},"template":{"metadata":{"labels":{"app":"app-$A"}},"spec":{)" +
      PodSpecText() + "}}}}");
}

std::string PodPattern() {
  return Indented(
      R"({"apiVersion":"v1","kind":"Pod","metadata":{"creationTimestamp":"2025-03-01T09:00:00Z",
    "labels":{"app":"app-$A","pod-template-hash":"5d8f7c9b6"},)" +
      ManagedFields() + R"(,"name":"app-$A-5d8f7c9b6-$N","namespace":"default",
    "ownerReferences":[{"apiVersion":"apps/v1","controller":true,"kind":"ReplicaSet","name":"app-$A","uid":"rs-$A"}],
    "resourceVersion":"1$N","uid":"92b51d91-f43a-41aa-9f24-$N"},"spec":{"nodeName":"$P",)" +
      PodSpecText() + R"(,
    "volumes":[{"name":"kube-api-access-$N","projected":{"sources":[{"serviceAccountToken":{"expirationSeconds":3607,"path":"token"}}]}}]},
    "status":{"qosClass":"Burstable","startTime":"2025-03-01T09:00:05Z","conditions":[)" +
      Repeated(
          R"({{"lastProbeTime":null,"lastTransitionTime":"2025-03-01T09:00:05Z","status":"True","type":"Stage{}"}})",
          5) +
      R"(],"containerStatuses":[{"name":"main","ready":true,"restartCount":0,"state":{"running":{"startedAt":"2025-03-01T09:00:05Z"}}}]}})");
}

}  // namespace

void WriteDump(int nodes, int pods, const std::function<void(std::string_view)>& write) {
  std::string_view separator;
  const auto write_item = [&](const std::string& item) {
    write(std::exchange(separator, ",\n"));
    write(item);
  };
  const std::string node = NodePattern();
  const std::string replica_set = ReplicaSetPattern();
  const std::string pod = PodPattern();
  write("{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n");
  for (int i = 0; i < nodes; ++i) write_item(Filled(node, i, i % 3));
  for (int app = 0; app * kReplicas < pods; ++app) write_item(Filled(replica_set, app, app));
  for (int i = 0; i < pods; ++i)
    write_item(Filled(pod, i, i / kReplicas, i % 10 == 0 ? "" : fmt::format("node-{}", i % nodes)));
  write("\n    ],\n    \"kind\": \"List\"\n}\n");
}

}  // namespace stowage::bench
