#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "kube/request_pool.h"
#include "live/serving/endpoints.h"
#include "live/task_runner.h"
#include "model/feature_choice.h"

namespace stowage {

class Informers;
class Lease;

struct DaemonOptions {
  RestConfig rest_config;
  SchedulerConfig config;  // Its profiles, client limits and leader election.
  EngineOptions engine;    // Its features are replaced by those of `features`.
  FeatureChoice features;
  ServingOptions serving;  // Port 0 serves nothing.
  bool serves_metrics = true;
  MetricLimits metric_limits;
  ClientCertificateOptions client_certificates;
  ReviewLifetimes review_lifetimes;
  std::vector<std::string> open_paths;
  // Whom to ask about the callers of /metrics, where it is not `access`.
  std::optional<RestConfig> authentication;
  std::optional<RestConfig> authorization;
  // A command that someone is waiting for gives up on a cluster that it cannot read. A service keeps trying.
  bool fails_fast = false;
};

// Runs tasks against a live cluster: waits for the lease, loads the cluster, and then keeps the engine turning.
// A replica that stands by holds no state. It lists the cluster once it leads, so it sees all that the last leader did.
class Daemon {
 public:
  // Starts to serve the probes, and makes the engine once it knows the cluster's version. A stop ends the wait for
  // that.
  [[nodiscard]] static Result<std::unique_ptr<Daemon>> Make(DaemonOptions options, const std::stop_token& stop);

  TaskContext context() { return runner_.context(); }
  void Add(std::unique_ptr<Task> task) { runner_.Add(std::move(task)); }

  // Returns on a stop or when every task has finished, once the writes under way are done. Losing the lease is an
  // error, and so is giving it up because the work cannot be done.
  [[nodiscard]] Result<> Run(const std::stop_token& stop);

 private:
  explicit Daemon(DaemonOptions options);

  Result<> Configure(FoundVersion found, std::vector<std::string>& warnings);
  Result<> Serve(const std::stop_token& stop);
  void LogStart();
  Result<> CheckAccess(const std::stop_token& stop);
  Result<> RunElected(const std::stop_token& stop);
  Result<> Lead(const std::stop_token& stop, const Lease* lease);
  // Why the work cannot be done, if it cannot. Only what has happened since `since` counts.
  std::optional<std::string> Obstacle(const Informers& informers, Instant since, Instant now) const;
  void FinishWrites(const Lease* lease);

  const DaemonOptions options_;
  Metrics metrics_;
  Health health_;
  ApiServer server_;
  RequestPool pool_;
  TaskRunner runner_{pool_, metrics_};
  // For the callers of /metrics.
  ApiServer authenticator_;
  ApiServer authorizer_;
  std::optional<ClientCertificates> certificates_;
  std::optional<AccessReview> review_;
  std::unique_ptr<HttpsServer> https_;
};

}  // namespace stowage
