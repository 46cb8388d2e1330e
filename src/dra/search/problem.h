#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace stowage::dra {

// What one pod asks of one node's devices, with every name turned into a position. The search knows nothing else.
struct Problem {
  using Amount = __int128_t;

  struct Counter {
    Amount left = 0;
    uint64_t kind = 0;  // Those of one kind are summed for a quick bound. Any grouping gives the same answers.
  };
  struct Draw {
    size_t counter = 0;
    Amount amount = 0;
  };
  struct Device {
    bool is_shareable = false;      // Several requests may have it.
    std::vector<Draw> first_draws;  // Of a shareable one: those that only the first to take it makes.
  };
  // A device that a choice selects.
  struct Candidate {
    enum class State : char {
      kFree,
      kBlocked,  // Listed only for a choice of all devices, which it thus defeats.
      kFaulty,   // Coming to it is an error.
    };

    size_t device = 0;
    State state = State::kFree;
    std::vector<Draw> draws;  // At most one on each counter.
  };
  struct Choice {
    size_t count = 0;  // Of a choice of all devices, the number of its candidates.
    bool all = false;
    bool admin_access = false;
    std::vector<Candidate> candidates;  // In the order in which to try them.
    std::vector<size_t> constraints;    // Those that cover it.
  };
  struct Request {
    size_t claim = 0;  // The requests of a claim follow one another.
    std::vector<Choice> choices;
  };
  struct Constraint {
    size_t attribute = 0;
    bool distinct = false;
  };
  struct Attribute {
    static constexpr int32_t kAbsent = -1;

    size_t values = 0;
    std::vector<int32_t> of_device;
  };

  std::vector<Counter> counters;
  std::vector<Device> devices;
  std::vector<Request> requests;
  std::vector<Constraint> constraints;
  std::vector<Attribute> attributes;

  int32_t ValueOf(size_t device, size_t constraint) const {
    return attributes[constraints[constraint].attribute].of_device[device];
  }
};

struct Pick {
  size_t request = 0;
  size_t choice = 0;
  size_t candidate = 0;
};

struct Solution {
  enum class Kind {
    kFound,
    kImpossible,
    kOutOfWork,
    kFaultyDevice,         // The last pick is that device.
    kAllBreaksConstraint,  // The same.
  };

  Kind kind = Kind::kImpossible;
  std::vector<Pick> picks;
  int64_t work = 0;
};

// The first allocation in depth-first order, which is the one that kube-scheduler would come to. A unit of work is
// about one look at one device.
Solution Solve(const Problem& problem, int64_t most_work);

}  // namespace stowage::dra
