#include "kube/watcher.h"

#include "base/text.h"
#include "kube/log.h"
#include "syntax/json_writer.h"
#include "syntax/limits.h"

namespace stowage {
namespace {

using namespace std::chrono_literals;

std::string KeyOfListed(Field object) {
  const Field metadata = object["metadata"];
  const std::string_view ns = metadata["namespace"].Text();
  return ns.empty() ? metadata["name"].String() : ObjectKey(ns, metadata["name"].Text());
}

std::shared_ptr<const std::string> JsonToKeep(Field object, KeptJson kept) {
  if (kept == KeptJson::kNone || (kept == KeptJson::kOfUnbound && !object["spec"]["nodeName"].Text().empty()))
    return nullptr;
  JsonWriter json;
  json.BeginObject();
  for (const Field member : object.Peek()) {
    if (member.key() != "kind" && member.key() != "apiVersion") json.Member(member.key(), member);
  }
  return std::make_shared<const std::string>(json.EndObject().Take());
}

}  // namespace

Watcher::Watcher(ApiServer& server, const Schema& schema, WatchSpec spec, Deliver deliver, const std::stop_token& stop)
    : spec_(std::move(spec)),
      kind_(*spec_.kind),
      deliver_(std::move(deliver)),
      stop_(stop),
      client_(server, stop),
      decoder_(ObjectDecoder::ForServer(schema)),
      keepalive_(server.keepalive) {}

void Watcher::Run() {
  while (spec_.is_wanted && !*spec_.is_wanted) {
    heard_at_ = Instant::max();
    Flush(true);
    if (!SleepFor(250ms, stop_)) return;
  }
  heard_at_ = Clock::now();
  for (Duration pause{}; SleepFor(pause, stop_);) {
    const std::optional<Response> failure = List();
    if (stop_.stop_requested()) return;
    if (failure) {
      pause = OnListFailure(*failure);
      continue;
    }
    failed_lists_ = 0;
    most_listed_ = 0;
    most_received_ = 0;
    heard_at_ = spec_.poll_interval ? Instant::max() : Clock::now();
    does_without_ = false;
    if (!spec_.poll_interval) WatchUntilExpired();
    pause = spec_.poll_interval ? *spec_.poll_interval : backoff_.Next();
  }
}

// The first list goes out in parts, to keep memory low. A later one goes out whole, so that nobody acts on half of it.
std::optional<Response> Watcher::List() {
  constexpr size_t kPart = 500;
  FlatSet<uint64_t> present;
  ListOutcome outcome = ListObjects(
      client_, kind_, spec_.field_selector,
      [&](Field object) {
        present.insert(HashText(KeyOfListed(object)));
        Note(object);
        if (!listed_ && changes_.size() >= kPart) Flush();
        if (present.size() > most_listed_) {
          most_listed_ = present.size();
          heard_at_ = Clock::now();
        }
        return Result<>();
      },
      paging_,
      [&](size_t bytes) {
        if (paging_ == Paging::kPages || bytes <= most_received_) return;
        most_received_ = bytes;
        heard_at_ = Clock::now();
      });
  paging_ = outcome.expired() ? Paging::kWhole : Paging::kPages;
  if (outcome.failure) return outcome.failure;
  RemoveAllBut(present);
  served_ = outcome.served;
  NoteServed({.api_version = std::string(served_->api_version)});
  resource_version_ = std::move(outcome.resource_version);
  Flush(true);
  return std::nullopt;
}

void Watcher::RemoveAllBut(const FlatSet<uint64_t>& present) {
  std::vector<std::string> gone;
  for (const auto& [key, version] : known_) {
    if (!present.contains(HashText(key))) gone.push_back(key);
  }
  for (const std::string& key : gone) NoteRemoval(key);
}

bool Watcher::CanListNodes() { return client_.Call({.path = CollectionPath(BuiltInKind("Node")) + "?limit=1"}).ok(); }

// A gateway that has lost its route answers 404 to everything.
bool Watcher::ServerLacksKind(const Response& failure) {
  return failure.status == Response::kNotFound && !IsAlwaysServed(kind_) &&
         ((does_without_ && known_.empty()) || CanListNodes());
}

// Every sort of failure must count in the end, since nothing else stops the wait for an optional kind.
bool Watcher::IsLasting(const Response& failure) {
  constexpr int kPatience = 3;
  if (does_without_ || failure.status == Response::kForbidden) return true;
  if (heard_at_.load() < Clock::now() - keepalive_.UnreachableAfter()) return true;
  return ++failed_lists_ >= kPatience && (failure.status >= 500 || failure.timed_out || CanListNodes());
}

Duration Watcher::OnListFailure(const Response& failure) {
  const bool absent = ServerLacksKind(failure);
  const bool was_served = !known_.empty();
  if (absent || spec_.poll_interval) RemoveAllBut({});
  if (!absent && !(spec_.optional && IsLasting(failure))) {
    if (spec_.poll_interval) Flush();
    Log(Severity::kError, "Cannot list; trying again", {{"kind", kind_.kind}, {"error", failure.Describe()}});
    return backoff_.Next();
  }
  if (!std::exchange(does_without_, true)) {
    Log(absent ? Severity::kDetail : Severity::kWarning, "Going on without a kind",
        {{"kind", kind_.kind}, {"reason", failure.Describe()}});
  }
  if (spec_.reports_version) {
    NoteServed(
        {.fault = absent ? WhyAbsent() : fmt::format("{} cannot be listed: {}", kind_.plural, failure.Describe()),
         .is_absent = absent});
  }
  heard_at_ = Instant::max();
  Flush(true);
  // What could be read before is likely to be back soon, as after a restart of the server.
  if (was_served) return backoff_.Next();
  return Jittered(spec_.poll_interval.value_or(absent && spec_.is_awaited ? 5s : 1min));
}

void Watcher::WatchUntilExpired() {
  while (!resource_version_.empty() && !stop_.stop_requested()) {
    // The server ends a short watch on time, however quiet the kind is. So a watch that goes on has a dead connection.
    const auto lifetime = std::chrono::ceil<std::chrono::seconds>(Jittered(keepalive_.read_idle * 2 / 3));
    const Request request{
        .path =
            fmt::format("{}?watch=true&allowWatchBookmarks=true&resourceVersion={}&timeoutSeconds={}&fieldSelector={}",
                        CollectionPath(*served_), UrlEscaped(resource_version_), lifetime.count(),
                        UrlEscaped(spec_.field_selector)),
        .timeout = lifetime + keepalive_.ping_timeout};
    const std::string resumed_from = resource_version_;
    const Instant started = Clock::now();
    partial_line_.clear();
    const Response response = client_.Call(request, [this](std::string_view chunk) { return ReadEvents(chunk); });
    if (resource_version_.empty() || stop_.stop_requested()) return;
    if (!response.ok())
      Log(Severity::kWarning, "A watch broke", {{"kind", kind_.kind}, {"error", response.Describe()}});
    if (response.refused() || response.status == Response::kGatewayTimeout) return;
    if (resource_version_ != resumed_from || Clock::now() - started >= lifetime / 2) {
      backoff_.Reset();
    } else {
      SleepFor(backoff_.Next(), stop_);
    }
  }
}

bool Watcher::ReadEvents(std::string_view chunk) {
  bool goes_on = true;
  for (size_t end = 0; goes_on && (end = chunk.find('\n')) != std::string_view::npos; chunk.remove_prefix(end + 1)) {
    goes_on = ReadEvent(partial_line_.append(chunk.substr(0, end)));
    partial_line_.clear();
  }
  partial_line_ += chunk;
  Flush();
  heard_at_ = Clock::now();
  return goes_on && partial_line_.size() < limits::kObjectBytes;
}

bool Watcher::ReadEvent(std::string_view line) {
  const Result<const Document*> event = parser_.Parse(line, kind_.plural);
  const std::string_view type = event ? Field(**event)["type"].Text() : "";
  if (type.empty() || type == "ERROR") {
    const std::string reason = event ? Field(**event)["object"]["message"].String() : event.error().message;
    Log(Severity::kInfo, "A watch cannot resume; listing again", {{"kind", kind_.kind}, {"reason", reason}});
    resource_version_.clear();
    return false;
  }
  const Field object = Field(**event)["object"];
  resource_version_ = object["metadata"]["resourceVersion"].Text();
  if (type == "ADDED" || type == "MODIFIED") Note(object);
  if (type == "DELETED") NoteRemoval(KeyOfListed(object));
  return true;
}

void Watcher::Note(Field object) {
  const std::string key = KeyOfListed(object);
  const std::string_view resource_version = object["metadata"]["resourceVersion"].Text();
  const Version version{HashText(object["metadata"]["uid"].Text()), HashText(resource_version)};
  if (const Version* before = FindOrNull(known_, key)) {
    if (!resource_version.empty() && before->resource_version == version.resource_version) return;
    if (before->uid != version.uid) NoteRemoval(key);
  }
  Result<Object> decoded = decoder_.Decode(object, kind_);
  for (const std::string& warning : decoder_.TakeWarnings())
    Log(Severity::kWarning, "Passing over a field that cannot be read", {{"error", warning}});
  if (Pod* pod = decoded->Edit<Pod>()) pod->generation = object["metadata"]["generation"].Int().value_or(0);
  known_[key] = version;
  changes_.push_back({.object = std::move(*decoded), .json = JsonToKeep(object, spec_.kept_json)});
}

void Watcher::NoteRemoval(std::string_view key) {
  const auto found = known_.find(key);
  if (found == known_.end()) return;

  changes_.push_back({.object = kind_.Blank(ObjectMeta::OfKey(key)), .removed = true});
  known_.erase(found);
}

void Watcher::NoteServed(ServedKind served) {
  const std::string report = served.api_version + served.fault;
  if (!spec_.reports_version || std::exchange(reported_, report) == report) return;
  served.meta.name = kind_.kind;
  changes_.push_back({.object = std::move(served)});
}

std::string Watcher::WhyAbsent() {
  const std::string_view group = kind_.api_version.substr(0, kind_.api_version.find('/'));
  const Result<Document> discovery = client_.Call({.path = fmt::format("/apis/{}", group)}).Json();
  std::vector<std::string> versions;
  if (discovery)
    versions = DecodeEach(Field(*discovery)["versions"], [](Field each) { return each["version"].String(); });
  if (versions.empty()) return fmt::format("the API server does not serve {}", group);
  return fmt::format("the API server has {} only in {}, where Stowage cannot read {}", group, Join(versions, " and "),
                     kind_.plural);
}

void Watcher::Flush(bool completes_list) {
  const bool completes_first_list = completes_list && !std::exchange(listed_, true);
  if (changes_.empty() && !completes_first_list) return;
  deliver_({.changes = std::exchange(changes_, {}), .completes_first_list = completes_first_list});
}

}  // namespace stowage
