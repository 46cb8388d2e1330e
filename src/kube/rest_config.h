#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/meta.h"

namespace stowage {

// PEM text given in place, or the file that holds it.
struct Pem {
  std::string data;
  std::string file;
};

// A program that prints an ExecCredential, as EKS, GKE and AKS use.
struct ExecPlugin {
  std::string api_version;
  std::string command;
  std::vector<std::string> args;
  std::vector<Label> env;
  std::string install_hint;
  bool may_prompt = true;
  std::string cluster_info;  // JSON. Empty unless the plugin asks for it.
};

struct UserCredentials {
  std::string token;
  std::string token_file;  // Wins over `token`.
  Pem certificate;
  Pem key;
  std::optional<ExecPlugin> exec;
  std::vector<std::string> impersonation_headers;
};

// Where an API server is, and who we are to it.
struct RestConfig {
  std::string server;
  std::string authority_pem;  // Empty trusts the system's authorities.
  bool also_trusts_system = false;
  bool skips_verification = false;
  std::string tls_server_name;
  std::string proxy_url;
  bool compresses = true;
  UserCredentials user;
  std::string default_namespace = "default";  // The context's.
};

}  // namespace stowage
