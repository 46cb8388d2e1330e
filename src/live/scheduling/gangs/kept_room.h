#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "schedule/gangs/demand.h"

namespace stowage {

// The room that is kept for waiting gangs, against whatever ranks after them in the queue.
//
// Each place is held by a nominated copy of a member, with its gang's priority. The members themselves stay as they
// are: a cluster autoscaler adds no node for a pod that is nominated.
class KeptRoom {
 public:
  explicit KeptRoom(Cluster& cluster) : cluster_(cluster) {}

  bool empty() const { return by_gang_.empty(); }
  // Replaces what the gang had. No sites give it all up. Returns whether any room was given up.
  bool Keep(const std::string& gang, QueueRank rank, std::span<const Site> sites);
  // For a decision at `rank`: opens the room of this gang, if it is one, and of those that rank after it, and closes
  // the rest. Each returns whether anything changed.
  bool OpenTo(QueueRank rank, std::string_view gang = {});
  bool Close();

 private:
  struct Place {
    uint64_t member_class = 0;
    std::string node;

    auto operator<=>(const Place&) const = default;
  };
  struct Hold {
    QueueRank rank;
    std::vector<Place> places;
    std::vector<PodId> stand_ins;  // One for each place.
    bool is_open = true;
  };

  bool SetOpen(Hold& hold, bool is_open);

  Cluster& cluster_;
  std::map<std::string, Hold, std::less<>> by_gang_;
};

}  // namespace stowage
