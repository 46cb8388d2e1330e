#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "live/daemon.h"

namespace stowage {

// kube-scheduler's flags for its port: TLS, who may call, and which metrics there are.
class ServingFlags {
 public:
  std::vector<Flag> Flags();
  [[nodiscard]] Result<> ApplyTo(DaemonOptions& options) const;

 private:
  // Each entry may itself be a list with commas.
  using Lists = std::vector<std::string>;

  Result<> ApplyTo(TlsOptions& tls) const;
  Result<> ApplyTo(MetricLimits& limits) const;
  Result<> ApplyToCallers(DaemonOptions& options) const;

  ServingOptions serving_;
  std::optional<int64_t> port_;
  std::string least_tls_version_;
  Lists cipher_suites_;
  std::vector<std::string> curves_;
  std::vector<std::string> named_certificates_;

  ClientCertificateOptions certificates_;
  bool skips_lookup_ = false;
  Lists proxy_names_;
  Lists username_headers_;
  Lists uid_headers_;
  Lists group_headers_;
  Lists extra_prefixes_;
  std::string authentication_kubeconfig_;
  std::string authorization_kubeconfig_;
  std::string token_lifetime_;
  std::string allowed_lifetime_;
  std::string forbidden_lifetime_;
  Lists open_paths_;

  bool disables_metrics_ = false;
  Lists disabled_metrics_;
  std::vector<std::string> allowed_labels_;
  std::string allowed_labels_file_;
};

}  // namespace stowage
