#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "kube/access_review.h"
#include "live/metrics.h"
#include "live/serving/client_certificates.h"

namespace stowage {

// What the engine's thread tells the probes.
struct Health {
  std::atomic<bool> ready = false;
  std::atomic<Instant> stuck_at{Instant::max()};  // It moves on with each turn of the engine.
};

// /healthz, /livez and /readyz for anyone, and /metrics for those whom the API server allows.
class Endpoints {
 public:
  // `open_paths` need no authorization. One that ends in "*" is a prefix. `metrics` may be null.
  Endpoints(const Health& health, const Metrics* metrics, ClientCertificates& certificates, AccessReview& review,
            std::vector<std::string> open_paths)
      : health_(health),
        metrics_(metrics),
        certificates_(certificates),
        review_(review),
        open_paths_(std::move(open_paths)) {}

  HttpsServer::Reply operator()(const HttpsServer::Call& call) const;

 private:
  HttpsServer::Reply ServeMetrics(const HttpsServer::Call& call) const;

  const Health& health_;
  const Metrics* metrics_;
  ClientCertificates& certificates_;
  AccessReview& review_;
  std::vector<std::string> open_paths_;
};

}  // namespace stowage
