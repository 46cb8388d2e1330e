#include "rehearsal/remedies.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "rehearsal/new_nodes.h"
#include "rehearsal/workload_edits.h"

namespace stowage {
namespace {

struct TriedRemedy {
  Remedy remedy;
  Amendment amendment;
};

class RemedyFinder {
 public:
  RemedyFinder(const Trouble& trouble, const Cluster& cluster, Effort& effort)
      : trouble_(trouble), cluster_(cluster), effort_(effort) {}

  std::vector<Remedy> FindAll() {
    using Kind = Obstacle::Kind;
    std::vector<TriedRemedy> found;
    if (trouble_.obstacle == Kind::kQuota) Collect(RaiseQuotas({}), found);
    TryOthers({}, found);
    if (found.empty() && (trouble_.obstacle == Kind::kQuota || trouble_.obstacle == Kind::kUnschedulable))
      TryWithQuotas(found);
    std::vector<Remedy> remedies;
    remedies.reserve(found.size());
    for (const TriedRemedy& each : found) remedies.push_back(MakeRemedy(each.remedy.kind, each.remedy.summary));
    return remedies;
  }

 private:
  static void Collect(std::optional<TriedRemedy> tried, std::vector<TriedRemedy>& found) {
    if (tried) found.push_back(std::move(*tried));
  }

  bool Replay(const Amendment& amendment, const std::function<void(Rehearsal&, OwnerId, bool)>& inspect = {}) {
    bool solved = false;
    if (effort_.IsSpent()) return false;
    trouble_.replay(amendment, [&](Rehearsal& rehearsal, OwnerId workload, bool is_solved) {
      solved = is_solved;
      if (inspect) inspect(rehearsal, workload, is_solved);
      effort_.Charge(rehearsal);
    });
    return solved;
  }

  std::optional<TriedRemedy> Try(Remedy remedy, Amendment amendment) {
    if (!Replay(amendment)) return std::nullopt;
    return TriedRemedy{std::move(remedy), std::move(amendment)};
  }

  void TryOthers(const Amendment& base, std::vector<TriedRemedy>& found) {
    if (trouble_.workload) {
      for (const EditScale& scale :
           EditsFor(*trouble_.workload, trouble_.obstacle, trouble_.is_release, cluster_.nodes()))
        Collect(TryLeastOf(scale, base), found);
    }
    if (trouble_.obstacle == Obstacle::Kind::kUnschedulable || !base.policies.empty()) Collect(AddNodes(base), found);
  }

  // Bisects, once the harshest step is seen to work.
  std::optional<TriedRemedy> TryLeastOf(const EditScale& scale, Amendment amendment) {
    const auto attempt = [&](int64_t step) {
      WorkloadEdit edit = scale.at(step);
      amendment.edit = std::move(edit.apply);
      return Try({scale.kind, std::move(edit.summary)}, amendment);
    };
    std::optional<TriedRemedy> best = attempt(scale.steps - 1);
    for (int64_t low = 0, high = scale.steps - 1; best && low < high;) {
      const int64_t middle = low + (high - low) / 2;
      if (std::optional<TriedRemedy> tried = attempt(middle)) {
        best = std::move(tried);
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return best;
  }

  // Nodes that come first can change what follows, so it may take a few replays to have enough.
  std::optional<TriedRemedy> AddNodes(Amendment amendment) {
    constexpr int kMostReplays = 6;
    const NodeMask input_nodes = cluster_.nodes().all();
    for (int replay = 0; replay < kMostReplays; ++replay) {
      std::vector<NodeId> more;
      const bool solved = Replay(amendment, [&](Rehearsal& rehearsal, OwnerId workload, bool is_solved) {
        if (!is_solved) more = GrowFor(rehearsal, workload, input_nodes);
      });
      if (solved && replay > 0)
        return TriedRemedy{{"nodes", DescribeNewNodes(cluster_, amendment.new_nodes)}, amendment};
      if (more.empty()) break;
      amendment.new_nodes.insert(amendment.new_nodes.end(), more.begin(), more.end());
    }
    return std::nullopt;
  }

  // The namespace's quotas as the rehearsal has them, which a release may have changed.
  const std::vector<Quotas::Quota>& CurrentQuotas() {
    if (!quotas_) {
      quotas_.emplace();
      Replay({}, [&](Rehearsal& rehearsal, OwnerId, bool) { quotas_ = rehearsal.QuotasOf(trouble_.ns).all(); });
    }
    return *quotas_;
  }

  // Sets each line to at least what `needed` gives for its quota and its place in it.
  template <class Needed>
  TriedRemedy WithQuotasAt(Amendment amendment, Needed needed) {
    amendment.policies.clear();
    std::vector<std::string> steps;
    const std::vector<Quotas::Quota>& quotas = CurrentQuotas();
    for (size_t q = 0; q < quotas.size(); ++q) {
      ResourceQuota raised{.meta = ObjectMeta::OfKey(quotas[q].key), .scopes = quotas[q].scopes};
      for (size_t l = 0; l < quotas[q].lines.size(); ++l) {
        const Quotas::Line& line = quotas[q].lines[l];
        const int64_t hard = std::max(line.hard, needed(q, l));
        raised.hard[line.name] = line.QuantityOf(hard);
        if (hard == line.hard) continue;
        steps.push_back(fmt::format("{} of quota {} from {} to {}", line.name, quotas[q].key, line.Format(line.hard),
                                    line.Format(hard)));
      }
      amendment.policies.emplace_back(std::move(raised));
    }
    return {{"quota", steps.empty() ? "" : "raise " + Join(steps, ", and ")}, std::move(amendment)};
  }

  Amendment WithoutQuotas(const Amendment& base) {
    return WithQuotasAt(base, [](size_t, size_t) { return INT64_MAX / 2; }).amendment;
  }

  // With no quota in the way, a replay shows what the workload ends with, and the most that it takes on the way. The
  // least that is enough lies between, and each replay that stalls shows what one more pod would need.
  std::optional<TriedRemedy> RaiseQuotas(const Amendment& base) {
    constexpr int kMostReplays = 6;
    std::vector<Quotas::Quota> unlimited;
    Quotas::Charge one_pod;
    const bool solved = Replay(WithoutQuotas(base), [&](Rehearsal& rehearsal, OwnerId workload, bool) {
      const Quotas& quotas = rehearsal.QuotasOf(trouble_.ns);
      unlimited = quotas.all();
      const std::vector<PodId>& pods = rehearsal.owner(rehearsal.FamilyOf(workload).back()).pods;
      one_pod = quotas.ChargeOf(pods.empty() ? PodSpec() : *rehearsal.cluster().pod(pods.back()).spec);
    });
    if (!solved) return std::nullopt;
    std::vector<Quotas::Quota> needed = unlimited;
    for (int replay = 0; replay <= kMostReplays; ++replay) {
      const TriedRemedy raise = WithQuotasAt(base, [&](size_t q, size_t l) {
        const Quotas::Line& line = needed[q].lines[l];
        const Quotas::Line& at_end = unlimited[q].lines[l];
        return replay == kMostReplays ? at_end.peak : std::max({at_end.used, line.used, replay == 0 ? 0 : line.hard});
      });
      const auto note_need = [&](Rehearsal& rehearsal, OwnerId, bool) {
        Quotas quotas = rehearsal.QuotasOf(trouble_.ns);
        quotas.Add(one_pod);
        needed = quotas.all();
      };
      if (Replay(raise.amendment, note_need)) return raise.remedy.summary.empty() ? std::nullopt : std::optional(raise);
    }
    return std::nullopt;
  }

  void TryWithQuotas(std::vector<TriedRemedy>& found) {
    if (cluster_.objects().InNamespace<ResourceQuota>(trouble_.ns).empty() &&
        trouble_.obstacle != Obstacle::Kind::kQuota)
      return;
    std::vector<TriedRemedy> others;
    TryOthers(WithoutQuotas({}), others);
    for (const TriedRemedy& other : others) {
      std::optional<TriedRemedy> both = RaiseQuotas(other.amendment);
      if (!both) continue;
      both->remedy = {"several", other.remedy.summary + ", and " + both->remedy.summary};
      found.push_back(std::move(*both));
    }
  }

  const Trouble& trouble_;
  const Cluster& cluster_;
  Effort& effort_;
  std::optional<std::vector<Quotas::Quota>> quotas_;
};

}  // namespace

Remedy MakeRemedy(std::string kind, std::string action) {
  action[0] = static_cast<char>(std::toupper(action[0]));
  return {std::move(kind), action + "."};
}

std::vector<Remedy> FindRemedies(const Trouble& trouble, const Cluster& cluster, Effort& effort) {
  return RemedyFinder(trouble, cluster, effort).FindAll();
}

}  // namespace stowage
