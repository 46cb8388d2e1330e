#include "report/table.h"

#include <gtest/gtest.h>

namespace stowage::test {
namespace {

std::string PrintedIn(size_t columns, const Table& table) {
  std::string text = "\n";
  Output out(Format::kTable, false, [&](std::string_view more) { text += more; }, {.columns = columns});
  table.Print(out);
  return text;
}

TEST(Table, GivesWayInSteps) {
  Table table({"NODE", "PODS", "WHY"});
  table.Add({"a1.eu.compute.internal", "12", "its replacement would land on a node that is full"});
  table.Add({"b2.eu.compute.internal", "3", ""});
  EXPECT_EQ(PrintedIn(0, table), R"(
NODE                     PODS   WHY
a1.eu.compute.internal     12   its replacement would land on a node that is full
b2.eu.compute.internal      3
)");
  EXPECT_EQ(PrintedIn(70, table), R"(
NODE   PODS   WHY
a1…      12   its replacement would land on a node that is full
b2…       3
)");
  EXPECT_EQ(PrintedIn(50, table), R"(
NODE  PODS  WHY
a1…     12  its replacement would land on a node
            that is full
b2…      3
)");
  EXPECT_EQ(PrintedIn(36, table), R"(
NODE  PODS
a1…     12
    WHY: its replacement would land
    on a node that is full
b2…      3
)");
}

TEST(Table, KeepsDomainsThatTellNodesApart) {
  Table table({"NODE", "PODS"});
  table.Add({"n1.east.example.com", "1"});
  table.Add({"n1.west.example.com", "2"});
  EXPECT_EQ(PrintedIn(25, table), R"(
NODE                 PODS
n1.east.example.com     1
n1.west.example.com     2
)");
}

}  // namespace
}  // namespace stowage::test
