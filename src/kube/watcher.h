#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/flat_map.h"
#include "decode/object_decoder.h"
#include "kube/client.h"
#include "syntax/json_parser.h"

namespace stowage {

struct WatchSpec {
  const KindInfo* kind = nullptr;
  std::string field_selector;
  // An optional kind counts as empty while the server forbids it or fails on it. Any kind that the server lacks does.
  bool optional = false;
  // For a kind that cannot be watched, such as NodeMetrics: how often to list it.
  std::optional<Duration> poll_interval;
};

struct Change {
  Object object;  // For a removal, only its kind and name are sure to be set.
  bool removed = false;
};

struct ChangeBatch {
  std::vector<Change> changes;
  bool completes_first_list = false;
};

// Follows one kind: lists it, then watches it, resuming where a watch was cut and listing again where it cannot.
// Whatever it missed, the changes add up to what the server has. An object that was made again under the same name
// is first removed.
class Watcher {
 public:
  using Deliver = std::function<void(ChangeBatch)>;

  Watcher(ApiServer& server, const Schema& schema, WatchSpec spec, Deliver deliver, const std::stop_token& stop);

  // Returns on a stop.
  void Run();

 private:
  // Hashes, as one is kept for every object.
  struct Version {
    uint64_t uid = 0;
    uint64_t resource_version = 0;
  };

  std::optional<Response> List();
  // How long to wait before the next list.
  Duration OnListFailure(const Response& failure);
  void WatchUntilExpired();
  bool ReadEvents(std::string_view chunk);
  bool ReadEvent(std::string_view line);
  void Note(Field object);
  void NoteRemoval(std::string_view key);
  void Flush(bool completes_list = false);

  const WatchSpec spec_;
  const KindInfo& kind_;
  Deliver deliver_;
  std::stop_token stop_;
  Client client_;
  JsonParser parser_;
  ObjectDecoder decoder_;
  Backoff backoff_;

  FlatMap<std::string, Version> known_;
  std::vector<Change> changes_;
  std::string resource_version_;  // Empty once a watch cannot resume from it.
  std::string partial_line_;
  bool listed_ = false;
  int failed_lists_ = 0;
  bool does_without_ = false;
};

}  // namespace stowage
