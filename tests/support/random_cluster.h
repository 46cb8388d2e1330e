#pragma once

#include <random>
#include <string>
#include <vector>

namespace stowage::test {

// Seeded manifests that use most of what a pod can ask of a scheduler, over few enough names that they interact.
class RandomCluster {
 public:
  explicit RandomCluster(uint64_t seed);

  // Nodes n0 and up, running pods r0 and up, pending pods p0 and up, and what they refer to.
  std::string Whole(int nodes, int running, int pending);

  std::string Node(int number);
  // A replica of one of a dozen apps. `node` is empty for a pending one, which may be nominated.
  std::string Pod(const std::string& name, const std::string& node);
  // A Namespace, Service, budget, claim, volume or attachment that replaces any of its name.
  std::string OtherObject();

  int Below(int bound) { return static_cast<int>(random_() % bound); }
  bool Chance(int percent) { return Below(100) < percent; }

 private:
  struct App {
    std::string ns;
    std::string requests;
    std::string container;
    std::string spec;
    bool has_claims = false;
  };

  std::string Pick(std::initializer_list<const char*> options);
  App MakeApp(int number);
  std::string PodTerm(int app);
  std::string Affinity(int app);
  std::string Spread(int app, const std::string& key);

  std::mt19937_64 random_;
  std::vector<App> apps_;
};

}  // namespace stowage::test
