#include "live/informers.h"

#include <algorithm>

namespace stowage {

std::vector<WatchSpec> OnePerKind(const std::vector<WatchSpec>& asked) {
  std::vector<WatchSpec> merged;
  for (const WatchSpec& spec : asked) {
    const auto same = std::ranges::find(merged, spec.kind, &WatchSpec::kind);
    if (same == merged.end()) {
      merged.push_back(spec);
      continue;
    }
    if (same->field_selector != spec.field_selector) same->field_selector.clear();
    same->kept_json = std::max(same->kept_json, spec.kept_json);
    same->optional = same->optional && spec.optional;
    same->reports_version = same->reports_version || spec.reports_version;
  }
  return merged;
}

Informers::Informers(ApiServer& server, const Schema& schema, const std::vector<WatchSpec>& kinds,
                     std::function<void()> wake)
    : wake_(std::move(wake)) {
  for (const WatchSpec& spec : OnePerKind(kinds)) {
    ++unlisted_kinds_;
    const auto deliver = [this](ChangeBatch batch) { Put(std::move(batch), stop_.get_token()); };
    auto watcher = std::make_unique<Watcher>(server, schema, spec, deliver, stop_.get_token());
    std::jthread thread([running = watcher.get()] { running->Run(); });
    informers_.push_back({spec, std::move(watcher), std::move(thread)});
  }
}

Informers::~Informers() { stop_.request_stop(); }

Informers::Silence Informers::LongestSilence() const {
  Silence longest;
  for (const Informer& informer : informers_) {
    const Instant since = informer.watcher->heard_at();
    if (!informer.spec.optional && since < longest.since) longest = {informer.spec.kind->kind, since};
  }
  return longest;
}

void Informers::Put(ChangeBatch batch, const std::stop_token& stop) {
  constexpr size_t kMostHeld = 8192;
  std::unique_lock lock(mutex_);
  if (!taken_.wait(lock, stop, [&] { return held_changes_ < kMostHeld; })) return;
  held_changes_ += batch.changes.size();
  batches_.push_back(std::move(batch));
  if (batches_.size() == 1) wake_();
}

std::vector<ChangeBatch> Informers::Take() {
  const std::scoped_lock lock(mutex_);
  unlisted_kinds_ -= static_cast<size_t>(std::ranges::count(batches_, true, &ChangeBatch::completes_first_list));
  held_changes_ = 0;
  taken_.notify_all();
  return std::exchange(batches_, {});
}

}  // namespace stowage
