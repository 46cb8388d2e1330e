#pragma once

#include <string>
#include <string_view>

// Terse manifests for tests. Arguments are the insides of YAML flow mappings, and results join with +.
namespace stowage::test {

class Manifest {
 public:
  operator std::string() const;

 protected:
  Manifest(std::string_view kind, std::string_view key);
  static void Append(std::string& list, std::string_view more);

  std::string kind_;
  std::string metadata_;
  std::string labels_;
  std::string spec_;
  std::string status_;
  std::string resources_;
  std::string container_;
};

std::string operator+(const Manifest& a, const Manifest& b);
std::string operator+(const std::string& a, const Manifest& b);
std::string operator+(const Manifest& a, const std::string& b);

// Has its hostname label, and 110 pod slots unless it lists its own.
class MakeNode : public Manifest {
 public:
  explicit MakeNode(std::string_view name, std::string_view allocatable = "cpu: 4, memory: 8Gi");

  MakeNode& Labels(std::string_view labels);
  MakeNode& Zone(std::string_view zone);
  MakeNode& Taint(std::string_view key, std::string_view effect = "NoSchedule", std::string_view value = "");
  MakeNode& Metadata(std::string_view fields);
  MakeNode& Spec(std::string_view fields);
  MakeNode& Status(std::string_view fields);
};

// Has one container. `key` is "name" or "namespace/name".
class MakePod : public Manifest {
 public:
  explicit MakePod(std::string_view key, std::string_view requests = "");

  MakePod& On(std::string_view node);
  MakePod& Labels(std::string_view labels);
  MakePod& Priority(int priority);
  MakePod& OwnedBy(std::string_view kind, std::string_view name);
  MakePod& Claim(std::string_view name);
  MakePod& Limits(std::string_view limits);
  MakePod& Container(std::string_view fields);
  MakePod& Metadata(std::string_view fields);
  MakePod& Spec(std::string_view fields);
  MakePod& Status(std::string_view fields);
};

// Any other kind. `body` is what follows its metadata.
std::string MakeObject(std::string_view kind, std::string_view key, std::string_view body,
                       std::string_view metadata = "");

}  // namespace stowage::test
