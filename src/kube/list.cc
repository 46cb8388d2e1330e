#include "kube/list.h"

#include "base/text.h"
#include "syntax/json_stream.h"

namespace stowage {
namespace {

class PageReader final : public DocumentSink {
 public:
  explicit PageReader(const std::function<Result<>(Field)>& on_item) : on_item_(on_item) {}

  Result<> OnDocument(Field root) override { return OnListEnd(root); }  // Its items are null.
  Result<> OnListStart(Field /*list*/) override { return {}; }
  Result<> OnListItem(Field item) override { return on_item_(item); }
  Result<> OnListEnd(Field list) override {
    is_list = list["kind"].Text().ends_with("List");
    resource_version = list["metadata"]["resourceVersion"].Text();
    next_page = list["metadata"]["continue"].Text();
    return list.Status();
  }

  bool is_list = false;
  std::string resource_version;
  std::string next_page;

 private:
  const std::function<Result<>(Field)>& on_item_;
};

// Aggregated APIs such as metrics.k8s.io are often down while the rest of the cluster is well.
bool CanDoWithout(const KindInfo& kind, const Response& failure) {
  if (kind.kind == "Pod" || kind.kind == "Node") return false;
  const bool is_add_on = !IsAlwaysServed(kind);
  return failure.status == Response::kForbidden || (failure.status == Response::kNotFound && !IsAlwaysServed(kind)) ||
         (is_add_on && failure.status >= 500);
}

}  // namespace

ListOutcome ListObjects(Client& client, const KindInfo& kind, std::string_view field_selector,
                        const std::function<Result<>(Field)>& on_item, Paging paging,
                        const std::function<void(size_t bytes)>& on_progress) {
  using namespace std::chrono_literals;
  const bool is_whole = paging == Paging::kWhole;
  std::string first_page = CollectionPath(kind) + (is_whole ? "?timeout=10m" : "?limit=500");
  if (!field_selector.empty()) first_page += "&fieldSelector=" + UrlEscaped(field_selector);
  for (Request request{.path = first_page,
                       .timeout = is_whole ? 10min : 3min,
                       .longest_silence = is_whole ? 5min : 1min,
                       .on_progress = on_progress};
       ;) {
    Response response = client.Call(request);
    if (response.status == Response::kNotFound && kind.older && request.path == first_page)
      return ListObjects(client, *kind.older, field_selector, on_item, paging, on_progress);
    if (!response.ok()) return {.failure = std::move(response)};
    PageReader page(on_item);
    const Result<> read = ReadJsonStream(OpenMemory(response.body), CollectionPath(kind), page);
    if (!read) return {.failure = Response{.body = read.error().message}};
    if (!page.is_list) return {.failure = Response{.body = "the reply is not a list; is this an API server?"}};
    if (page.next_page.empty()) return {.resource_version = page.resource_version, .served = &kind};
    request.path = first_page + "&continue=" + UrlEscaped(page.next_page);
  }
}

Result<std::vector<std::string>> ListCluster(ApiServer& server, const Schema& schema, const ClusterHandler& handler,
                                             const std::function<void()>& forget_all) {
  Client client(server);
  std::vector<std::string> forbidden;
  std::vector<std::string> warnings;
  std::vector<Paging> paging(schema.kinds().size(), Paging::kPages);
  for (size_t next = 0; next < paging.size();) {
    Paging& own_paging = paging[next];
    const KindInfo& kind = *schema.kinds()[next++];
    const ListOutcome outcome =
        ListObjects(client, kind, "", [&](Field object) { return handler(object, kind); }, own_paging);
    if (outcome.expired() && std::exchange(own_paging, Paging::kWhole) == Paging::kPages) {
      forget_all();
      forbidden.clear();
      warnings.clear();
      next = 0;
      continue;
    }
    const std::optional<Response>& failure = outcome.failure;
    if (!failure) continue;
    const std::string problem = fmt::format("cannot list {} objects: {}", kind.kind, failure->Describe());
    if (!CanDoWithout(kind, *failure)) return FailToReach("{}: {}", client.url(), problem);
    if (failure->status == Response::kForbidden && !Contains(forbidden, kind.kind)) forbidden.emplace_back(kind.kind);
    if (failure->status >= 500) warnings.push_back(problem);
  }
  if (!forbidden.empty()) {
    warnings.push_back(fmt::format("you may not list these kinds, so they are left out: {}", Join(forbidden, ", ")));
  }
  return warnings;
}

}  // namespace stowage
