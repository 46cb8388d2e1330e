#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/flat_map.h"
#include "decode/object_decoder.h"
#include "kube/list.h"
#include "model/served_kind.h"
#include "syntax/json_parser.h"

namespace stowage {

// Which objects of a kind come with their JSON. A node counts as unbound.
enum class KeptJson { kNone, kOfUnbound, kOfAll };

struct WatchSpec {
  const KindInfo* kind = nullptr;
  std::string field_selector;
  // The work goes on without an optional kind while the server forbids it or fails on it, as it does without an add-on
  // that the server lacks.
  bool optional = false;
  // For a kind that cannot be watched, such as NodeMetrics: how often to list it. It is empty after a failed poll.
  std::optional<Duration> poll_interval;
  // Whether the changes include a ServedKind.
  bool reports_version = false;
  // While the server lacks the kind, it is asked again every few seconds, and not once a minute.
  bool is_awaited = false;
  // If set, the kind counts as empty, and the server is not asked for it, until this turns true.
  std::shared_ptr<const std::atomic<bool>> is_wanted;
  KeptJson kept_json = KeptJson::kNone;
};

inline WatchSpec UnfinishedPods() {
  return {.kind = &BuiltInKind("Pod"), .field_selector = "status.phase!=Succeeded,status.phase!=Failed"};
}

struct Change {
  Object object;  // For a removal, only its kind and name are sure to be set.
  bool removed = false;
  std::shared_ptr<const std::string> json;  // All of it but kind, apiVersion and managedFields. See KeptJson.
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
  // For any thread: when the server last showed that the kind can be followed. The end of time while it is not needed.
  Instant heard_at() const { return heard_at_; }

 private:
  // Hashes, as one is kept for every object.
  struct Version {
    uint64_t uid = 0;
    uint64_t resource_version = 0;
  };

  std::optional<Response> List();
  void RemoveAllBut(const FlatSet<uint64_t>& present);
  bool CanListNodes();
  bool ServerLacksKind(const Response& failure);
  bool IsLasting(const Response& failure);
  // How long to wait before the next list.
  Duration OnListFailure(const Response& failure);
  void WatchUntilExpired();
  bool ReadEvents(std::string_view chunk);
  bool ReadEvent(std::string_view line);
  void Note(Field object);
  void NoteRemoval(std::string_view key);
  void NoteServed(ServedKind served);
  std::string WhyAbsent();
  void Flush(bool completes_list = false);

  const WatchSpec spec_;
  const KindInfo& kind_;
  Deliver deliver_;
  std::stop_token stop_;
  Client client_;
  JsonParser parser_;
  ObjectDecoder decoder_;
  Backoff backoff_;
  const Keepalive keepalive_;
  std::atomic<Instant> heard_at_{Clock::now()};

  FlatMap<std::string, Version> known_;
  std::vector<Change> changes_;
  const KindInfo* served_ = nullptr;  // The version that the last list was of.
  std::string resource_version_;      // Empty once a watch cannot resume from it.
  std::string reported_;              // The last ServedKind's version or fault.
  std::string partial_line_;
  bool listed_ = false;
  int failed_lists_ = 0;
  size_t most_listed_ = 0;    // By the lists that have failed in a row. Getting no further is no progress.
  size_t most_received_ = 0;  // The same, in bytes, for the lists in one piece.
  Paging paging_ = Paging::kPages;
  bool does_without_ = false;
};

}  // namespace stowage
