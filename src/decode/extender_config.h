#pragma once

#include <string>
#include <vector>

#include "syntax/field.h"

namespace stowage {

struct PodSpec;

// One entry of a config's `extenders`.
struct Extender {
  struct Tls {
    // PEM text in base64, or the file that holds it.
    struct Source {
      std::string base64;
      std::string file;

      bool empty() const { return base64.empty() && file.empty(); }
    };

    bool insecure = false;
    std::string server_name;
    Source authority;
    Source certificate;
    Source key;
  };

  std::string url;  // With no slash at its end.
  // No verb, no call.
  std::string filter_verb;
  std::string prioritize_verb;
  std::string preempt_verb;
  std::string bind_verb;
  int64_t weight = 0;
  Duration timeout = std::chrono::seconds(5);
  bool caches_nodes = false;  // It is sent names and UIDs in place of objects.
  bool ignorable = false;
  std::vector<std::string> resources;          // Empty for every pod.
  std::vector<std::string> ignored_resources;  // Those of them that NodeResourcesFit leaves to it.
  Tls tls;
  std::string where;  // For messages.

  bool HasSayInDecisions() const { return !filter_verb.empty() || !prioritize_verb.empty() || !preempt_verb.empty(); }
  // Whether it is called for this pod.
  bool Manages(const PodSpec& spec) const;
  // The URL, less any password.
  std::string Name() const;
};

// In the order in which they are called: the ignorable ones last.
std::vector<Extender> DecodeExtenders(Field list);

}  // namespace stowage
