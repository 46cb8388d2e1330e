#include "kube/server_version.h"

#include "kube/list.h"
#include "kube/log.h"

namespace stowage {
namespace {

Response GetVersion(Client& client) { return client.Call({.path = "/version", .timeout = std::chrono::seconds(10)}); }

std::optional<KubernetesVersion> VersionIn(const Response& reply) {
  const Result<Document> document = reply.Json();
  return document ? KubernetesVersion::ParseReported(Field(*document)["gitVersion"].Text()) : std::nullopt;
}

// False if the nodes cannot be listed.
bool OfferKubeletVersions(Client& client, FoundVersion& found) {
  const auto offer = [&](Field node) {
    found.Offer(KubernetesVersion::ParseReported(node["status"]["nodeInfo"]["kubeletVersion"].Text()),
                VersionSource::kKubelet);
    return Result<>();
  };
  return !ListObjects(client, BuiltInKind("Node"), "", offer).failure;
}

}  // namespace

std::optional<KubernetesVersion> AskVersion(ApiServer& server) {
  Client client(server);
  return VersionIn(GetVersion(client));
}

FoundVersion FindVersion(ApiServer& server, bool waits, const std::stop_token& stop) {
  Client client(server, stop);
  for (Backoff backoff;;) {
    const Response reply = GetVersion(client);
    if (const std::optional<KubernetesVersion> version = VersionIn(reply)) return {*version, VersionSource::kServer};
    FoundVersion found;
    if (reply.status != Response::kNone && OfferKubeletVersions(client, found)) {
      // The server may have come up between the two requests.
      found.Offer(VersionIn(GetVersion(client)), VersionSource::kServer);
      return found;
    }
    if (!waits || stop.stop_requested()) return found;
    Log(Severity::kError, "Cannot read the server's version; trying again", {{"error", reply.Describe()}});
    if (!SleepFor(backoff.Next(), stop)) return found;
  }
}

}  // namespace stowage
