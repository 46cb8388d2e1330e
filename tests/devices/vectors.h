#pragma once

#include <fstream>
#include <string>

#include "support/test_cluster.h"
#include "syntax/field.h"
#include "syntax/json_parser.h"

namespace stowage::test {

// Calls check(input, expected) for each line of a file of answers recorded from KubeDevice. Returns how many there
// were.
template <class Check>
int ForEachVector(const std::string& file, Check check) {
  std::ifstream lines("tests/devices/vectors/" + file);
  JsonParser parser;
  int count = 0;
  for (std::string line; std::getline(lines, line);) {
    SCOPED_TRACE(fmt::format("{}:{}", file, ++count));
    const Field vector(*Unwrap(parser.Parse(line, file)));
    check(vector["input"], vector["expected"]);
    Unwrap(vector.Status());
  }
  return count;
}

}  // namespace stowage::test
